-- +goose NO TRANSACTION
-- +goose Up

-- What was erased, and is never stored again. Everything is named by its xxHash64, so that the names themselves are gone.
CREATE TABLE IF NOT EXISTS erasures (
    seq        UInt64,
    -- Whether the rows are gone from every table. Until then they are only hidden.
    purged     Bool,
    runs       Array(UInt64),
    sessions   Array(UInt64),
    traces     Array(UInt64),
    -- What is left to do, and empty once purged: the threads that lost a run, and the runs' bodies and attributes.
    threads    Array(UInt64),
    bodies     Array(UInt64),
    attributes Array(UInt64)
) ENGINE = ReplacingMergeTree(purged)
ORDER BY seq
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- While the last checkpoint says that a restore is under way, the tables hold part of a backup, and a start empties them.
ALTER TABLE checkpoints ADD COLUMN IF NOT EXISTS restoring Bool;

-- The seq at which the skill's rules or labels began to change, the last time that they did.
ALTER TABLE judged ADD COLUMN IF NOT EXISTS anew UInt64;

-- The hashes of the attributes' names: those that are rolled up, and those that have too many values for that.
-- The highest seq stands. In a cluster every server has the same rows.
CREATE TABLE IF NOT EXISTS attribute_names (
    seq    UInt64,
    rolled Array(UInt64),
    wide   Array(UInt64)
) ENGINE = ReplacingMergeTree(seq)
ORDER BY tuple()
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1
COMMENT 'not backed up';

DROP VIEW IF EXISTS verdict_days_feed;
CREATE MATERIALIZED VIEW verdict_days_feed TO verdict_days AS
WITH (SELECT argMax(rolled, seq) FROM attribute_names) AS rolled_names
SELECT pair.1 AS attr, pair.2 AS value, skill, toStartOfDay(v.ts) AS ts, source, bucket, cause, rule, rival, version, stale,
    loaded, reported, via, activation, compliance, outcomes, sum(v.n) AS n
FROM verdicts AS v
ARRAY JOIN arrayPushBack(
    arrayFilter(p -> has(rolled_names, xxHash64(p.1)), JSONExtractKeysAndValues(CAST(attrs AS String), 'String')), ('', '')) AS pair
GROUP BY ALL;

-- A wide attribute is counted under the empty value.
DROP VIEW IF EXISTS facet_hours_feed;
CREATE MATERIALIZED VIEW facet_hours_feed TO facet_hours AS
WITH (SELECT argMax((rolled, wide), seq) FROM attribute_names) AS names
SELECT facet.1 AS kind, facet.2 AS name, facet.3 AS value, source,
    if(kind = 'attr', toStartOfDay(r.ts), toStartOfHour(r.ts)) AS ts, sum(r.n) AS n
FROM run_index AS r
ARRAY JOIN arrayConcat(
    arrayMap(s -> ('listed', s, ''), arrayFilter(s -> s != '', splitByChar('\n', CAST(listed AS String)))),
    arrayMap(s -> ('name_only', s, ''), arrayFilter(s -> s != '', splitByChar('\n', CAST(name_only AS String)))),
    arrayMap(a -> ('attr', a.1, if(has(names.1, xxHash64(a.1)), a.2, '')), arrayFilter(
        a -> a.2 != '' AND has(arrayConcat(names.1, names.2), xxHash64(a.1)), JSONExtractKeysAndValues(CAST(attrs AS String), 'String'))),
    arrayMap(p -> ('pin', '', p), CAST(pins AS Array(String)))
) AS facet
GROUP BY ALL;

-- The next start repairs, which names the attributes and fills these two again.
INSERT INTO checkpoints (seq, clean, judge)
SELECT seq + 1, false, judge FROM (SELECT * FROM checkpoints ORDER BY seq DESC LIMIT 1) WHERE clean;
TRUNCATE TABLE verdict_days;
TRUNCATE TABLE facet_hours;
