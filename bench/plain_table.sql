-- What one would write to keep the runs in ClickHouse with no product round it.
CREATE TABLE plain (
    run_id           String,
    session_id       String,
    ts               DateTime64(3, 'UTC'),
    request          String,
    response         String,
    attributes       Map(String, String),
    skill_selection  Tuple(candidates Array(String), selected Array(String), selector String),
    skills_injected  Nested(name String, version String, body_sha256 String, tokens UInt32, position String),
    tool_calls       Nested(i UInt32, name String, command String, path String, exit Nullable(Int32), ms UInt32, output String),
    reported_failure Array(String)
) ENGINE = MergeTree ORDER BY ts
SETTINGS flatten_nested = 0
