package api

import (
	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/coverage"
	"github.com/skilltriage/skilltriage/internal/core/rule"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// Coverage is what became of the lines of a skill's text in a filter's latest runs.
type Coverage struct {
	coverage.Report
	// Cut says that the filter has older runs, which were left out.
	Cut bool
}

// LinesOf judges every line of a skill's text in a run. It returns nil if the skill has no verdict there.
func LinesOf(c triage.Input, catalog *triage.Catalog, skill string) *coverage.Entry {
	c.Only, c.AllLines = []string{skill}, true
	if verdicts := triage.Judge(c, catalog); len(verdicts) > 0 {
		return coverage.EntryOf(c, &verdicts[0])
	}
	return nil
}

// MarkedText is the text that an agent had in one run, with what became of each line there.
type MarkedText struct {
	coverage.Text
	Report coverage.Report
}

// MarkedText returns a text that bears on one of r's verdicts, marked for that run.
func (r JudgedRun) MarkedText(v *triage.Verdict, text SkillText) MarkedText {
	listed := ""
	if v.Candidate != nil {
		listed = v.Candidate.Description
	}
	marked := MarkedText{Text: coverage.NewText(r.Catalog.Library(), text.Label, text.Body, listed, v.Rules)}
	if lines := LinesOf(r.Input, r.Catalog, v.Skill); lines != nil {
		marked.Report.Add(lines)
	}
	return marked
}

// RuleTally is a rule in use with how it ended, in the order of cause.OfRules.
type RuleTally struct {
	Rule    *rule.Rule
	Results []ResultCount
}

// ResultCount is the number of verdicts in which a rule ended one way.
type ResultCount struct {
	Result cause.Cause
	Runs   int64
}
