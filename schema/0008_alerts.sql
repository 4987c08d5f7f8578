-- +goose NO TRANSACTION
-- +goose Up

-- The drops that were posted to the webhook, each with the date that it had then and the days that it could as well have had.
CREATE TABLE IF NOT EXISTS alerts (
    skill    String,
    metric   LowCardinality(String),
    at       DateTime('UTC'),
    earliest DateTime('UTC'),
    latest   DateTime('UTC')
) ENGINE = ReplacingMergeTree
ORDER BY (skill, metric, at)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;
