package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/coverage"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// SkillText returns the text of f's skill with its instructions: that of f's version if it names one, or else the current one,
// or else the latest that a run loaded. It has no lines if none is known.
func (s *Service) SkillText(ctx context.Context, f api.Filter) (coverage.Text, error) {
	own := s.Copy(f)
	if v := own.History.Current(s.Now()); v != nil && v.Body != "" && cmp.Or(f.Version, v.Label) == v.Label {
		return coverage.NewText(s.Catalog().Library(), v.Label, v.Body, s.store.Description(f.Skill), own.Rules), nil
	}
	history, err := s.versionHistory(ctx, f.Skill)
	if err != nil {
		return coverage.Text{}, err
	}
	versions := slices.DeleteFunc(history.All(), func(v api.VersionInfo) bool { return v.Body == "" || v.Project != "" && v.Project != own.Project })
	var shown api.VersionInfo
	for _, fits := range []func(api.VersionInfo) bool{
		func(v api.VersionInfo) bool { return v.Ref == f.Version },
		func(v api.VersionInfo) bool { return v.Current },
		func(api.VersionInfo) bool { return true },
	} {
		if i := slices.IndexFunc(versions, fits); i >= 0 {
			shown = versions[i]
			break
		}
	}
	return coverage.NewText(s.store.Catalog().Library(), shown.Ref, shown.Body, s.store.Description(f.Skill), own.Rules), nil
}

// Coverage judges every line of the text in f's latest runs, also the lines that judge nothing.
// No caller may change the result.
func (s *Service) Coverage(ctx context.Context, f api.Filter) (api.Coverage, error) {
	// A later turn can settle an earlier one's lines, so a write to any day ends the answer. So does text that expires.
	same := struct {
		catalog *triage.Catalog
		cutoff  time.Time
	}{s.Catalog(), s.TextCutoff().Truncate(time.Minute)}
	kept, err := rememberWhile(ctx, s, f.Between(time.Time{}, time.Time{}), fmt.Sprint("coverage from ", f.From, " to ", f.To), same, func() (keptCoverage, error) {
		report, err := s.judgeLines(ctx, f, same.catalog)
		return keptCoverage{report}, err
	})
	return kept.Coverage, err
}

type keptCoverage struct{ api.Coverage }

// size is in counts, of which a run's entry under a line takes the room of about 20.
func (c keptCoverage) size() int64 { return int64(20 * c.Runs * (1 + len(c.Lines))) }

func (s *Service) judgeLines(ctx context.Context, f api.Filter, catalog *triage.Catalog) (api.Coverage, error) {
	runs, cut, err := s.runsToTry(ctx, f, s.Copy(f).Rules, api.BacktestRuns)
	if err != nil {
		return api.Coverage{}, fmt.Errorf("find the runs of %q: %w", f.Skill, err)
	}
	report := api.Coverage{Cut: cut}
	for chunk := range slices.Chunk(runs, api.BacktestRuns) {
		inputs, err := s.inputsOf(ctx, chunk)
		if err != nil {
			return api.Coverage{}, err
		}
		for _, c := range inputs {
			if report.Runs == api.BacktestRuns {
				report.Cut = true
				return report, nil
			}
			if v := api.LinesOf(c, catalog, f.Skill); v != nil {
				report.Add(c, v)
			}
		}
	}
	return report, nil
}
