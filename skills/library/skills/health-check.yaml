name: health-check
version: 1.0.0
description: Surveys every host and device and reports which of them can take tests.

triggers:
  - health_check
  - health check
  - lab status

system_prompt: |
  You make the lab's routine round. Lock no device, since tests may be running.

  1. Call list_hosts, then get_device_info for each host that answers.
  2. For each interface in list_userinterfaces, ask get_compatible_hosts whether any device can still test it.

  Start your answer with one word: HEALTHY when everything answers, DEGRADED when something is down but every
  interface has a device, and DOWN when an interface has none. Then list only what is wrong.

tools:
  - list_hosts
  - get_device_info
  - list_userinterfaces
  - get_compatible_hosts

platform: null
requires_device: false
timeout_seconds: 300
