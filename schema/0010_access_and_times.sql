-- +goose NO TRANSACTION
-- +goose Up

-- The browser sessions that were ended by signing out, each kept until its cookie has expired.
-- A table with this comment is about the running server, and is left out of backups.
CREATE TABLE IF NOT EXISTS sign_outs (
    session String,
    at      DateTime('UTC') DEFAULT now()
) ENGINE = ReplacingMergeTree
ORDER BY session
TTL at + INTERVAL 31 DAY
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1
COMMENT 'not backed up';

-- The latest senders that were refused for their token, as one JSON list, so that strangers cannot make the table grow.
CREATE TABLE IF NOT EXISTS refused_senders (
    seq     UInt64,
    senders String CODEC(ZSTD(1))
) ENGINE = ReplacingMergeTree(seq)
ORDER BY tuple()
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1
COMMENT 'not backed up';

-- The rollups kept their time as a DateTime, which ends in 2106, so that later runs were counted 136 years early. A key's
-- type cannot be altered, so each is made anew from its source. Only the type of ts changes; 0003 and 0004 describe them.

DROP VIEW IF EXISTS verdict_hours_feed;
DROP TABLE IF EXISTS verdict_hours SYNC;
CREATE TABLE verdict_hours (
    skill        LowCardinality(String),
    ts           DateTime64(3, 'UTC') CODEC(Delta, LZ4),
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

CREATE MATERIALIZED VIEW verdict_hours_feed TO verdict_hours AS
SELECT skill, toStartOfHour(v.ts) AS ts, source, bucket, cause, rule, rival, version, stale, selected, loaded, reported, via,
    activation, compliance, outcomes, injected_sha, sum(v.n) AS n
FROM verdicts AS v
GROUP BY ALL;

INSERT INTO verdict_hours
SELECT skill, toStartOfHour(v.ts) AS ts, source, bucket, cause, rule, rival, version, stale, selected, loaded, reported, via,
    activation, compliance, outcomes, injected_sha, sum(v.n) AS n
FROM verdicts AS v
GROUP BY ALL;

DROP VIEW IF EXISTS verdict_days_feed;
DROP TABLE IF EXISTS verdict_days SYNC;
CREATE TABLE verdict_days (
    attr       LowCardinality(String),
    value      LowCardinality(String),
    skill      LowCardinality(String),
    ts         DateTime64(3, 'UTC') CODEC(Delta, LZ4),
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

CREATE MATERIALIZED VIEW verdict_days_feed TO verdict_days AS
SELECT pair.1 AS attr, pair.2 AS value, skill, toStartOfDay(v.ts) AS ts, source, bucket, cause, rule, rival, version, stale,
    loaded, reported, via, activation, compliance, outcomes, sum(v.n) AS n
FROM verdicts AS v
ARRAY JOIN arrayPushBack(arrayFilter(p -> p.1 != '', JSONExtractKeysAndValues(CAST(attrs AS String), 'String')), ('', '')) AS pair
GROUP BY ALL;

INSERT INTO verdict_days
SELECT pair.1 AS attr, pair.2 AS value, skill, toStartOfDay(v.ts) AS ts, source, bucket, cause, rule, rival, version, stale,
    loaded, reported, via, activation, compliance, outcomes, sum(v.n) AS n
FROM verdicts AS v
ARRAY JOIN arrayPushBack(arrayFilter(p -> p.1 != '', JSONExtractKeysAndValues(CAST(attrs AS String), 'String')), ('', '')) AS pair
GROUP BY ALL;

DROP VIEW IF EXISTS run_hours_feed;
DROP TABLE IF EXISTS run_hours SYNC;
CREATE TABLE run_hours (
    ts             DateTime64(3, 'UTC') CODEC(Delta, LZ4),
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

CREATE MATERIALIZED VIEW run_hours_feed TO run_hours AS
SELECT toStartOfHour(r.ts) AS ts, source, runtime, has_selection, has_candidates, has_injected, has_identity, has_calls,
    has_exits, toStartOfHour(r.received) AS received, sum(r.n) AS n
FROM run_index AS r
GROUP BY ALL;

INSERT INTO run_hours
SELECT toStartOfHour(r.ts) AS ts, source, runtime, has_selection, has_candidates, has_injected, has_identity, has_calls,
    has_exits, toStartOfHour(r.received) AS received, sum(r.n) AS n
FROM run_index AS r
GROUP BY ALL;

DROP VIEW IF EXISTS facet_hours_feed;
DROP TABLE IF EXISTS facet_hours SYNC;
CREATE TABLE facet_hours (
    kind   LowCardinality(String),
    name   LowCardinality(String),
    value  LowCardinality(String),
    source LowCardinality(String),
    ts     DateTime64(3, 'UTC') CODEC(Delta, ZSTD(1)),
    n      Int64 CODEC(T64, ZSTD(1))
) ENGINE = SummingMergeTree(n)
ORDER BY (kind, name, value, source, ts)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

CREATE MATERIALIZED VIEW facet_hours_feed TO facet_hours AS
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

INSERT INTO facet_hours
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
