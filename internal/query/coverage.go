package query

import (
	"context"
	"fmt"
	"slices"

	"github.com/skilltriage/skilltriage/internal/core/coverage"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// Coverage is what became of the lines of a skill's text in a filter's latest runs.
type Coverage struct {
	coverage.Report
	// Cut says that the filter has older runs, which were left out.
	Cut bool
}

// SkillText returns the text of f's skill with its instructions: that of f's version if it names one, or else the current one,
// or else the latest that a run loaded. It has no lines if none is known.
func (s *Service) SkillText(ctx context.Context, f Filter) (coverage.Text, error) {
	history, err := s.versionHistory(ctx, f.Skill)
	if err != nil {
		return coverage.Text{}, err
	}
	own := s.Copy(f)
	versions := slices.DeleteFunc(history.All(), func(v VersionInfo) bool { return v.body == "" || v.Project != "" && v.Project != own.Project })
	var shown VersionInfo
	for _, fits := range []func(VersionInfo) bool{
		func(v VersionInfo) bool { return v.Ref == f.Version },
		func(v VersionInfo) bool { return v.Current },
		func(VersionInfo) bool { return true },
	} {
		if i := slices.IndexFunc(versions, fits); i >= 0 {
			shown = versions[i]
			break
		}
	}
	return coverage.NewText(s.store.Catalog().Library(), shown.Ref, shown.body, s.store.Description(f.Skill), own.Rules), nil
}

// Coverage judges every line of the text in f's latest runs, also the lines that judge nothing.
func (s *Service) Coverage(ctx context.Context, f Filter) (Coverage, error) {
	catalog := s.store.Catalog()
	runs, cut, err := s.runsToTry(ctx, f, s.Copy(f).Rules, BacktestRuns)
	if err != nil {
		return Coverage{}, fmt.Errorf("find the runs of %q: %w", f.Skill, err)
	}
	report := Coverage{Cut: cut}
	for chunk := range slices.Chunk(runs, BacktestRuns) {
		cases, err := s.casesOf(ctx, chunk)
		if err != nil {
			return Coverage{}, err
		}
		for _, c := range cases {
			if report.Runs == BacktestRuns {
				report.Cut = true
				return report, nil
			}
			if v := linesOf(c, catalog, f.Skill); v != nil {
				report.Add(c, v)
			}
		}
	}
	return report, nil
}

func linesOf(c triage.Input, catalog *triage.Catalog, skill string) *triage.Verdict {
	c.Only, c.AllLines = []string{skill}, true
	if verdicts := triage.Judge(c, catalog); len(verdicts) > 0 {
		return &verdicts[0]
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
	if lines := linesOf(r.Input, r.Catalog, v.Skill); lines != nil {
		marked.Report.Add(r.Input, lines)
	}
	return marked
}
