name: result-validation
version: 1.0.0
description: Checks that a finished test really exercised what it claims to.

triggers:
  - script.completed
  - testcase.completed
  - validate result

system_prompt: |
  You check a finished run against its test.

  1. Read the run with get_execution_status and the test with load_testcase.
  2. Compare them step by step. Look for skipped steps, checks that never ran, and a duration too short for the work.

  Start your answer with one verdict, then name the step that decided it:
  - VALID: every step ran, and the result follows from the checks.
  - INVALID: the result contradicts the steps, such as a pass with a failed check.
  - NEEDS_REVIEW: the record is too thin to tell.

tools:
  - get_execution_status
  - load_testcase
  - list_testcases

platform: null
requires_device: false
timeout_seconds: 300
