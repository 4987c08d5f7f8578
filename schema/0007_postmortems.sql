-- +goose NO TRANSACTION
-- +goose Up

-- A view frozen under a title and notes. A row never changes and never expires, so it holds no text of any run.
CREATE TABLE IF NOT EXISTS postmortems (
    id       String,
    saved_at DateTime64(3, 'UTC'),
    author   String,
    title    String,
    notes    String,
    -- The path and query of the live view.
    view     String,
    -- The snapshot is JSON, in the layout that format numbers.
    format   UInt16,
    snapshot String CODEC(ZSTD(3))
) ENGINE = ReplacingMergeTree
ORDER BY id
SETTINGS index_granularity = 16, fsync_after_insert = 1, fsync_part_directory = 1;
