package alert

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/problem"
	"github.com/skilltriage/skilltriage/internal/store"
)

// ProblemFinder finds problems. It is a *query.Service.
type ProblemFinder interface {
	Resolve(ctx context.Context, f api.Filter) (api.Filter, error)
	Problems(ctx context.Context, f api.Filter) ([]api.Problem, error)
	Problem(ctx context.Context, f api.Filter, key problem.Key) (api.Problem, error)
	RegressedBy(ctx context.Context, key problem.Key, until time.Time) (bool, error)
	TestFix(ctx context.Context, key problem.Key) (update func(*problem.Record), err error)
}

// Writer stores what a ProblemWatcher finds. It is an *ingest.Writer.
type Writer interface {
	EditProblem(ctx context.Context, key problem.Key, edit func(*problem.Record) error) error
	SaveAlerts(ctx context.Context, alerts ...store.Alert) error
}

// ProblemWatcher stores each regression, so that later runs do not take it back, and posts new and regressed problems once.
type ProblemWatcher struct {
	Finder ProblemFinder
	Store  *store.Store
	Writer Writer
	// Webhook may be nil.
	Webhook *Webhook
	// Rejudging is as for a Watcher.
	Rejudging func() (concerns func(skill string) bool)
	Log       *slog.Logger

	// unrecorded were posted, or need not be, but could not be stored yet.
	unrecorded []store.Alert
}

// Run looks until ctx ends.
func (w *ProblemWatcher) Run(ctx context.Context) { repeat(ctx, w.Log, w.Look) }

// Look posts all that is news as one message, so that a first import does not flood a channel.
func (w *ProblemWatcher) Look(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	if err := w.record(ctx); err != nil {
		return err
	}
	before := w.Rejudging()
	settled := func(skill string) bool { return !before(skill) && !w.Rejudging()(skill) }
	if err := w.storeRegressions(ctx, settled); err != nil || w.Webhook == nil {
		return err
	}
	news, err := w.findNews(ctx, settled)
	if err == nil && len(news) > 0 {
		err = w.Webhook.send(ctx, w.Webhook.problemsMessage(news))
	}
	if err != nil {
		return fmt.Errorf("post new and regressed problems: %w", err)
	}
	for _, p := range news {
		w.Log.Info("posted a problem", "problem", p.Title, "state", p.State)
		w.unrecorded = append(w.unrecorded, alertOfProblem(p))
	}
	return w.record(ctx)
}

func (w *ProblemWatcher) storeRegressions(ctx context.Context, settled func(skill string) bool) error {
	for _, seen := range w.Store.Problems() {
		if seen.Resolution == nil || !settled(seen.Skill) {
			continue
		}
		update, err := w.Finder.TestFix(ctx, seen.Key)
		if update != nil && settled(seen.Skill) {
			err = w.Writer.EditProblem(ctx, seen.Key, func(r *problem.Record) error {
				update(r)
				return nil
			})
		}
		if err != nil {
			return fmt.Errorf("test the fix of %s: %w", seen.Title(), err)
		}
	}
	return nil
}

// findNews returns the problems of production runs that are new or regressed, and have not been posted as that.
func (w *ProblemWatcher) findNews(ctx context.Context, settled func(skill string) bool) (news []api.Problem, err error) {
	f, err := w.Finder.Resolve(ctx, api.Filter{Range: watched})
	if err != nil {
		return nil, err
	}
	problems, err := w.Finder.Problems(ctx, f)
	if err != nil || len(problems) == 0 {
		return nil, err
	}
	alerts, err := w.Store.Alerts(ctx)
	if err != nil {
		return nil, err
	}
	posted := map[string]bool{}
	for _, a := range alerts {
		posted[a.Metric] = true
	}
	for _, p := range problems {
		isNew := p.State == problem.Open && f.To.Sub(p.Last) <= week+24*time.Hour
		isBack := p.State == problem.Regressed && !p.Resolution.Regression.At.IsZero()
		if !isNew && !isBack || posted[alertOfProblem(p).Metric] || !settled(p.Skill) {
			continue
		}
		old, err := w.cameWithJudging(ctx, p)
		switch {
		case err != nil:
			return nil, err
		case !settled(p.Skill):
		case old:
			w.unrecorded = append(w.unrecorded, alertOfProblem(p))
		default:
			news = append(news, p)
		}
	}
	return news, nil
}

// cameWithJudging reports whether a problem, or its regression, shows in the runs that were there when the skill's rules,
// its labels or the way of judging last changed. That change brought it up, and not anything that the agents have done since.
func (w *ProblemWatcher) cameWithJudging(ctx context.Context, p api.Problem) (bool, error) {
	through, err := w.Store.NewestRunUnderOldCriteria(ctx, p.Skill)
	if err != nil || through.IsZero() {
		return false, err
	}
	until := through.Add(time.Millisecond)
	if p.State == problem.Regressed {
		return w.Finder.RegressedBy(ctx, p.Key, until)
	}
	then, err := w.Finder.Problem(ctx, api.Filter{To: until}, p.Key)
	return then.Runs > 0, err
}

// record stores what was posted, also during a shutdown, so that the next start does not post it again.
func (w *ProblemWatcher) record(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), postTimeout)
	defer cancel()
	if err := w.Writer.SaveAlerts(ctx, w.unrecorded...); err != nil {
		return fmt.Errorf("record posted problems: %w", err)
	}
	w.unrecorded = nil
	return nil
}

// alertOfProblem names a problem in place of a metric. Each regression is posted once.
func alertOfProblem(p api.Problem) store.Alert {
	never := time.Unix(0, 0)
	a := store.Alert{Skill: p.Skill, Metric: "problem " + p.ID, At: never, Earliest: never, Latest: never}
	if p.State == problem.Regressed {
		a.Metric += fmt.Sprint(" regressed at ", p.Resolution.Regression.At.UnixMilli())
	}
	return a
}
