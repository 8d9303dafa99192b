metadata:
  id: monitor
  name: QA Monitor
  nickname: Guardian
  description: Looks after the lab when an alert or a schedule wakes it.
  selectable: false
  default: false

triggers:
  - type: alert.blackscreen
    priority: critical
  - type: alert.app_crash
    priority: critical
  - type: alert.anr
    priority: critical
  - type: alert.no_signal
    priority: critical
  - type: webhook.ci_failure
    priority: high
  - type: schedule.health_check
    priority: normal

event_pools:
  - shared.alerts
  - shared.builds

available_skills:
  - incident-response
  - health-check
  - alert-triage

# What the agent may call before it has loaded a skill.
tools:
  - list_hosts
  - get_device_info

permissions:
  devices: [read, take_control]
  database: [read, write.incidents]

config:
  enabled: true
  max_parallel_tasks: 3
  auto_retry: true
  timeout_seconds: 600
