package query

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/store"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// verdictConditions hold on verdicts, and on the rollups that have their columns.
func verdictConditions(f api.Filter, params clickhouse.Params) []string {
	return termConditions(f, params, api.Field.OfVerdict)
}

// indexConditions hold on run_index alone.
func indexConditions(f api.Filter, params clickhouse.Params) []string {
	return append(auditConditions(f.Audit, params), termConditions(f, params, func(d api.Field) bool { return d.Subject == api.AboutRun })...)
}

// termConditions writes the terms of the wanted fields as SQL, and adds their values to params.
func termConditions(f api.Filter, params clickhouse.Params, wanted func(api.Field) bool) []string {
	var conditions []string
	for _, t := range f.Terms() {
		if !wanted(t.Field) || t.Test == api.NoColumn || t.Stored == nil {
			continue
		}
		condition, value := termSQL(t)
		params["f_"+t.Param] = value
		conditions = append(conditions, strings.NewReplacer("COLUMN", t.Column, "PARAM", "f_"+t.Param).Replace(condition))
	}
	return conditions
}

func termSQL(t api.Term) (condition string, value any) {
	switch {
	case t.Test == api.IsTrue:
		return "COLUMN", ""
	case t.Test == api.IsSession:
		return "COLUMN = {PARAM:UInt64}", run.SessionKeyOf(t.Value)
	case t.Test == api.HasName:
		return "position(COLUMN, {PARAM:String}) > 0", store.NameList(t.Value)
	case t.Test == api.HasOutcome && t.AnyRule():
		return "arrayExists(o -> startsWith(o, {PARAM:String}), COLUMN)", t.Stored[0]
	case t.Test == api.HasOutcome, t.Test == api.HasElement:
		return "has(COLUMN, {PARAM:String})", t.Stored[0]
	case len(t.Stored) == 1:
		return "COLUMN = {PARAM:String}", t.Stored[0]
	}
	return "COLUMN IN {PARAM:Array(String)}", t.Stored
}

// inRollups reports whether the rollups have a column for all that f asks, its attributes aside.
func inRollups(f api.Filter) bool {
	return !f.Has(func(d api.Field) bool { return d.Subject != api.AboutPeriod && !d.InRollups() })
}

// sharedConditions hold on verdicts and run_index alike. Without attributes they hold on every rollup too.
func sharedConditions(f api.Filter, params clickhouse.Params) []string {
	var conditions []string
	if !f.From.IsZero() {
		params["f_from"] = f.From
		conditions = append(conditions, "ts >= {f_from:DateTime64(3, 'UTC')}")
	}
	if !f.To.IsZero() {
		params["f_to"] = f.To
		conditions = append(conditions, "ts < {f_to:DateTime64(3, 'UTC')}")
	}
	if f.Source != api.AllSources {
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
