package clickhouse

import (
	"context"
	"fmt"
	"maps"
	"slices"

	ch "github.com/ClickHouse/clickhouse-go/v2"
)

// requiredSettings are those that a right answer depends on. They go with every statement, so they outrank the server's
// defaults, the user's profile and the DSN.
func requiredSettings() ch.Settings {
	return ch.Settings{
		// Batches are gathered here, and a reply to a sender means that they are on disk, on every shard and in every rollup.
		"async_insert": 0, "distributed_foreground_insert": 1, "materialized_views_ignore_errors": 0,
		// A block that equals an earlier one is still news to a table that sums. In later releases of ClickHouse the
		// second and third of these outrank the first.
		"insert_deduplicate": 0, "deduplicate_insert": "disable", "deduplicate_insert_select": "disable",
		"deduplicate_blocks_in_dependent_materialized_views": 0,
		// A DELETE returns once its rows are hidden, and they stay hidden.
		"lightweight_deletes_sync": 2, "apply_deleted_mask": 1,

		// A query gives its whole, current answer or fails.
		"skip_unavailable_shards": 0, "use_query_cache": 0, "limit": 0, "offset": 0,
		"read_overflow_mode": "throw", "read_overflow_mode_leaf": "throw", "result_overflow_mode": "throw",
		"timeout_overflow_mode": "throw", "timeout_overflow_mode_leaf": "throw", "group_by_overflow_mode": "throw",
		"sort_overflow_mode": "throw", "set_overflow_mode": "throw", "distinct_overflow_mode": "throw",
		"join_overflow_mode": "throw", "transfer_overflow_mode": "throw",

		// The dialect in which the queries and the schema are written.
		"enable_analyzer": 1, "prefer_column_name_to_alias": 0, "final": 0, "join_use_nulls": 0, "data_type_default_nullable": 0,
		"aggregate_functions_null_for_empty": 0, "empty_result_for_aggregation_by_empty_set": 0, "session_timezone": "UTC",
		// ClickHouse fails to apply this to a subquery with a UNION, so those spell out GLOBAL IN.
		"distributed_product_mode": "global",
		// The hour or day of a DateTime64 may lie before 1970 or after 2106.
		"enable_extended_results_for_datetime_functions": 1,

		// A backup is JSON that any other server must read back as it was, a column that it lacks taking its default.
		"date_time_output_format": "simple", "output_format_json_validate_utf8": 0, "input_format_defaults_for_omitted_fields": 1,
		"input_format_skip_unknown_fields": 1, "input_format_allow_errors_num": 0, "input_format_allow_errors_ratio": 0,
	}
}

// withRequiredSettings adds to the DSN's settings the required ones that the server knows. It would refuse the others.
func (db *DB) withRequiredSettings(ctx context.Context, given ch.Settings) (ch.Settings, error) {
	required := requiredSettings()
	known, err := Column[string](ctx, db, `SELECT name FROM system.settings WHERE name IN {names:Array(String)}
		SETTINGS limit = 0, offset = 0`, Params{"names": slices.Collect(maps.Keys(required))})
	settings := ch.Settings{}
	maps.Copy(settings, given)
	for _, name := range known {
		settings[name] = required[name]
	}
	return settings, err
}

// pinTableSettings gives each table the settings that it needs, where the server's defaults differ.
func (db *DB) pinTableSettings(ctx context.Context) error {
	required := []string{
		"non_replicated_deduplication_window = 0",
		// A merged part is on disk before its sources go, so they need not linger with text that has expired.
		"min_rows_to_fsync_after_merge = 1", "old_parts_lifetime = 2",
		// By default ClickHouse looks for such sources less and less often, up to every five minutes.
		"cleanup_delay_period = 2", "max_cleanup_delay_period = 5", "cleanup_delay_period_random_add = 1",
	}
	var tables []struct {
		Name    string `ch:"name"`
		Lacking string `ch:"lacking"`
	}
	err := db.Select(ctx, &tables, `
		WITH (SELECT groupArray(concat(name, ' = ', value)) FROM system.merge_tree_settings) AS defaults
		SELECT name, arrayStringConcat(arrayFilter(s -> NOT has(defaults, s) AND position(concat(engine_full, ','), concat(' ', s, ',')) = 0, {required:Array(String)}), ', ') AS lacking
		FROM system.tables WHERE database = currentDatabase() AND endsWith(engine, 'MergeTree') AND lacking != ''`, Params{"required": required})
	if err != nil {
		return fmt.Errorf("read the tables' settings: %w", err)
	}
	for _, table := range tables {
		err := db.Exec(ctx, `ALTER TABLE {table:Identifier} MODIFY SETTING `+table.Lacking, Params{"table": table.Name})
		if err != nil {
			return fmt.Errorf("set %s on %s: %w", table.Lacking, table.Name, err)
		}
	}
	return nil
}
