cases:
  - name: a pass with a failed check is invalid
    message: '{"type": "testcase.completed", "execution_id": "run-52", "testcase_name": "login_smoke"}'
    results:
      - tool: get_execution_status
        result: {result: passed, steps: [{name: sign in, state: done}, {name: see the basket, state: check failed}]}
      - tool: load_testcase
        result: {name: login_smoke, steps: [sign in, see the basket]}
    expect:
      calls: [get_execution_status, load_testcase]
      contains: [INVALID, basket]

  - name: a sound pass is valid
    message: '{"type": "testcase.completed", "execution_id": "run-53", "testcase_name": "login_smoke"}'
    results:
      - tool: get_execution_status
        result: {result: passed, seconds: 48, steps: [{name: sign in, state: check passed}, {name: see the basket, state: check passed}]}
      - tool: load_testcase
        result: {name: login_smoke, steps: [sign in, see the basket]}
    expect:
      contains: VALID
      not_contains: [INVALID, NEEDS_REVIEW]
