package query

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/store"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// scope is a filter in SQL: a table, the conditions on it, and their values.
//
// The conditions name the table's columns, and in ClickHouse an alias outranks a column, so a query must not reuse a
// column's name: write "sum(n) AS runs", never "AS n". Its own parameters go in params, where the scope's start with f_.
type scope struct {
	table      string
	conditions []string
	params     clickhouse.Params
}

// where returns the conditions joined. More may follow it after AND.
func (sc scope) where() string {
	if len(sc.conditions) == 0 {
		return "true"
	}
	return strings.Join(sc.conditions, " AND ")
}

// from returns the FROM and WHERE clauses for counting with sum(n).
func (sc scope) from() string {
	if sc.table == "verdicts" || sc.table == "run_index" {
		return " FROM " + sc.table + " WHERE " + sc.where() + " "
	}
	// On a rollup the key does the narrowing. This stops ClickHouse from adding a pass over the rows for each condition.
	return " FROM " + sc.table + " PREWHERE true WHERE " + sc.where() + " "
}

// fromFinal returns the FROM and WHERE clauses for listing the rows that stand.
func (sc scope) fromFinal() string { return " FROM " + sc.table + " FINAL WHERE " + sc.where() + " " }

// verdictCounts scopes the smallest table that can count f's verdicts. Only verdict_hours' columns may be used.
func (s *Service) verdictCounts(f Filter) scope {
	sc := s.verdictRows(f)
	if f.wholeHours() && f.With == "" && len(f.Attrs) == 0 && !f.narrowsRuns() {
		sc.table = "verdict_hours"
	}
	return sc
}

// verdictDays is verdictCounts for a query that looks at no time finer than a day.
func (s *Service) verdictDays(f Filter) scope {
	var attr, value string
	for name, wanted := range f.Attrs {
		attr, value = name, wanted
	}
	if !f.wholeDays() || f.With != "" || f.narrowsRuns() || len(f.Attrs) > 1 || len(f.Attrs) == 1 && (value == "" || !s.store.IsRolledUp(attr)) {
		return s.verdictCounts(f)
	}
	f.Attrs = nil
	sc := s.verdictRows(f)
	sc.params["f_attr"], sc.params["f_attr_value"] = attr, value
	return scope{"verdict_days", append(sc.conditions, "attr = {f_attr:String}", "value = {f_attr_value:String}"), sc.params}
}

// verdictRows scopes the verdicts table itself.
func (s *Service) verdictRows(f Filter) scope {
	params := clickhouse.Params{}
	shared := f.sharedConditions(params)
	conditions := slices.Concat(f.verdictConditions(params), shared, s.searchConditions(f, params))
	if own := f.indexConditions(params); len(own) > 0 {
		conditions = append(conditions, runIDIn(scope{table: "run_index", conditions: slices.Concat(shared, own)}))
	}
	return scope{"verdicts", conditions, params}
}

// runRows scopes run_index, which has the runs with no verdict too.
func (s *Service) runRows(f Filter) scope {
	params := clickhouse.Params{}
	shared := f.sharedConditions(params)
	conditions := slices.Concat(shared, f.indexConditions(params), s.searchConditions(f, params))
	if own := f.verdictConditions(params); len(own) > 0 {
		conditions = append(conditions, runIDIn(scope{table: "verdicts", conditions: slices.Concat(own, shared)}))
	}
	return scope{"run_index", conditions, params}
}

func runIDIn(sc scope) string { return "run_id IN (SELECT run_id" + sc.fromFinal() + ")" }

// narrowsVerdicts reports whether f asks anything of a verdict.
func (f Filter) narrowsVerdicts() bool { return len(f.verdictConditions(clickhouse.Params{})) > 0 }

// narrowsRuns reports whether f asks something of a run that its verdicts do not hold.
func (f Filter) narrowsRuns() bool {
	return f.Search != "" || len(f.indexConditions(clickhouse.Params{})) > 0
}

// wholeHours reports whether f's bounds, and the days of its zone, begin on whole hours of UTC.
func (f Filter) wholeHours() bool {
	year := max(f.To.Year(), 2024)
	winter := time.Date(year, time.January, 1, 0, 0, 0, 0, f.Location())
	summer := time.Date(year, time.July, 1, 0, 0, 0, 0, f.Location())
	return !slices.ContainsFunc([]time.Time{f.From, f.To, winter, summer}, func(t time.Time) bool {
		return !t.Truncate(time.Hour).Equal(t)
	})
}

// wholeDays reports whether f's bounds, and the days of its zone, begin at midnight in UTC.
func (f Filter) wholeDays() bool {
	return f.Location() == time.UTC && f.From.Truncate(oneDay).Equal(f.From) && f.To.Truncate(oneDay).Equal(f.To)
}

