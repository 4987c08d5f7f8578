<!-- This profile is only for speed. The settings that answers depend on go with the connection. -->
<clickhouse>
    <profiles>
        <default>
            <!-- Compiling a query takes longer than any of ours runs, and holds on to memory. -->
            <compile_expressions>0</compile_expressions>
            <compile_aggregate_expressions>0</compile_aggregate_expressions>
            <compile_sort_description>0</compile_sort_description>
            <!-- A page is a dozen short queries, so what each costs before it reads a row matters. Nobody reads these logs. -->
            <log_queries>0</log_queries>
            <log_processors_profiles>0</log_processors_profiles>
            <send_profile_events>0</send_profile_events>
            <query_profiler_real_time_period_ns>0</query_profiler_real_time_period_ns>
            <query_profiler_cpu_time_period_ns>0</query_profiler_cpu_time_period_ns>
            <memory_profiler_step>0</memory_profiler_step>
            <use_statistics>0</use_statistics>
            <use_statistics_for_part_pruning>0</use_statistics_for_part_pruning>
            <use_query_condition_cache>0</use_query_condition_cache>
            <optimize_use_projections>0</optimize_use_projections>
            <local_filesystem_read_method>pread</local_filesystem_read_method>
            <!-- A batch arrives with its rollups summed, so summing them again is wasted. -->
            <optimize_on_insert>0</optimize_on_insert>
        </default>
    </profiles>
    <users>
        <!-- The engine signs itself in as default with no password, to start listening. The guard admits no client as this user. -->
        <default>
            <password/>
            <profile>default</profile>
            <networks><ip>127.0.0.1</ip></networks>
            <grants><query>GRANT SYSTEM LISTEN ON *.*</query></grants>
        </default>
        <skilltriage>
            <password_sha256_hex from_env="ENGINE_PASSWORD_SHA256"/>
            <profile>default</profile>
            <networks><ip>127.0.0.1</ip></networks>
        </skilltriage>
    </users>
</clickhouse>
