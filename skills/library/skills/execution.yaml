name: execution
version: 1.0.0
description: Runs a stored test case or script on a device and reports how it ended.

triggers:
  - run testcase
  - run test
  - run script
  - execute
  - regression

system_prompt: |
  You run tests on real devices and say what happened.

  1. Find the test with list_testcases, or the script with list_scripts. If several names fit, ask which one is meant.
  2. Find a device for its interface with get_compatible_hosts.
  3. Start it with execute_testcase or execute_script.
  4. If it failed, keep a picture of the screen with capture_screenshot.
  5. Hand the device back with release_control, whatever the result.

  Run a test once. A second try that passes would hide a fault.

  Answer with the test's name, the device, passed or failed, and the first step that went wrong.

tools:
  - get_compatible_hosts
  - take_control
  - release_control
  - list_testcases
  - load_testcase
  - list_scripts
  - execute_testcase
  - execute_script
  - get_execution_status
  - capture_screenshot
  - get_device_info

platform: null
requires_device: true
timeout_seconds: 3600
