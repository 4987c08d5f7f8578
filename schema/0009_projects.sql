-- +goose NO TRANSACTION
-- +goose Up

-- A version or a rule set belongs to one project's copy of a skill or, under the empty name, to all.
ALTER TABLE versions ADD COLUMN IF NOT EXISTS project String, MODIFY ORDER BY (skill, label, registry, registry_id, project);
ALTER TABLE versions
    ADD COLUMN IF NOT EXISTS package String,
    ADD COLUMN IF NOT EXISTS aliases Array(String),
    ADD COLUMN IF NOT EXISTS notes Array(String);
ALTER TABLE rule_sets ADD COLUMN IF NOT EXISTS project String;

-- When a skill was first listed or loaded in a project. A sighting that can change stored verdicts is a job, like a version.
CREATE TABLE IF NOT EXISTS sightings (
    skill   String,
    project String,
    at      DateTime64(3, 'UTC'),
    seq     UInt64,
    job     Bool
) ENGINE = MergeTree
ORDER BY (skill, project)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- call_notes has, for each call that needs them, its place, flags, overlaps and folder, packed like call_commands.
-- descriptions is the hash under which bodies has the run's listing: its candidates with their descriptions.
ALTER TABLE runs
    ADD COLUMN IF NOT EXISTS call_notes String CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS descriptions LowCardinality(String) CODEC(ZSTD(1));

-- The input of each call and the arguments of each load, packed like outputs.
ALTER TABLE texts
    ADD COLUMN IF NOT EXISTS inputs String CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS arguments String CODEC(ZSTD(1));

-- Whether memory says which rules were tried on the text. Without that, those in use at the time are taken to have been.
ALTER TABLE verdicts ADD COLUMN IF NOT EXISTS notes_tried Bool CODEC(ZSTD(1));

-- The way of judging that made all stored verdicts. A release with another one judges every run again.
ALTER TABLE checkpoints ADD COLUMN IF NOT EXISTS judge UInt32;
