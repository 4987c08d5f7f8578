package views

import (
	"cmp"
	"strings"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/api/postmortem"
	"github.com/skilltriage/skilltriage/internal/core/coverage"
	"github.com/skilltriage/skilltriage/internal/core/derive"
	"github.com/skilltriage/skilltriage/internal/core/format"
)

// These put a page's own figures into words for a postmortem, which then reads the same whatever becomes of the page.

// AuditTables freezes the audit page.
func AuditTables(a api.Audit) []postmortem.Table {
	runs := postmortem.Table{Title: "Runs with registry fields", Head: []string{"Runs", "Differing from the registry"}}
	runs.Add(format.Count(a.Runs), format.Count(a.Mismatches))
	versions := postmortem.Table{Title: "Registry versions", Head: []string{"Version", "Runs", "Differing", "Version id", "Compliance digest", "Declared controls"}}
	for _, v := range busiest(a.Versions) {
		var keys []string
		for _, c := range v.Record.Controls() {
			keys = append(keys, c.Key())
		}
		versions.Add(v.Skill()+" "+v.Record.Label, format.Count(v.Runs), format.Count(v.Mismatches), v.Record.IDText(), v.Record.ComplianceDigest(), strings.Join(keys, ", "))
	}
	unlisted := postmortem.Table{Title: "Not found in a registry", Head: []string{"As recorded", "Runs", "Version id", "Why"}}
	for _, v := range a.Unlisted[:min(auditRows, len(a.Unlisted))] {
		unlisted.Add(v.Skill+" "+v.Label, format.Count(v.Runs), v.VersionID, v.Reason)
	}
	controls := postmortem.Table{Title: "Declared controls", Head: []string{"Control", "Declared by", "Runs"}}
	for _, c := range a.Controls[:min(auditRows, len(a.Controls))] {
		controls.Add(c.Key+" "+c.Title, strings.Join(c.Skills, ", "), format.Count(c.Runs))
	}
	return []postmortem.Table{runs, versions, unlisted, controls}
}

// RuleTables freezes the rules in use, with how each ended.
func RuleTables(tallies []api.RuleTally) []postmortem.Table {
	t := postmortem.Table{Title: "Rule by rule", Head: []string{"Rule", "What it asks", "How it ended"}}
	for _, tally := range tallies {
		var results []string
		for _, count := range tally.Results {
			results = append(results, format.Count(count.Runs)+" "+count.Result.Title())
		}
		t.Add(tally.Rule.ID, tally.Rule.Describe().String(), cmp.Or(strings.Join(results, ", "), "No runs"))
	}
	return []postmortem.Table{t}
}

// TextTables freezes what became of each line of a skill's text.
func TextTables(text coverage.Text, c api.Coverage) []postmortem.Table {
	t := postmortem.Table{Title: "The text, over " + format.CountOf(len(c.Uses), "use"), Head: []string{"Place", "Standing", "What it asks", "What became of it"}}
	for _, item := range text.Items {
		if item.Grade == derive.ForAReader {
			continue
		}
		var figures []string
		for _, figure := range append(outcomeFigures(item, c.Line(item.ID)), usageFiguresOf(item, c.Line(item.ID))...) {
			figures = append(figures, figure.text)
		}
		t.Add(placeOf(item), gradeOf(item), describeItem(item).String(), strings.Join(figures, ", "))
	}
	return []postmortem.Table{t}
}

// ProblemTables freezes a problem's page, but for its suspects.
func ProblemTables(f api.Filter, r api.ProblemReport) []postmortem.Table {
	facts := postmortem.Table{Title: "The problem", Head: []string{r.Title}}
	for _, fact := range problemFacts(f, r) {
		facts.Add(fact)
	}
	if r.Quote != "" {
		facts.Add(quoteTitle(r.Problem) + ": “" + r.Quote + "”")
	}
	facts.Add("What to change: " + r.Advice)
	rate := postmortem.Table{Title: "How often it failed", Head: []string{"Period", "Of the runs " + exposureNoun(r.Problem)}}
	for _, p := range r.Points {
		if p.Failures.N > 0 {
			rate.Add(format.Period(p.From, p.To, f.Location()), rateText(p.Failures))
		}
	}
	return []postmortem.Table{facts, rate}
}

// ProblemListTables freezes a list of problems.
func ProblemListTables(f api.Filter, problems []api.Problem) []postmortem.Table {
	t := postmortem.Table{Title: "Problems", Head: []string{"Problem", "Runs", "State", "Owner"}}
	for _, p := range problems[:min(len(problems), problemsListed)] {
		state := string(p.State)
		if p.Fix != nil {
			state += "; the fix " + resolvedAs(p, f.Location()) + ": " + fixFigures(p.Fix)
		}
		t.Add(p.Title, format.Count(p.Runs)+" of "+format.Count(p.Of), state, p.Owner)
	}
	return []postmortem.Table{t}
}
