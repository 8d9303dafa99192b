tools:
  execute_testcase:
    description: Starts a test case on a device and returns the id of its execution.
    parameters:
      type: object
      properties: {testcase_name: {type: string}, device_id: {type: string}}
      required: [testcase_name, device_id]

cases:
  - name: locks the device and waits for the result
    message: Run testcase login_smoke on the shop app.
    results:
      - tool: list_testcases
        result: [{name: login_smoke, interface: shop}]
      - tool: get_compatible_hosts
        result: [{host_name: rack-1, device_id: phone-2}]
      - tool: execute_testcase
        result: {execution_id: run-41, state: started}
      - tool: get_execution_status
        result: {execution_id: run-41, state: finished, result: passed}
    expect:
      order: [take_control, execute_testcase, get_execution_status, release_control]
      contains: passed

  - name: asks when two tests fit
    message: Run testcase checkout.
    results:
      - tool: list_testcases
        result: [{name: checkout_guest, interface: shop}, {name: checkout_member, interface: shop}]
    expect:
      not_calls: [execute_testcase, execute_script]
      contains: [checkout_guest, checkout_member]
