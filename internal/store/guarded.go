package store

import (
	"github.com/skilltriage/skilltriage/internal/core/rule"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// maxLiterals is the most needles that multiSearchAny takes.
const maxLiterals = 255

// MayHoldAction returns a condition on the runs table that holds for every run that any of the triggers
// matches. It adds its value to params.
func MayHoldAction(triggers []rule.Matchers, params clickhouse.Params) string {
	literals, ok := rule.Literals(triggers)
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
