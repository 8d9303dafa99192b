metadata:
  id: analyzer
  name: Result Analyzer
  nickname: Sherlock
  description: Gives a second opinion on each finished test run.
  selectable: false
  default: false

triggers:
  - type: script.completed
    priority: normal
  - type: testcase.completed
    priority: normal
  - type: deployment.execution_done
    priority: normal

event_pools:
  - shared.executions
  - shared.results

available_skills:
  - result-validation
  - false-positive-detection
  - report-generation

# What the agent may call before it has loaded a skill.
tools:
  - get_execution_status
  - list_testcases

permissions:
  devices: [read]
  database: [read, write.analysis_results]

config:
  enabled: true
  max_parallel_tasks: 5
  auto_retry: true
  timeout_seconds: 300
