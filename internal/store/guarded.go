package store

import "github.com/skilltriage/skilltriage/internal/clickhouse"

// maxLiterals is the most needles that multiSearchAny takes.
const maxLiterals = 255

// MayHoldAction returns a condition on the runs table that holds for every run with a guarded action, given what
// rule.Set.Literals returned. It adds its value to params.
func MayHoldAction(literals []string, ok bool, params clickhouse.Params) string {
	switch {
	case !ok || len(literals) > maxLiterals:
		return `true`
	case len(literals) == 0:
		return `false`
	}
	params["literals"] = literals
	return `multiSearchAny(replaceAll(replaceAll(replaceAll(lower(concat(call_commands, call_targets, call_notes)),
		'\\', ''), '"', ''), '\'', ''), {literals:Array(String)})`
}
