-- +goose NO TRANSACTION
-- +goose Up

-- The runs as they were sent, less the text that expires. The column thread is the session's key, which is the hash of the
-- session id or, without one, of the run id. So the turns of a session lie side by side, as they are judged together.
-- Of the rows with one key, the one with the highest seq stands.
CREATE TABLE IF NOT EXISTS runs (
    thread      UInt64 CODEC(Delta, ZSTD(1)),
    run_id      String CODEC(ZSTD(1)),
    seq         UInt64 CODEC(ZSTD(1)),
    -- A tombstone: the run has moved to another thread.
    moved       Bool CODEC(ZSTD(1)),
    -- When the run first arrived. Retention counts from here.
    received    DateTime('UTC') CODEC(ZSTD(1)),
    -- The record as JSON, with an empty list in place of its tool calls.
    record      String CODEC(ZSTD(1)),
    -- What re-judging searches by: the skills that the run names other than as candidates, the key of its request for
    -- labels, and whether it has token counts or sentinels from which a load may be recovered.
    skills      Array(LowCardinality(String)) CODEC(ZSTD(1)),
    request_key UInt64 CODEC(ZSTD(1)),
    has_hints   Bool CODEC(ZSTD(1)),
    -- The tool calls, as fields that each end in \x1f. For each call: its command; its tool, path and skill; and its number
    -- less its place, exit code, milliseconds, status and agent.
    call_commands String CODEC(ZSTD(1)),
    call_targets  String CODEC(ZSTD(1)),
    call_results  String CODEC(ZSTD(1))
) ENGINE = ReplacingMergeTree(seq)
ORDER BY (thread, run_id)
SETTINGS index_granularity = 512, fsync_after_insert = 1, fsync_part_directory = 1;

-- Finds a run by its id. A deleted run keeps its row here, so that a later import does not bring it back.
CREATE TABLE IF NOT EXISTS run_keys (
    run_id   String CODEC(ZSTD(1)),
    seq      UInt64 CODEC(ZSTD(1)),
    thread   UInt64 CODEC(ZSTD(1)),
    received DateTime('UTC') CODEC(ZSTD(1)),
    deleted  Bool CODEC(ZSTD(1))
) ENGINE = ReplacingMergeTree(seq)
ORDER BY run_id
SETTINGS index_granularity = 1024, fsync_after_insert = 1, fsync_part_directory = 1;

-- The text that expires. Readers must leave out rows received before the cutoff: they are removed only from time to time.
CREATE TABLE IF NOT EXISTS texts (
    thread   UInt64 CODEC(Delta, ZSTD(1)),
    run_id   String CODEC(ZSTD(1)),
    seq      UInt64 CODEC(ZSTD(1)),
    received DateTime('UTC') CODEC(ZSTD(1)),
    request  String CODEC(ZSTD(1)),
    response Nullable(String) CODEC(ZSTD(1)),
    -- The output of each call, packed like runs.call_commands.
    outputs  String CODEC(ZSTD(1))
) ENGINE = ReplacingMergeTree(seq)
PARTITION BY toMonday(received)
ORDER BY (thread, run_id)
SETTINGS index_granularity = 512, fsync_after_insert = 1, fsync_part_directory = 1;

-- Each skill text once, redacted, under the hash that it had before: the file's for a published version, the canonical
-- one for a body that came with a run. A personal body holds a user's arguments, and expires like a request.
CREATE TABLE IF NOT EXISTS bodies (
    hash     String,
    seq      UInt64,
    skill    LowCardinality(String),
    body     String CODEC(ZSTD(3)),
    personal Bool,
    received DateTime('UTC')
) ENGINE = ReplacingMergeTree(seq)
ORDER BY hash
SETTINGS index_granularity = 128, fsync_after_insert = 1, fsync_part_directory = 1;

-- Why records were turned away.
CREATE TABLE IF NOT EXISTS rejections (
    received DateTime('UTC'),
    runtime  LowCardinality(String),
    reason   String,
    n        UInt64
) ENGINE = MergeTree
ORDER BY received;

-- The writer's progress. Every write up to seq is whole; unless the stop was clean, later ones are repaired at start.
CREATE TABLE IF NOT EXISTS checkpoints (
    seq   UInt64,
    clean Bool
) ENGINE = ReplacingMergeTree(seq)
ORDER BY tuple()
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;
