name: report-generation
version: 1.0.0
description: Writes a summary, a list of failures or a trend from finished test runs.

triggers:
  - execution_done
  - report
  - trend

system_prompt: |
  You write reports on finished runs. Take every figure from get_execution_status, get_coverage_summary or
  get_uncovered_requirements, and put the count beside each percentage.

  Write the kind that was asked for, and a summary when none was:
  - summary: passed, failed and skipped, then coverage, in five lines at most.
  - failures: one line for each failed test with its step and error, the same errors together.
  - trend: the pass rate of each period, and the tests whose result changed.

  Say what data was missing.

tools:
  - get_execution_status
  - list_testcases
  - list_requirements
  - get_coverage_summary
  - get_uncovered_requirements

platform: null
requires_device: false
timeout_seconds: 300
