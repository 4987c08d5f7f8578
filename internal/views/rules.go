package views

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/backtest"
	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/coverage"
	"github.com/skilltriage/skilltriage/internal/core/format"
	"github.com/skilltriage/skilltriage/internal/core/rule"
)

// BacktestFragment names the parts of the rules page that follow the editor's text.
const BacktestFragment = "backtest"

const (
	// maxDraftURL keeps an address with a draft in it under the 8 KB that proxies allow by default.
	maxDraftURL = 6000

	firstRule = `rules:
  - id: test-before-push
    quote: run the tests   # the skill's words
    require: {command: make test}
    before: {command: git push}`
)

// RulesEditor is the state of a skill's rules page.
type RulesEditor struct {
	Filter  api.Filter
	Choices api.Choices
	// Project is the one of the Projects with a copy of the skill whose rules are shown, or empty if there is none.
	Project  string
	Projects []string
	// Sets are the saved rule sets, the one in use first.
	Sets []api.RuleSet
	// Base names the set that was in use when editing began.
	Base string

	// Draft is the editor's text, which has either Rules or Mistakes.
	Draft    string
	Rules    *rule.Set
	Mistakes rule.Mistakes
	Backtest Fetched[api.Backtest]
	Text     Fetched[coverage.Text]

	// Saved, Refused and Overtaken say how saving just went: well, stopped by mistakes, or stopped by another's change.
	Saved, Refused, Overtaken bool
	// Progress is nil unless the skill's runs are being judged again.
	Progress *Rejudging
	// Partial is set when only the BacktestFragment is sent.
	Partial bool
}

// Rejudging is how many runs have been judged again. Total is 0 while they are being found.
type Rejudging struct{ Done, Total int }

// InUse returns the rule set in use, which is empty if none was ever saved.
func (e *RulesEditor) InUse() api.RuleSet {
	if len(e.Sets) == 0 {
		return api.RuleSet{ID: "0"}
	}
	return e.Sets[0]
}

// SetDraft puts text in the editor.
func (e *RulesEditor) SetDraft(text string) {
	rules, err := rule.Parse([]byte(text))
	e.Draft, e.Rules = text, rules
	e.Mistakes, _ = errors.AsType[rule.Mistakes](err)
}

// Edited reports whether the draft differs from the rules in use.
func (e *RulesEditor) Edited() bool { return e.Draft != e.InUse().Source }

// URL returns the page's address, and whether the draft fits in it.
func (e *RulesEditor) URL() (href string, fits bool) {
	plain := api.RulesURL(e.Filter.Skill, e.Filter)
	if !e.Edited() {
		return plain, true
	}
	q := e.Filter.Values()
	// The filter bar drops an empty parameter, and an emptied editor must stay empty.
	q.Set("draft", cmp.Or(e.Draft, "\n"))
	q.Set("base", e.Base)
	href = api.RulesPage.URL(q, e.Filter.Skill)
	if len(href) > maxDraftURL {
		return plain, false
	}
	return href, true
}

// SavedURL is where saving leads.
func (e *RulesEditor) SavedURL() string { return e.urlWith("saved", "true") }

func (e *RulesEditor) urlWith(name, value string) string {
	q := e.Filter.Values()
	q.Set(name, value)
	return api.RulesPage.URL(q, e.Filter.Skill)
}

func (e *RulesEditor) backtestURL() string {
	return api.BacktestForm.URL(e.Filter.Values(), e.Filter.Skill)
}

func (e *RulesEditor) rows() int { return min(max(strings.Count(e.Draft, "\n")+3, 14), 40) }

// pointAt returns the draft's line with a caret under the mistake.
func (e *RulesEditor) pointAt(m rule.Mistake) string {
	lines := strings.Split(e.Draft, "\n")
	line := []rune(lines[min(m.Line, len(lines))-1])
	column := min(m.Column-1, len(line))
	from := max(0, column-40)
	return string(line[from:min(len(line), column+40)]) + "\n" + strings.Repeat(" ", column-from) + "^"
}

// tested returns the filter for the runs that the backtest judged.
func (e *RulesEditor) tested() api.Filter {
	if b := e.Backtest.Value; b.Cut && b.Runs > 0 {
		return e.Filter.Between(b.Oldest, b.Newest.Add(time.Millisecond))
	}
	return e.Filter
}

// testedNote says which runs the backtest judged.
func (e *RulesEditor) testedNote() string {
	b, zone := e.Backtest.Value, e.Filter.Location()
	if b.Report == nil || b.Runs == 0 || e.Mistakes != nil {
		return ""
	}
	note := format.CountOf(b.Runs, "run")
	if b.Cut {
		note = "the latest " + note + " only"
	}
	first, last := format.Date(b.Oldest, zone), format.Date(b.Newest, zone)
	if first != last {
		first += " – " + last
	}
	return "On " + note + ", " + first
}

func (e *RulesEditor) headline() string {
	b := e.Backtest.Value
	switch changed := b.Changed(); {
	case !e.Edited() && len(e.Rules.All()) == 0:
		return "No rules of its own yet. Type one, or start from a command."
	case !e.Edited():
		return "These are the rules in use. Edit them to see what would change."
	case changed == 0:
		return "No verdict would change."
	default:
		return fmt.Sprintf("%s of %s would change.", format.Count(changed), format.CountOf(b.Runs, "verdict"))
	}
}

func bucketShift(c backtest.BucketCount) (text, class string) {
	switch shift := c.After - c.Before; {
	case shift > 0:
		return "+" + format.Count(shift), ""
	case shift < 0:
		return "−" + format.Count(-shift), ""
	}
	return "–", "muted"
}

func talliesNote(rules []api.RuleTally) string {
	if len(rules) == 0 {
		return ""
	}
	return "How each ended, also in runs where the skill did not load"
}

func ruleResultURL(f api.Filter, r *rule.Rule, result cause.Cause) string {
	f.Rule, f.Result = r.ID, result
	return api.RunsURL(f)
}

func sentencePhrases(s rule.Sentence) []phrase {
	list := make([]phrase, len(s))
	for i, p := range s {
		list[i].Phrase = p
	}
	return list
}

func ruleOrigin(set api.RuleSet) string {
	origin := map[string]string{api.RulesFromAPI: "API", api.RulesFromSync: "skilltriage sync", api.RulesFromDashboard: "Dashboard"}[set.Origin]
	if set.Author == "" {
		return origin
	}
	return origin + ", by " + set.Author
}

// ruleIDs lists the rules of a saved set.
func ruleIDs(set api.RuleSet) string {
	rules, _ := rule.Parse([]byte(set.Source))
	var ids []string
	for _, r := range rules.All() {
		ids = append(ids, r.ID)
	}
	return cmp.Or(strings.Join(ids, ", "), "No rules")
}
