<clickhouse>
    <users_config>users.xml</users_config>
    <display_name>embedded in skilltriage</display_name>

    <!-- The defaults suit a machine of ClickHouse's own. This one is shared with the dashboard. -->
    <mark_cache_size>33554432</mark_cache_size>
    <uncompressed_cache_size>0</uncompressed_cache_size>
    <index_mark_cache_size>0</index_mark_cache_size>
    <query_condition_cache_size>0</query_condition_cache_size>
    <max_thread_pool_free_size>16</max_thread_pool_free_size>
    <background_schedule_pool_size>8</background_schedule_pool_size>

    <merge_tree>
        <!-- On a server that lacks these five, each table is given them. -->
        <min_rows_to_fsync_after_merge>1</min_rows_to_fsync_after_merge>
        <old_parts_lifetime>2</old_parts_lifetime>
        <cleanup_delay_period>2</cleanup_delay_period>
        <max_cleanup_delay_period>5</max_cleanup_delay_period>
        <cleanup_delay_period_random_add>1</cleanup_delay_period_random_add>
        <!-- Merging more parts at a time rewrites a row less often. As parts grow old, ClickHouse lowers this by itself. -->
        <merge_selector_base>12</merge_selector_base>
        <!-- Parts then stay in the order of arrival. Erasing or expiring runs rewrites few of them, and recent runs lie together. -->
        <max_bytes_to_merge_at_max_space_in_pool>536870912</max_bytes_to_merge_at_max_space_in_pool>
        <!-- Statistics of columns slow every merge, and no query of ours needs them. -->
        <auto_statistics_types/>
    </merge_tree>
</clickhouse>
