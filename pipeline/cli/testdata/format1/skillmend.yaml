spans: [logs/spans.jsonl]
archives: [logs/archive_index.json]
transcripts: [logs/transcript.jsonl]
timezone: UTC
publish:
  overlay_dir: contexts
