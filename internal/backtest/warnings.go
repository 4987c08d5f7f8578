package backtest

import (
	"fmt"
	"slices"

	"github.com/skilltriage/skilltriage/internal/rule"
	"github.com/skilltriage/skilltriage/internal/skill"
	"github.com/skilltriage/skilltriage/internal/triage"
)

// Warning is something about a valid rule that its author would not expect.
type Warning struct {
	Rule *rule.Rule
	Text string
}

func warnings(s triage.Skill, trials []trial) (found []Warning) {
	var texts []string
	for _, v := range s.History.Versions() {
		if v.Body != "" {
			texts = append(texts, skill.Fold(v.Body))
		}
	}
	traces := make([]*rule.Trace, len(trials))
	for i, t := range trials {
		traces[i] = rule.NewTrace(t.Run, nil)
	}
	for i := range s.Rules.All() {
		r := &s.Rules.Rules[i]
		for _, text := range slices.Concat(quoteWarnings(r, texts), matcherWarnings(r, traces), runWarnings(r, trials)) {
			found = append(found, Warning{r, text})
		}
	}
	return found
}

// quoteWarnings looks for a rule's quotes in the folded texts of the skill's versions, which come oldest first.
func quoteWarnings(r *rule.Rule, texts []string) []string {
	switch {
	case r.Quotes == nil:
	case len(texts) == 0:
		return []string{"No version's text is known, so the quote cannot be checked. Run skilltriage sync to send the versions."}
	case !slices.ContainsFunc(texts, r.QuotedIn):
		return []string{fmt.Sprintf("No version contains the quote “%s”, so the rule is never in force.", rule.Clip(r.Quotes[0]))}
	case !r.QuotedIn(texts[len(texts)-1]):
		return []string{"The latest version does not contain the quote, so the rule is not in force for new runs. List the new wording too."}
	}
	return nil
}

func matcherWarnings(r *rule.Rule, traces []*rule.Trace) (texts []string) {
	check := func(role rule.Role, matchers rule.Matchers, hint string) {
		for _, m := range matchers {
			if len(traces) > 0 && !slices.ContainsFunc(traces, func(t *rule.Trace) bool { return t.Matches(m) }) {
				texts = append(texts, fmt.Sprintf("%s: {%s: %s} never matched in these runs. %s", role, m.Kind, rule.Clip(m.Pattern), hint))
			}
		}
	}
	const spelling = "Check its spelling."
	check(rule.AsRequire, r.Require, spelling)
	check(rule.AsBefore, r.Before, spelling)
	check(rule.AsSince, r.Since, spelling)
	check(rule.AsForbid, r.Forbid, "That is good news if it is spelled right.")
	return texts
}

func runWarnings(r *rule.Rule, trials []trial) (texts []string) {
	if len(trials) > 0 && !slices.ContainsFunc(trials, func(t trial) bool { return r.Holds(t.Run.Attributes) }) {
		texts = append(texts, "when holds in none of these runs.")
	}
	if r.ReadsText() && slices.ContainsFunc(trials, func(t trial) bool { return t.Run.TextExpired }) {
		texts = append(texts, "Some of these runs have lost their output and reply to retention. A new or changed regexp cannot be tried on those.")
	}
	return texts
}
