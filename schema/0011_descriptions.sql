-- +goose NO TRANSACTION
-- +goose Up

-- Each description under which a skill was listed, with the time of a run that had it.
CREATE TABLE IF NOT EXISTS descriptions (
    skill       String,
    description String CODEC(ZSTD(3)),
    at          DateTime64(3, 'UTC')
) ENGINE = ReplacingMergeTree(at)
ORDER BY (skill, description)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;
