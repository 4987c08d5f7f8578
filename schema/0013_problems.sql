-- +goose NO TRANSACTION
-- +goose Up

-- What people have said about a problem: its state, owner and notes, as the JSON of a problem.Record.
-- The failures themselves are counted from the verdicts, so judging runs again changes nothing here.
CREATE TABLE IF NOT EXISTS problems (
    id     String,
    seq    UInt64,
    record String CODEC(ZSTD(1))
) ENGINE = ReplacingMergeTree(seq)
ORDER BY id
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- The verdict that a mark of the kind 'dispute' calls wrong, as "bucket cause rule".
ALTER TABLE marks ADD COLUMN IF NOT EXISTS verdict String;

-- The label of the version that was current when the run began, whichever one it loaded. Stored verdicts get theirs
-- when the upgraded server judges them again.
ALTER TABLE verdicts ADD COLUMN IF NOT EXISTS current_version LowCardinality(String) CODEC(ZSTD(1));

DROP VIEW IF EXISTS verdict_hours_feed;
ALTER TABLE verdict_hours ADD COLUMN IF NOT EXISTS current_version LowCardinality(String) AFTER injected_sha,
    MODIFY ORDER BY (skill, ts, source, bucket, cause, rule, rival, version, stale, selected, loaded, reported, via,
        activation, compliance, outcomes, injected_sha, current_version);
CREATE MATERIALIZED VIEW verdict_hours_feed TO verdict_hours AS
SELECT skill, toStartOfHour(v.ts) AS ts, source, bucket, cause, rule, rival, version, stale, selected, loaded, reported, via,
    activation, compliance, outcomes, injected_sha, current_version, sum(v.n) AS n
FROM verdicts AS v
GROUP BY ALL;

DROP VIEW IF EXISTS verdict_days_feed;
ALTER TABLE verdict_days ADD COLUMN IF NOT EXISTS current_version LowCardinality(String) AFTER outcomes,
    MODIFY ORDER BY (attr, value, skill, ts, source, bucket, cause, rule, rival, version, stale, loaded, reported, via,
        activation, compliance, outcomes, current_version);
CREATE MATERIALIZED VIEW verdict_days_feed TO verdict_days AS
WITH (SELECT argMax(rolled, seq) FROM attribute_names) AS rolled_names
SELECT pair.1 AS attr, pair.2 AS value, skill, toStartOfDay(v.ts) AS ts, source, bucket, cause, rule, rival, version, stale,
    loaded, reported, via, activation, compliance, outcomes, current_version, sum(v.n) AS n
FROM verdicts AS v
ARRAY JOIN arrayPushBack(
    arrayFilter(p -> has(rolled_names, xxHash64(p.1)), JSONExtractKeysAndValues(CAST(attrs AS String), 'String')), ('', '')) AS pair
GROUP BY ALL;
