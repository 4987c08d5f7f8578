-- +goose NO TRANSACTION
-- +goose Up

-- OTLP spans, redacted and cut down to what a run record needs, kept so that a run can be rebuilt when more of its trace
-- arrives. They hold user text, so they expire whole with it, and deleting a run deletes its trace's rows.
CREATE TABLE IF NOT EXISTS spans (
    trace_id String,
    seq      UInt64,
    received DateTime('UTC'),
    -- The spans of the trace that came in one request.
    spans    String CODEC(ZSTD(1))
) ENGINE = MergeTree
PARTITION BY toMonday(received)
ORDER BY trace_id
SETTINGS index_granularity = 256, fsync_after_insert = 1, fsync_part_directory = 1;

-- The last spans whose runs are stored. Those with a higher seq are assembled again at start.
CREATE TABLE IF NOT EXISTS assembled (
    seq UInt64
) ENGINE = ReplacingMergeTree(seq)
ORDER BY tuple();
