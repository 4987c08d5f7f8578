package web

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/api/postmortem"
	"github.com/skilltriage/skilltriage/internal/core/problem"
	"github.com/skilltriage/skilltriage/internal/views"
)

// resolveView reads a page's address and gives it the filter that the page itself would use, with a fixed range.
// A run's page has no range, so it stands for its skill in the period around the run.
func (s *Server) resolveView(ctx context.Context, address string) (postmortem.View, error) {
	v, err := postmortem.ParseView(address)
	if err != nil {
		return v, err
	}
	if v.Kind == postmortem.Run {
		err = s.surroundRun(ctx, &v)
	} else {
		v.Filter, err = s.query.Resolve(ctx, v.Filter.OrDefaultRange())
	}
	if err == nil && v.Kind == postmortem.Problem {
		var key problem.Key
		key, err = s.query.ProblemKey(ctx, v.ProblemID)
		v.Filter = v.Filter.AnyOutcome().WithSkill(key.Skill).WithProblem(key)
	}
	v.Filter = v.Filter.Absolute()
	return v, err
}

func (s *Server) surroundRun(ctx context.Context, v *postmortem.View) error {
	r, err := s.query.Run(ctx, v.RunID)
	if err != nil {
		return err
	}
	f, err := s.query.Around(ctx, r)
	if lead := r.Lead(v.Filter.Skill); lead != nil {
		f.Skill = lead.Skill
	}
	f.Zone, v.Filter = v.Filter.Zone, f
	return err
}

// judgingPatience is how long saving a postmortem waits for past runs to be judged again.
const judgingPatience = 20 * time.Second

// freezeAndSave takes figures and verdicts that agree. Stored figures lag while runs are judged again, and a chosen run's
// verdict does not, so it waits for that to end, and starts over if a skill changes meanwhile.
func (s *Server) freezeAndSave(ctx context.Context, p postmortem.Postmortem, v postmortem.View, ids []string) error {
	isJudging := func() bool {
		progress := s.writer.Progress()
		return progress.Left() > 0 && (v.Filter.Skill == "" || progress.Concerns(v.Filter.Skill))
	}
	for deadline := time.Now().Add(judgingPatience); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		catalog, frozen := s.query.Catalog(), p
		if isJudging() {
			continue
		}
		if err := cmp.Or(s.freezeRuns(ctx, ids, &frozen.Snapshot), s.freezeFigures(ctx, v, &frozen.Snapshot)); err != nil {
			return err
		}
		if isJudging() || s.query.Catalog() != catalog {
			continue
		}
		stored, err := frozen.Encode()
		if err != nil {
			return err
		}
		return s.writer.SavePostmortem(ctx, stored)
	}
	return fiber.NewError(http.StatusConflict, "past runs are still being judged again, so the figures are not final; save again in a moment")
}

func (s *Server) freezeRuns(ctx context.Context, ids []string, to *postmortem.Snapshot) error {
	if len(ids) > postmortem.MaxRuns {
		return badRequest("a postmortem may have up to %d runs", postmortem.MaxRuns)
	}
	runs, err := s.query.JudgedRuns(ctx, ids)
	if err != nil {
		return err
	}
	for _, id := range ids {
		i := slices.IndexFunc(runs, func(r api.JudgedRun) bool { return r.Run.ID == id })
		if i < 0 {
			return badRequest("there is no run %.256q", id)
		}
		to.Runs = append(to.Runs, postmortem.FreezeRun(runs[i]))
	}
	return nil
}

// freezeFigures fills in the figures that every postmortem has, and those that the view adds. A page may do without a
// panel, but a record may not, so any failure is the whole one's.
func (s *Server) freezeFigures(ctx context.Context, v postmortem.View, to *postmortem.Snapshot) error {
	step, err := api.ParseStep(v.Own.Get("step"))
	if err != nil {
		return err
	}
	f, all := v.Filter, v.Filter.AnyOutcome()
	reads := s.reads(ctx)
	need(reads, &to.Changes, with(s.query.Changes, changesOnPage), all)
	need(reads, &to.Distribution, s.query.Distribution, f)
	need(reads, &to.Failures, s.query.BucketsOverTime, f.Failing())
	need(reads, &to.Rates, with(s.query.Rates, step.Drawable(all)), all)
	need(reads, &to.Misses, s.query.Misses, all)
	if f.Skill == "" {
		need(reads, &to.Skills, s.query.Usage, f)
		need(reads, &to.SkillRates, s.query.RatesBySkill, all)
	} else {
		need(reads, &to.VersionsInUse, s.query.VersionsOverTime, f)
		need(reads, &to.VersionRates, with(s.query.RatesByVersion, api.Hour), all)
	}
	for _, version := range s.query.Releases(f.Skill) {
		to.Releases = append(to.Releases, postmortem.Release{Label: version.Label, At: version.PublishedAt})
	}
	return cmp.Or(s.freezeOwnFigures(ctx, v, to), reads.Wait())
}

func (s *Server) freezeOwnFigures(ctx context.Context, v postmortem.View, to *postmortem.Snapshot) error {
	switch v.Kind {
	case postmortem.Compare:
		var c views.Comparisons
		reads := s.reads(ctx)
		s.readComparisons(reads, &c, v.Filter, v.Own)
		err := reads.Wait()
		to.Contrast, to.TwoVersions, to.TwoPeriods = &c.Contrast, c.Versions.Comparison, &c.Periods
		return err
	case postmortem.Versions:
		holdouts, err := s.query.Holdouts(ctx, v.Filter.AnyOutcome().WithVersion(""), cmp.Or(v.Own.Get("by"), workerAttribute))
		to.Holdouts = &holdouts
		return err
	case postmortem.Run:
		r, err := s.query.Run(ctx, v.RunID)
		to.Edit = postmortem.EditMissed(r.Lead(v.Filter.Skill))
		return err
	case postmortem.Diff:
		d, err := s.query.DiffVersions(ctx, v.Filter.Skill, v.Own.Get("a"), v.Own.Get("b"))
		to.Edit = postmortem.EditOf(d)
		return err
	}
	return s.freezeTables(ctx, v, to)
}

func (s *Server) freezeTables(ctx context.Context, v postmortem.View, to *postmortem.Snapshot) error {
	switch f := v.Filter; v.Kind {
	case postmortem.Audit:
		audit, err := s.query.Audit(ctx, f)
		to.Tables = views.AuditTables(audit)
		return err
	case postmortem.Rules:
		tallies, err := s.query.RuleTallies(ctx, f)
		to.Tables = views.RuleTables(tallies)
		return err
	case postmortem.Text:
		text, textErr := s.query.SkillText(ctx, f)
		coverage, err := s.query.Coverage(ctx, f.AnyOutcome())
		to.Tables = views.TextTables(text, coverage)
		return cmp.Or(textErr, err)
	case postmortem.Overview, postmortem.Skill, postmortem.Problems:
		problems, err := s.query.Problems(ctx, f)
		to.Tables = views.ProblemListTables(f, problems)
		return err
	case postmortem.Problem:
		key, _ := problem.KeyOf(f.Skill, f.Bucket, f.Cause, f.Rule, f.Rival)
		report, reportErr := s.query.ProblemReport(ctx, f, key)
		contrast, err := s.query.Contrast(ctx, f)
		to.Tables, to.Contrast = views.ProblemTables(f, report), &contrast
		return cmp.Or(reportErr, err)
	}
	return nil
}
