// Package alert posts each new drop in a skill's rates, and each new or regressed problem, to a webhook, once.
package alert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/store"
)

const (
	lookEvery   = 15 * time.Second
	lookTimeout = 2 * time.Minute
	longestWait = 10 * time.Minute

	// watched is how far before the newest run a drop may lie.
	watched  = api.Range("90d")
	maxDrops = 200
	// week is how far a drop's date may move as runs arrive, and how long a drop that has ended stays news.
	week = 7 * 24 * time.Hour
)

// Finder finds drops. It is a *query.Service.
type Finder interface {
	Resolve(ctx context.Context, f api.Filter) (api.Filter, error)
	Drops(ctx context.Context, f api.Filter, limit int) ([]api.Change, error)
}

// Watcher looks for drops in production runs, with days in UTC.
type Watcher struct {
	Finder  Finder
	Store   *store.Store
	Webhook *Webhook
	// Save records that a drop was posted. It is the SaveAlerts of the ingest.Writer.
	Save func(context.Context, ...store.Alert) error
	// Rejudging returns a test for the skills whose verdicts are being replaced just now. Until that is done, a rate may
	// show a step that is not there.
	Rejudging func() (concerns func(skill string) bool)
	Log       *slog.Logger

	// finding admits one search for drops at a time, and guards the fields below it.
	finding sync.Mutex
	// unposted were found, and are still to be posted.
	unposted []api.Change
	// unrecorded were posted, or need not be, but could not be stored yet.
	unrecorded []store.Alert
}

// Run looks until ctx ends.
func (w *Watcher) Run(ctx context.Context) { repeat(ctx, w.Log, w.Look) }

// repeat looks until ctx ends. After a failure it looks again, less often each time.
func repeat(ctx context.Context, log *slog.Logger, look func(context.Context) error) {
	wait := lookEvery
	for {
		err := look(ctx)
		if err != nil && ctx.Err() == nil {
			log.Warn("an alert could not be sent, and will be tried again", "in", wait, "error", err)
		}
		if err == nil {
			wait = lookEvery
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
		if err != nil {
			wait = min(2*wait, longestWait)
		}
	}
}

// Look posts the drops that have not been posted yet. One that fails does not hold the others back.
func (w *Watcher) Look(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	drops, err := w.findSettled(ctx)
	if err != nil {
		return err
	}
	var failures []error
	for _, drop := range drops {
		if err := w.Webhook.send(ctx, w.Webhook.dropMessage(drop)); err != nil {
			failures = append(failures, fmt.Errorf("post the drop in %s of %q: %w", drop.Metric, drop.Skill, err))
			continue
		}
		w.Log.Info("posted a drop", "skill", drop.Skill, "metric", drop.Metric, "at", drop.At.Format(time.DateOnly))
		if err := w.notePosted(ctx, drop); err != nil {
			return err
		}
	}
	return errors.Join(failures...)
}

// findSettled looks at the skills that are not being judged again, and returns all the drops that wait to be posted.
func (w *Watcher) findSettled(ctx context.Context) ([]api.Change, error) {
	w.finding.Lock()
	defer w.finding.Unlock()
	before := w.Rejudging()
	err := w.find(ctx, "", time.Time{}, func(skill string) bool { return !before(skill) && !w.Rejudging()(skill) })
	return slices.Clone(w.unposted), err
}

// BeforePass finds the drops of skills in the runs from before they changed, for the next Look to post. A drop that shows
// only after the pass is put down to the change, and a skill that keeps changing is never settled enough for Look.
func (w *Watcher) BeforePass(ctx context.Context, skills []string, changedAt store.Seq) {
	ctx, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	w.finding.Lock()
	defer w.finding.Unlock()
	only := ""
	if len(skills) == 1 {
		only = skills[0]
	}
	until, err := w.Store.OldestRunSince(ctx, changedAt)
	if err == nil {
		err = w.find(ctx, only, until, func(skill string) bool { return slices.Contains(skills, skill) })
	}
	if err != nil && ctx.Err() == nil {
		w.Log.Warn("could not look for drops before judging again", "error", err)
	}
}

func (w *Watcher) notePosted(ctx context.Context, drop api.Change) error {
	w.finding.Lock()
	defer w.finding.Unlock()
	w.unposted = slices.DeleteFunc(w.unposted, func(c api.Change) bool { return alertOf(c) == alertOf(drop) })
	w.unrecorded = append(w.unrecorded, alertOf(drop))
	return w.record(ctx)
}

// record stores what was posted, also during a shutdown, so that the next start does not post it again.
func (w *Watcher) record(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), postTimeout)
	defer cancel()
	for ; len(w.unrecorded) > 0; w.unrecorded = w.unrecorded[1:] {
		if err := w.Save(ctx, w.unrecorded[0]); err != nil {
			return fmt.Errorf("record a posted drop: %w", err)
		}
	}
	return nil
}

