-- +goose NO TRANSACTION
-- +goose Up

-- A row per verdict. A row is taken back by its exact copy with n = -1, so sum(n) counts right whether or not the two have
-- merged away, here and in the rollup. To list rows read FINAL; any condition may go in PREWHERE.
CREATE TABLE IF NOT EXISTS verdicts (
    skill        LowCardinality(String),
    ts           DateTime64(3, 'UTC') CODEC(Delta, ZSTD(1)),
    run_id       String CODEC(ZSTD(1)),
    seq          UInt64 CODEC(Delta, ZSTD(1)),
    n            Int8 CODEC(ZSTD(1)),
    source       LowCardinality(String) CODEC(ZSTD(1)),
    bucket       LowCardinality(String) CODEC(ZSTD(1)),
    cause        LowCardinality(String) CODEC(ZSTD(1)),
    -- The rule that decided, and the number of the call to look at.
    rule         LowCardinality(String) CODEC(ZSTD(1)),
    call         Int32 CODEC(ZSTD(1)),
    rival        LowCardinality(String) CODEC(ZSTD(1)),
    -- The loaded version's label, or the current one's where the skill did not load.
    version      LowCardinality(String) CODEC(ZSTD(1)),
    stale        Bool CODEC(ZSTD(1)),
    selected     Bool CODEC(ZSTD(1)),
    loaded       Bool CODEC(ZSTD(1)),
    reported     Bool CODEC(ZSTD(1)),
    via          LowCardinality(String) CODEC(ZSTD(1)),
    -- How the verdict counts towards each rate: hit, miss, undecided, or empty for not at all.
    activation   LowCardinality(String) CODEC(ZSTD(1)),
    compliance   LowCardinality(String) CODEC(ZSTD(1)),
    -- How each rule ended, as "result:rule id".
    outcomes     Array(LowCardinality(String)) CODEC(ZSTD(1)),
    -- The run's attributes as a JSON object, each on a line of its own.
    attrs        LowCardinality(String) CODEC(ZSTD(1)),
    -- The other skills that the run loaded.
    loaded_with  Array(LowCardinality(String)) CODEC(ZSTD(1)),
    injected_sha LowCardinality(String) CODEC(ZSTD(1)),
    current_sha  LowCardinality(String) CODEC(ZSTD(1)),
    call_present Bool CODEC(ZSTD(1)),
    call_exit    Nullable(Int64) CODEC(ZSTD(1)),
    -- What the verdict learned from text that expires.
    memory       Array(UInt64) CODEC(ZSTD(1))
) ENGINE = VersionedCollapsingMergeTree(n, seq)
PRIMARY KEY (skill, ts)
ORDER BY (skill, ts, run_id)
SETTINGS index_granularity = 4096, fsync_after_insert = 1, fsync_part_directory = 1;

-- Verdicts by the hour, under the same column names, so that one query serves both tables. Read it with sum(n).
CREATE TABLE IF NOT EXISTS verdict_hours (
    skill        LowCardinality(String),
    ts           DateTime('UTC') CODEC(Delta, LZ4),
    source       LowCardinality(String),
    bucket       LowCardinality(String),
    cause        LowCardinality(String),
    rule         LowCardinality(String),
    rival        LowCardinality(String),
    version      LowCardinality(String),
    stale        Bool,
    selected     Bool,
    loaded       Bool,
    reported     Bool,
    via          LowCardinality(String),
    activation   LowCardinality(String),
    compliance   LowCardinality(String),
    outcomes     Array(LowCardinality(String)),
    injected_sha LowCardinality(String),
    n            Int64 CODEC(T64, LZ4)
) ENGINE = SummingMergeTree(n)
PRIMARY KEY (skill, ts)
ORDER BY (skill, ts, source, bucket, cause, rule, rival, version, stale, selected, loaded, reported, via,
    activation, compliance, outcomes, injected_sha)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

CREATE MATERIALIZED VIEW IF NOT EXISTS verdict_hours_feed TO verdict_hours AS
SELECT skill, toStartOfHour(v.ts) AS ts, source, bucket, cause, rule, rival, version, stale, selected, loaded, reported, via,
    activation, compliance, outcomes, injected_sha, sum(v.n) AS n
FROM verdicts AS v
GROUP BY ALL;

-- Verdicts by the day in UTC, for long ranges: once under the empty attr, and once under each attribute of their run.
CREATE TABLE IF NOT EXISTS verdict_days (
    attr       LowCardinality(String),
    value      LowCardinality(String),
    skill      LowCardinality(String),
    ts         DateTime('UTC') CODEC(Delta, LZ4),
    source     LowCardinality(String),
    bucket     LowCardinality(String),
    cause      LowCardinality(String),
    rule       LowCardinality(String),
    rival      LowCardinality(String),
    version    LowCardinality(String),
    stale      Bool,
    loaded     Bool,
    reported   Bool,
    via        LowCardinality(String),
    activation LowCardinality(String),
    compliance LowCardinality(String),
    outcomes   Array(LowCardinality(String)),
    n          Int64 CODEC(T64, LZ4)
) ENGINE = SummingMergeTree(n)
PRIMARY KEY (attr, value, skill, ts)
ORDER BY (attr, value, skill, ts, source, bucket, cause, rule, rival, version, stale, loaded, reported, via,
    activation, compliance, outcomes)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

CREATE MATERIALIZED VIEW IF NOT EXISTS verdict_days_feed TO verdict_days AS
SELECT pair.1 AS attr, pair.2 AS value, skill, toStartOfDay(v.ts) AS ts, source, bucket, cause, rule, rival, version, stale,
    loaded, reported, via, activation, compliance, outcomes, sum(v.n) AS n
FROM verdicts AS v
ARRAY JOIN arrayPushBack(arrayFilter(p -> p.1 != '', JSONExtractKeysAndValues(CAST(attrs AS String), 'String')), ('', '')) AS pair
GROUP BY ALL;

-- A row per verdict, for people's own SQL. It has no column named bucket, so that a query may give that name to its own.
CREATE VIEW IF NOT EXISTS run_records AS
SELECT run_id, ts, source, skill, version,
    selected AS skill_selected,
    nullIf(CAST(v.injected_sha AS String), '') AS injected_sha,
    nullIf(CAST(v.current_sha AS String), '') AS current_sha,
    call_present AS mandated_call_present,
    call_exit AS mandated_call_exit,
    reported AS reported_failure,
    bucket AS verdict_bucket,
    cause AS verdict_cause,
    JSONExtract(CAST(attrs AS String), 'Map(String, String)') AS attributes
FROM verdicts AS v FINAL;
