metadata:
  id: assistant
  name: QA Assistant
  nickname: Atlas
  description: Explores apps, writes tests and runs them when a person asks.
  selectable: true
  default: true

triggers:
  - type: chat.message
    priority: normal

event_pools:
  - own.assistant-tasks

available_skills:
  - exploration-mobile
  - exploration-web
  - exploration-stb
  - execution
  - design
  - monitoring-read

# What the agent may call before it has loaded a skill.
tools:
  - list_hosts
  - list_userinterfaces
  - list_testcases
  - get_device_info

permissions:
  devices: [read, take_control]
  database: [read, write.testcases, write.results]

config:
  enabled: true
  max_parallel_tasks: 1
  auto_retry: true
  timeout_seconds: 3600
