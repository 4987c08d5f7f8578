-- +goose NO TRANSACTION
-- +goose Up

-- What a run says about which texts it had, each packed like call_commands. A new version finds by these the earlier runs
-- that it may explain. A row from before this column has has_text_refs false, and is judged again for every new version.
ALTER TABLE runs
    ADD COLUMN IF NOT EXISTS text_refs Array(LowCardinality(String)) CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS has_text_refs Bool CODEC(ZSTD(1));

-- The same rows as before. Runs share their listings, so each is now counted whole first, and split into names after that.
ALTER TABLE facet_hours_feed MODIFY QUERY
WITH (SELECT argMax((rolled, wide), seq) FROM attribute_names) AS names
SELECT facet.1 AS kind, facet.2 AS name, facet.3 AS value, source, period AS ts, sum(runs) AS n
FROM (
    SELECT list.1 AS part, list.2 AS text, source, if(part = 'attr', toStartOfDay(r.ts), toStartOfHour(r.ts)) AS period, sum(r.n) AS runs
    FROM run_index AS r
    ARRAY JOIN arrayConcat(
        [('listed', CAST(listed AS String)), ('name_only', CAST(name_only AS String)), ('attr', CAST(attrs AS String))],
        arrayMap(p -> ('pin', p), CAST(pins AS Array(String)))
    ) AS list
    GROUP BY ALL)
ARRAY JOIN multiIf(
    part = 'pin', [('pin', '', text)],
    part = 'attr', arrayMap(a -> ('attr', a.1, if(has(names.1, xxHash64(a.1)), a.2, '')), arrayFilter(
        a -> a.2 != '' AND has(arrayConcat(names.1, names.2), xxHash64(a.1)), JSONExtractKeysAndValues(text, 'String'))),
    arrayMap(s -> (part, s, ''), arrayFilter(s -> s != '', splitByChar('\n', text)))
) AS facet
GROUP BY ALL;
