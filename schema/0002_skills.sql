-- +goose NO TRANSACTION
-- +goose Up

CREATE TABLE IF NOT EXISTS versions (
    skill          String,
    label          String,
    registry       String,
    registry_id    String,
    seq            UInt64,
    published_at   DateTime64(3, 'UTC'),
    withdrawn_at   Nullable(DateTime64(3, 'UTC')),
    file_hash      String,
    canonical_hash String,
    -- Whether bodies holds the text, under file_hash.
    has_body       Bool,
    origin         LowCardinality(String),
    sentinel       String,
    tokens         Array(Int64)
) ENGINE = ReplacingMergeTree(seq)
ORDER BY (skill, label, registry, registry_id)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- Every rules document that was ever saved. A skill's last one is in use.
CREATE TABLE IF NOT EXISTS rule_sets (
    skill    String,
    seq      UInt64,
    saved_at DateTime64(3, 'UTC'),
    source   String,
    origin   LowCardinality(String),
    author   String
) ENGINE = ReplacingMergeTree
ORDER BY (skill, seq)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- Whether a skill should load for a request, which is known only by its key.
CREATE TABLE IF NOT EXISTS labels (
    skill       String,
    request_key UInt64,
    seq         UInt64,
    wanted      Bool
) ENGINE = ReplacingMergeTree(seq)
ORDER BY (skill, request_key)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- The lengths that runs have reported for a skill's text, known by its hash or else by its label. They let a bare token
-- count in another run stand for a version.
CREATE TABLE IF NOT EXISTS token_counts (
    skill  String,
    hash   String,
    label  String,
    tokens Int64,
    seq    UInt64
) ENGINE = ReplacingMergeTree(seq)
ORDER BY (skill, hash, label, tokens)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- Reports, unwanted loads and notes. One may arrive before its run.
CREATE TABLE IF NOT EXISTS marks (
    run_id   String,
    id       String,
    seq      UInt64,
    removed  Bool,
    kind     LowCardinality(String),
    skill    String,
    note     String,
    author   String,
    received DateTime64(3, 'UTC')
) ENGINE = ReplacingMergeTree(seq)
ORDER BY (run_id, id)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- The last change to a skill that its verdicts show. A version, rule set or label with a higher seq is a job to do,
-- so a change and its job are one write, and many changes are one job. The empty name stands for token_counts.
CREATE TABLE IF NOT EXISTS judged (
    skill String,
    seq   UInt64
) ENGINE = ReplacingMergeTree(seq)
ORDER BY skill;
