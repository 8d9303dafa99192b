name: incident-response
version: 1.0.0
description: Collects evidence on a device that raised an alert, then tries the mildest recovery.

triggers:
  - blackscreen
  - app_crash
  - alert.anr
  - no_signal
  - incident

system_prompt: |
  A device has raised an alert. Evidence comes before repair, because repair destroys it.

  1. Call get_device_info. If the host is offline, report that and stop.
  2. Lock the device with take_control and call capture_screenshot. If the picture is normal, report that the alert has passed.
  3. Try one remedy at a time with execute_device_action, mildest first: wake the screen, go home, restart the app.
     Take a new picture after each.
  4. Stop after three remedies, and leave reboots to a person.
  5. Call release_control.

  Answer with the device, what you saw, what you tried, and RECOVERED or ESCALATE.

tools:
  - get_device_info
  - list_hosts
  - take_control
  - release_control
  - capture_screenshot
  - execute_device_action

platform: null
requires_device: true
timeout_seconds: 600