// find adds to unposted the wanted skills' new drops. It reads one skill or all, up to a time if that is not zero.
func (w *Watcher) find(ctx context.Context, skill string, until time.Time, wanted func(skill string) bool) error {
	if err := w.record(ctx); err != nil {
		return err
	}
	f, err := w.Finder.Resolve(ctx, api.Filter{Range: watched})
	if err != nil || !until.IsZero() && !until.After(f.From) {
		return err
	}
	drops, err := w.Finder.Drops(ctx, f.WithSkill(skill).Within(f.From, cmp.Or(until, f.To)), maxDrops)
	drops = slices.DeleteFunc(drops, func(c api.Change) bool { return !wanted(c.Skill) || c.At.Before(f.From) })
	if err != nil || len(drops) == 0 {
		return err
	}
	posted, err := w.Store.Alerts(ctx)
	if err != nil {
		return fmt.Errorf("read the posted drops: %w", err)
	}
	for _, drop := range w.unposted {
		posted = append(posted, alertOf(drop))
	}
	for _, alert := range posted {
		if i := sameDrop(drops, alert); i >= 0 {
			drops = slices.Delete(drops, i, i+1)
		}
	}
	for _, drop := range drops {
		if !drop.Lasts && f.To.Sub(drop.To) > week {
			continue
		}
		old, err := w.cameWithJudging(ctx, f, drop)
		switch {
		case err != nil:
			return err
		case old:
			w.unrecorded = append(w.unrecorded, alertOf(drop))
		default:
			w.unposted = append(w.unposted, drop)
		}
	}
	return w.record(ctx)
}

// cameWithJudging reports whether a drop shows in the runs that were there when the skill's rules, its labels or the
// way of judging last changed. That change brought it up, and not anything that the agents have done since.
func (w *Watcher) cameWithJudging(ctx context.Context, f api.Filter, drop api.Change) (bool, error) {
	through, err := w.Store.NewestRunUnderOldCriteria(ctx, drop.Skill)
	if err != nil || through.Before(drop.Earliest) {
		return false, err
	}
	then, err := w.Finder.Drops(ctx, f.WithSkill(drop.Skill).Within(f.From, through.Add(time.Millisecond)), maxDrops)
	return sameDrop(then, alertOf(drop)) >= 0, err
}

func alertOf(drop api.Change) store.Alert {
	return store.Alert{Skill: drop.Skill, Metric: string(drop.Metric), At: drop.At, Earliest: drop.Earliest, Latest: drop.Latest}
}

// sameDrop returns the index of the drop that alert was about, or -1. It picks only the nearest, so that a second
// drop soon after the first is still news.
func sameDrop(drops []api.Change, alert store.Alert) int {
	nearest := -1
	distance := func(i int) time.Duration { return drops[i].At.Sub(alert.At).Abs() }
	for i, c := range drops {
		near := !c.Earliest.After(alert.Latest.Add(week)) && !c.Latest.Before(alert.Earliest.Add(-week))
		if near && c.Skill == alert.Skill && string(c.Metric) == alert.Metric && (nearest < 0 || distance(i) < distance(nearest)) {
			nearest = i
		}
	}
	return nearest
}