// sharedConditions hold on verdicts and run_index alike. Without attributes they hold on every rollup too.
func (f Filter) sharedConditions(params clickhouse.Params) []string {
	var conditions []string
	if !f.From.IsZero() {
		params["f_from"] = f.From
		conditions = append(conditions, "ts >= {f_from:DateTime64(3, 'UTC')}")
	}
	if !f.To.IsZero() {
		params["f_to"] = f.To
		conditions = append(conditions, "ts < {f_to:DateTime64(3, 'UTC')}")
	}
	if f.Source != AllSources {
		params["f_source"] = run.Production
		if f.Source != "" {
			params["f_source"] = f.Source
		}
		conditions = append(conditions, "source = {f_source:String}")
	}
	for i, name := range slices.Sorted(maps.Keys(f.Attrs)) {
		key := fmt.Sprintf("f_attr%d", i)
		if value := f.Attrs[name]; value != "" {
			params[key] = store.AttrLine(name, value)
			conditions = append(conditions, "position(attrs, {"+key+":String}) > 0")
		} else {
			params[key] = name
			conditions = append(conditions, "JSONExtractString(attrs, {"+key+":String}) = ''")
		}
	}
	return conditions
}

func (f Filter) verdictConditions(params clickhouse.Params) []string {
	var conditions []string
	when := func(on bool, condition string) {
		if on {
			conditions = append(conditions, condition)
		}
	}
	equal := func(column, value string) {
		params["f_"+column] = value
		when(value != "", column+" = {f_"+column+":String}")
	}
	tally := func(column string, t triage.Tally) {
		when(t == Counted, column+" IN ('hit', 'miss')")
		if t != Counted {
			equal(column, string(t))
		}
	}
	equal("skill", f.Skill)
	equal("version", f.Version)
	equal("cause", string(f.Cause))
	equal("rival", f.Rival)
	equal("via", string(f.Via))
	tally("activation", f.Activation)
	tally("compliance", f.Compliance)
	when(f.Reported, "reported")
	when(f.Stale, "stale")
	when(f.Loaded, "loaded")

	params["f_buckets"] = names(bucketsOf(f.Bucket)...)
	when(f.Bucket != "", "bucket IN {f_buckets:Array(String)}")

	params["f_with"], params["f_rule"], params["f_outcome"] = f.With, f.Rule, string(f.Result)+":"+f.Rule
	when(f.With != "", "has(loaded_with, {f_with:String})")
	when(f.Rule != "" && f.Result == "", "rule = {f_rule:String}")
	when(f.Rule != "" && f.Result != "", "has(outcomes, {f_outcome:String})")
	when(f.Rule == "" && f.Result != "", "arrayExists(o -> startsWith(o, {f_outcome:String}), outcomes)")
	return conditions
}

// indexConditions hold on run_index alone.
func (f Filter) indexConditions(params clickhouse.Params) []string {
	conditions := f.Audit.conditions(params)
	if f.Session != "" {
		params["f_thread"] = run.SessionKeyOf(f.Session)
		conditions = append(conditions, "thread = {f_thread:UInt64}")
	}
	if f.Listed != "" {
		params["f_listed"] = store.NameList(f.Listed)
		conditions = append(conditions, "position(listed, {f_listed:String}) > 0")
	}
	if f.NameOnly != "" {
		params["f_name_only"] = store.NameList(f.NameOnly)
		conditions = append(conditions, "position(name_only, {f_name_only:String}) > 0")
	}
	return conditions
}

const searchSQL = `(run_id = {f_search:String} OR run_id GLOBAL IN (
	SELECT run_id FROM texts FINAL
	WHERE received >= {f_text_cutoff:DateTime64(3, 'UTC')} AND positionCaseInsensitiveUTF8(request, {f_search:String}) > 0
	UNION ALL
	SELECT run_id FROM runs FINAL
	WHERE NOT moved AND positionCaseInsensitiveUTF8(call_commands, {f_search:String}) > 0))`

// searchConditions scan every stored request and command. They also find a run by its id.
func (s *Service) searchConditions(f Filter, params clickhouse.Params) []string {
	if f.Search == "" {
		return nil
	}
	params["f_search"], params["f_text_cutoff"] = f.Search, s.store.TextCutoff()
	return []string{searchSQL}
}

// newestSQL keeps a wrong clock from moving the pages. A run does not count before its time has come, and one that was
// dated well after its arrival then counts as of its arrival.
const newestSQL = `SELECT if(ts > received + INTERVAL 1 HOUR, received, ts) AS hour FROM run_hours
WHERE %s AND ts <= {now:DateTime64(3, 'UTC')} GROUP BY hour HAVING sum(n) > 0 ORDER BY hour DESC LIMIT 1`

// Resolve fills the bounds of a relative range, which ends with the newest run of f's source. Every other method
// takes a resolved filter.
func (s *Service) Resolve(ctx context.Context, f Filter) (Filter, error) {
	f, err := s.resolveAudit(ctx, f)
	if err != nil || f.Range.Duration() == 0 {
		return f, err
	}
	sc := s.runRows(Filter{Source: f.Source})
	sc.params["now"] = s.store.Now()
	newest, err := clickhouse.Column[time.Time](ctx, s.db, fmt.Sprintf(newestSQL, sc.where()), sc.params)
	if err != nil {
		return f, fmt.Errorf("find the newest run: %w", err)
	}
	if len(newest) == 0 {
		return f.endingAt(s.store.Now()), nil
	}
	return f.endingAt(newest[0]), nil
}
