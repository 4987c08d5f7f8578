package query

import (
	"slices"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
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

// verdictHours scopes the smallest table that can count f's verdicts. Only verdict_hours' columns may be used.
func (s *Service) verdictHours(f api.Filter) scope {
	sc := s.verdictRows(f)
	if wholeHours(f) && inHourlyRollup(f) {
		sc.table = "verdict_hours"
	}
	return sc
}

func inHourlyRollup(f api.Filter) bool { return inRollups(f) && len(f.Attrs) == 0 }

// verdictHoursAndEdges returns a FROM clause with the columns, ts and n, for counting by day where f's bounds or midnights
// fall within an hour of UTC. Only those hours come from the raw verdicts. Both bounds must be set.
func (s *Service) verdictHoursAndEdges(f api.Filter, columns string) (string, clickhouse.Params) {
	bounds := []time.Time{f.To}
	for t := f.From.In(f.Location()); t.Before(f.To); t = api.Day.Next(api.Day.Start(t)) {
		bounds = append(bounds, t)
	}
	edges := []int64{}
	for _, t := range bounds {
		if hour := t.Truncate(time.Hour); !hour.Equal(t) {
			edges = append(edges, hour.Unix())
		}
	}
	sc := s.verdictRows(f)
	sc.params["f_edges"] = edges
	const atEdge = `toInt64(toStartOfHour(ts)) IN {f_edges:Array(Int64)}`
	return `FROM (
		SELECT ` + columns + `, ts, n FROM verdict_hours PREWHERE true WHERE NOT (` + atEdge + `) AND ` + sc.where() + ` UNION ALL
		SELECT ` + columns + `, ts, n FROM verdicts PREWHERE ` + atEdge + ` WHERE ` + sc.where() + `)`, sc.params
}

// verdictDays is verdictHours for a query that looks at no time finer than a day.
func (s *Service) verdictDays(f api.Filter) scope {
	var attr, value string
	for name, wanted := range f.Attrs {
		attr, value = name, wanted
	}
	if !wholeDays(f) || !inRollups(f) || len(f.Attrs) > 1 || len(f.Attrs) == 1 && (value == "" || !s.store.IsRolledUp(attr)) {
		return s.verdictHours(f)
	}
	f.Attrs = nil
	sc := s.verdictRows(f)
	sc.params["f_attr"], sc.params["f_attr_value"] = attr, value
	return scope{"verdict_days", append(sc.conditions, "attr = {f_attr:String}", "value = {f_attr_value:String}"), sc.params}
}

// verdictRows scopes the verdicts table itself.
func (s *Service) verdictRows(f api.Filter) scope {
	params := clickhouse.Params{}
	shared := sharedConditions(f, params)
	conditions := slices.Concat(verdictConditions(f, params), shared, s.searchConditions(f, params))
	if own := indexConditions(f, params); len(own) > 0 {
		conditions = append(conditions, runIDIn(scope{table: "run_index", conditions: slices.Concat(shared, own)}))
	}
	return scope{"verdicts", conditions, params}
}

// runRows scopes run_index, which has the runs with no verdict too.
func (s *Service) runRows(f api.Filter) scope {
	params := clickhouse.Params{}
	shared := sharedConditions(f, params)
	conditions := slices.Concat(shared, indexConditions(f, params), s.searchConditions(f, params))
	if own := verdictConditions(f, params); len(own) > 0 {
		conditions = append(conditions, runIDIn(scope{table: "verdicts", conditions: slices.Concat(own, shared)}))
	}
	return scope{"run_index", conditions, params}
}

func runIDIn(sc scope) string { return "run_id IN (SELECT run_id" + sc.fromFinal() + ")" }

// wholeHours reports whether f's bounds, and the days of its zone, begin on whole hours of UTC.
func wholeHours(f api.Filter) bool {
	year := max(f.To.Year(), 2024)
	winter := time.Date(year, time.January, 1, 0, 0, 0, 0, f.Location())
	summer := time.Date(year, time.July, 1, 0, 0, 0, 0, f.Location())
	return !slices.ContainsFunc([]time.Time{f.From, f.To, winter, summer}, func(t time.Time) bool {
		return !t.Truncate(time.Hour).Equal(t)
	})
}

// wholeDays reports whether f's bounds, and the days of its zone, begin at midnight in UTC.
func wholeDays(f api.Filter) bool {
	return f.Location() == time.UTC && f.From.Truncate(oneDay).Equal(f.From) && f.To.Truncate(oneDay).Equal(f.To)
}

const oneDay = 24 * time.Hour
