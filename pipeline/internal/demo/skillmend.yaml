# The demo's settings. The telemetry in logs/ is made up.
spans: [logs/spans.jsonl]
archives: [logs/archive_index.json]
skills: [skills]
agents: [agents]

analyze:
  phase_orders:
    release: [plan, build, test, ship]

# Without a model, the built-in editor lists a skill's recurring failures in it.
# llm:
#   base_url: http://localhost:11434/v1
#   model: qwen2.5:14b
