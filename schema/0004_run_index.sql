-- +goose NO TRANSACTION
-- +goose Up

-- A row per run by time, also for runs with no verdict. Rows are taken back and counted as in verdicts.
CREATE TABLE IF NOT EXISTS run_index (
    ts            DateTime64(3, 'UTC') CODEC(Delta, ZSTD(1)),
    run_id        String CODEC(ZSTD(1)),
    seq           UInt64 CODEC(Delta, ZSTD(1)),
    n             Int8 CODEC(ZSTD(1)),
    thread        UInt64 CODEC(ZSTD(1)),
    received      DateTime('UTC') CODEC(Delta, ZSTD(1)),
    source        LowCardinality(String) CODEC(ZSTD(1)),
    attrs         LowCardinality(String) CODEC(ZSTD(1)),
    runtime       LowCardinality(String) CODEC(ZSTD(1)),
    call_count    UInt32 CODEC(T64, ZSTD(1)),
    -- The candidates, and those of them that were listed by name only, each name between newlines. Runs share their
    -- lists, and are grouped by a string far faster than by an array.
    listed        LowCardinality(String) CODEC(ZSTD(1)),
    name_only     LowCardinality(String) CODEC(ZSTD(1)),
    -- What the record says: what was selected, from which candidates, what was injected, a hash or version for all
    -- that was, the tool calls, and an exit code for at least one of them (or no command to have one).
    has_selection  Bool CODEC(ZSTD(1)),
    has_candidates Bool CODEC(ZSTD(1)),
    has_injected   Bool CODEC(ZSTD(1)),
    has_identity   Bool CODEC(ZSTD(1)),
    has_calls      Bool CODEC(ZSTD(1)),
    has_exits      Bool CODEC(ZSTD(1)),
    -- For each skill with registry fields, a JSON object of them under the record's own keys, with "skill" added.
    pins          Array(LowCardinality(String)) CODEC(ZSTD(1))
) ENGINE = VersionedCollapsingMergeTree(n, seq)
PRIMARY KEY ts
ORDER BY (ts, run_id)
SETTINGS index_granularity = 4096, fsync_after_insert = 1, fsync_part_directory = 1;

-- Runs by the hour, under the column names of run_index. Read it with sum(n).
CREATE TABLE IF NOT EXISTS run_hours (
    ts             DateTime('UTC') CODEC(Delta, LZ4),
    source         LowCardinality(String),
    runtime        LowCardinality(String),
    has_selection  Bool,
    has_candidates Bool,
    has_injected   Bool,
    has_identity   Bool,
    has_calls      Bool,
    has_exits      Bool,
    -- The hour in which the runs first arrived.
    received       DateTime('UTC') CODEC(Delta, LZ4),
    n              Int64 CODEC(T64, LZ4)
) ENGINE = SummingMergeTree(n)
PRIMARY KEY ts
ORDER BY (ts, source, runtime, has_selection, has_candidates, has_injected, has_identity, has_calls, has_exits, received)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

CREATE MATERIALIZED VIEW IF NOT EXISTS run_hours_feed TO run_hours AS
SELECT toStartOfHour(r.ts) AS ts, source, runtime, has_selection, has_candidates, has_injected, has_identity, has_calls,
    has_exits, toStartOfHour(r.received) AS received, sum(r.n) AS n
FROM run_index AS r
GROUP BY ALL;

-- How many runs of each hour had something, by kind: "listed" and "name_only" (name is a skill), "attr" (name and value
-- are an attribute's, counted in the first hour of their day) and "pin" (value is one of run_index.pins). Read it with sum(n).
CREATE TABLE IF NOT EXISTS facet_hours (
    kind   LowCardinality(String),
    name   LowCardinality(String),
    value  LowCardinality(String),
    source LowCardinality(String),
    ts     DateTime('UTC') CODEC(Delta, ZSTD(1)),
    n      Int64 CODEC(T64, ZSTD(1))
) ENGINE = SummingMergeTree(n)
ORDER BY (kind, name, value, source, ts)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

CREATE MATERIALIZED VIEW IF NOT EXISTS facet_hours_feed TO facet_hours AS
SELECT facet.1 AS kind, facet.2 AS name, facet.3 AS value, source,
    if(kind = 'attr', toStartOfDay(r.ts), toStartOfHour(r.ts)) AS ts, sum(r.n) AS n
FROM run_index AS r
ARRAY JOIN arrayConcat(
    arrayMap(s -> ('listed', s, ''), arrayFilter(s -> s != '', splitByChar('\n', CAST(listed AS String)))),
    arrayMap(s -> ('name_only', s, ''), arrayFilter(s -> s != '', splitByChar('\n', CAST(name_only AS String)))),
    arrayMap(a -> ('attr', a.1, a.2), JSONExtractKeysAndValues(CAST(attrs AS String), 'String')),
    arrayMap(p -> ('pin', '', p), CAST(pins AS Array(String)))
) AS facet
GROUP BY ALL;
