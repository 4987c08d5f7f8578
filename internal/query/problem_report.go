package query

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/problem"
	"github.com/skilltriage/skilltriage/internal/core/rule"
	"github.com/skilltriage/skilltriage/internal/core/safe"
	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

const (
	problemExamples = 5
	problemSuspects = 6
)

// ProblemReport returns a problem with its evidence, under what f asks of runs.
func (s *Service) ProblemReport(ctx context.Context, f api.Filter, key problem.Key) (api.ProblemReport, error) {
	r := api.ProblemReport{Suspects: []api.TraitShare{}, Examples: []api.ProblemExample{}}
	failures := f.AnyOutcome().WithProblem(key)
	group, ctx := safe.WithContext(s.ForPage(ctx))
	group.Go(func() (err error) {
		r.Problem, err = s.Problem(ctx, f, key)
		r.Points = append([]api.TrendPoint{}, r.Trend...)
		return err
	})
	group.Go(func() error {
		timeline, err := s.emptyTimeline(ctx, failures)
		r.Step = cmp.Or(timeline.Step, api.Day)
		return err
	})
	group.Go(func() error {
		kinds, err := s.verdictKinds(ctx, failures.Between(time.Time{}, time.Time{}))
		for _, k := range kinds {
			if r.FirstEver.IsZero() || k.first.Before(r.FirstEver) {
				r.FirstEver = k.first
			}
		}
		return err
	})
	group.Go(func() error {
		contrast, err := s.contrast(ctx, failures, f.WithoutProblem(key))
		for _, t := range contrast.Traits {
			if t.SetsApart && len(r.Suspects) < problemSuspects {
				r.Suspects = append(r.Suspects, t)
			}
		}
		return err
	})
	group.Go(func() error { return s.addExamples(ctx, &r, failures, key) })
	err := group.Wait()
	return r, err
}

// addExamples takes the quote and the advice from the latest example, since they depend on what the run showed.
func (s *Service) addExamples(ctx context.Context, r *api.ProblemReport, failures api.Filter, key problem.Key) error {
	r.Advice = cmp.Or(key.Cause.Fix(), key.Bucket.Fix())
	keys, err := s.runKeys(ctx, failures, nil, problemExamples)
	if err != nil {
		return err
	}
	var ids []string
	for _, k := range keys {
		ids = append(ids, k.ID)
	}
	runs, err := s.JudgedRuns(ctx, ids)
	for _, judged := range runs {
		// The stored verdict may be waiting to be judged again.
		v := judged.Verdict(key.Skill)
		if v == nil || v.Bucket != key.Bucket || v.Cause != key.Cause {
			continue
		}
		if len(r.Examples) == 0 {
			r.Quote, r.Advice = quoteAtFault(v), v.Fix()
		}
		r.Examples = append(r.Examples, api.ProblemExample{RunID: judged.Run.ID, Time: judged.Run.Time, Finding: v.Finding(), Request: oneLine(judged.Run.Request)})
	}
	return err
}

// quoteAtFault returns the words of a skill that a failure turns on, or nothing if they are not known.
func quoteAtFault(v *triage.Verdict) string {
	o := v.Outcome()
	switch {
	case v.Bucket != triage.NeverLoaded && o != nil && len(o.Of.Quotes) > 0:
		return wholeLines(cmp.Or(v.Current, v.Had), o.Of)
	case v.Bucket != triage.NeverLoaded:
		return ""
	case v.Candidate != nil && v.Candidate.Description != "":
		return v.Candidate.Description
	case v.Current != nil:
		return skill.ReadFrontmatter(v.Current.Body).Description
	}
	return v.NeedQuote
}

// wholeLines returns the lines of a version that a rule quotes, since a quote may be only a few of their words.
func wholeLines(v *skill.Version, r *rule.Rule) string {
	if v == nil || r.Derived {
		return r.Quotes[0]
	}
	found, lines := skill.FindQuotes(v.Body, r.Quotes), strings.Split(v.Body, "\n")
	if len(found) == 0 {
		return r.Quotes[0]
	}
	text := strings.Join(lines[found[0].First-1:min(found[0].Last, len(lines))], " ")
	return strings.TrimPrefix(strings.Join(strings.Fields(text), " "), "- ")
}
