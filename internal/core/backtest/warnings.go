package backtest

import (
	"fmt"
	"slices"

	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/rule"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// Warning is something about a valid rule that its author would not expect.
type Warning struct {
	// Rule is the rule's id, or needed_when.
	Rule string `json:"rule"`
	Text string `json:"text"`
}

func warnings(own *triage.Copy, draft *rule.Set, trials []trial) (found []Warning) {
	var texts []string
	for _, v := range own.History.Versions() {
		if v.Body != "" {
			texts = append(texts, skill.Fold(v.Body))
		}
	}
	trace := traceOf(trials)
	warn := func(id string, texts ...string) {
		for _, text := range texts {
			found = append(found, Warning{id, text})
		}
	}
	if draft != nil {
		warn("needed_when", unmatched("needed_when", draft.NeededWhen, trace, spelling)...)
	}
	for i := range draft.All() {
		r := &draft.Rules[i]
		inForce := slices.ContainsFunc(trials, func(t trial) bool { return t.outcome(r) != nil && t.outcome(r).Result != cause.NotInForce })
		warn(r.ID, slices.Concat(quoteWarnings(r, texts, inForce), matcherWarnings(r, trace), runWarnings(r, trials))...)
	}
	return found
}

// traceOf joins every turn of the trials' sessions, since a rule can be settled in any. It is nil for no trials.
func traceOf(trials []trial) *rule.Trace {
	if len(trials) == 0 {
		return nil
	}
	trace, added := &rule.Trace{}, map[*run.Record]bool{}
	for _, t := range trials {
		if added[t.Run] {
			continue
		}
		for _, r := range slices.Concat(t.Earlier(), []*run.Record{t.Run}, t.Later()) {
			added[r] = true
			trace.Append(r, r.Injected)
		}
	}
	return trace
}

// quoteWarnings looks for a rule's quotes in the folded texts of the skill's versions, which come oldest first.
func quoteWarnings(r *rule.Rule, texts []string, inForce bool) []string {
	switch quoted := slices.ContainsFunc(texts, r.QuotedIn); {
	case r.Quotes == nil, len(texts) == 0 && inForce:
	case len(texts) == 0:
		return []string{"The rule was in force in none of these runs. No version is known, so its quote was looked for in the texts that they loaded."}
	case !quoted && inForce:
		return []string{fmt.Sprintf("No published version contains the quote “%s”, so the rule judges only runs that had another text.", rule.Clip(r.Quotes[0]))}
	case !quoted:
		return []string{fmt.Sprintf("No version contains the quote “%s”, so the rule was in force in none of these runs.", rule.Clip(r.Quotes[0]))}
	case !r.QuotedIn(texts[len(texts)-1]):
		return []string{"The latest version does not contain the quote, so the rule is not in force for runs of that text. List the new wording too."}
	}
	return nil
}

const spelling = "Check its spelling."

func matcherWarnings(r *rule.Rule, trace *rule.Trace) []string {
	hint := spelling
	if r.Mode == rule.Forbid {
		hint = "That is good news if it is spelled right."
	}
	return slices.Concat(unmatched(string(r.Mode), r.Calls, trace, hint), unmatched("if", r.If, trace, spelling),
		unmatched("before", r.Before, trace, spelling), unmatched("since", r.Since, trace, spelling))
}

func unmatched(key string, matchers rule.Matchers, trace *rule.Trace, hint string) (texts []string) {
	for _, m := range matchers {
		if trace != nil && !trace.Matches(m) {
			texts = append(texts, fmt.Sprintf("%s: {%s: %s} never matched in these runs. %s", key, m.Kind, rule.Clip(m.Pattern), hint))
		}
	}
	return texts
}

func runWarnings(r *rule.Rule, trials []trial) (texts []string) {
	if len(trials) > 0 && !slices.ContainsFunc(trials, func(t trial) bool { return r.Holds(t.Run.Attributes) }) {
		texts = append(texts, "when holds in none of these runs.")
	}
	if r.ReadsText() && slices.ContainsFunc(trials, func(t trial) bool { return t.Run.TextExpired }) {
		texts = append(texts, "Some of these runs have lost their text to retention. A new or changed regexp leaves them unknown, unless they had failed.")
	}
	return texts
}
