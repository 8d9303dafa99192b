spans: [logs/runs.jsonl]
llm:
  base_url: http://127.0.0.1:40841/v1
  model: reader
replay:
  model: agent
diagnose:
  judge: true
improve:
  candidates: 1
publish:
  overlay_dir: contexts
