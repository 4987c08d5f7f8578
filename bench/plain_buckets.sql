-- Sorts one skill's runs into buckets from their raw tool calls.
WITH arrayFirstIndex(c -> startsWith(c, './deploy.sh prod'), tool_calls.command) AS action,
    arrayFirstIndex(c -> startsWith(c, 'make preflight'), tool_calls.command) AS attempt,
    indexOf(skills_injected.name, {skill:String}) AS loaded
SELECT multiIf(
        loaded = 0, 'never loaded',
        attempt > 0 AND attempt < action AND tool_calls.exit[attempt] = 0, 'followed',
        skills_injected.version[loaded] = {stale:String}, 'loaded stale',
        attempt = 0 OR attempt > action, 'loaded and disregarded',
        'ran and failed') AS bucket,
    count() AS runs
FROM plain
WHERE action > 0
GROUP BY bucket
