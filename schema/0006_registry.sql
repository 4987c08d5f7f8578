-- +goose NO TRANSACTION
-- +goose Up

-- The registries that the server was last started with.
CREATE TABLE IF NOT EXISTS registries (
    seq  UInt64,
    urls Array(String)
) ENGINE = ReplacingMergeTree(seq)
ORDER BY tuple()
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- How the last attempt to read each skill from its registry went.
CREATE TABLE IF NOT EXISTS registry_skills (
    registry  String,
    namespace String,
    slug      String,
    seq       UInt64,
    -- When the registry last answered for the skill, and what has gone wrong since.
    read_at   Nullable(DateTime64(3, 'UTC')),
    problem   String
) ENGINE = ReplacingMergeTree(seq)
ORDER BY (slug, namespace, registry)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- Every published version that a registry ever listed, with its compliance snapshot, as JSON. Its text is in bodies.
CREATE TABLE IF NOT EXISTS registry_versions (
    registry  String,
    namespace String,
    slug      String,
    id        Int64,
    seq       UInt64,
    record    String CODEC(ZSTD(3))
) ENGINE = ReplacingMergeTree(seq)
ORDER BY (slug, namespace, registry, id)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;
