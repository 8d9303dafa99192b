-- One row per run of the pipeline, or of one of its stages. Key: run_id.
-- Materialized.
select unnest(from_json(document, '[{
    "run_id": "varchar", "command": "varchar", "status": "varchar",
    "as_of": "timestamptz", "started_at": "timestamptz", "duration_ms": "bigint", "dry_run": "boolean",
    "read_count": "bigint", "loaded_count": "bigint", "duplicate_count": "bigint", "rejected_count": "bigint",
    "skill_run_count": "bigint", "flagged_count": "bigint", "proposal_count": "bigint", "skipped_count": "bigint",
    "token_count": "bigint", "errors": ["varchar"]
}]'), max_depth := 2)
from runs_json
