// Package syncer keeps our copy of the configured SkillHub registries up to date, in the background.
package syncer

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/hub"
	"github.com/skilltriage/skilltriage/internal/core/safe"
	"github.com/skilltriage/skilltriage/internal/ingest"
	"github.com/skilltriage/skilltriage/internal/skillhub"
	"github.com/skilltriage/skilltriage/internal/store"
)

const (
	// tick is how often the runs are searched for registry fields that are new.
	tick = 500 * time.Millisecond
	// firstRetry doubles with each failure, up to the interval.
	firstRetry = 2 * time.Second
	// rateWindow is how long a registry's rate limit lasts. It sends no Retry-After.
	rateWindow = time.Minute
	// readers is how many skills are read from one registry at a time.
	readers = 4
)

// Syncer reads the skills that runs have named from the registries that the operator configured, and from no others.
type Syncer struct {
	Registries []*skillhub.Client
	// Interval is the time between two readings of a skill.
	Interval time.Duration
	Store    *store.Store
	Writer   *ingest.Writer
	Log      *slog.Logger
}

// job is the standing task of reading one skill. Only Run touches it.
type job struct {
	client  *skillhub.Client
	skill   hub.Coordinate
	due     time.Time
	retry   time.Duration
	running bool
	// histories are those that runs have named the skill in.
	histories []history
	// again asks for another reading after the running one, which may have begun before the version was published.
	again bool
}

type jobKey struct {
	registry string
	skill    hub.Coordinate
}

type outcome struct {
	job *job
	err error
}

// schedule is the state of Run.
type schedule struct {
	*Syncer
	urls []string
	jobs map[jobKey]*job
	// seen holds the registry fields that have had their reading, and is nil until the stored skills have their jobs.
	seen map[string]store.Pin
	// writes is what Writer.Writes was before seen was read.
	writes uint64
	// running counts the readings under way, and paused holds when a rate limit ends, both by registry.
	running map[string]int
	paused  map[string]time.Time
}

// URLs returns the base URLs of the registries.
func (s *Syncer) URLs() []string {
	var urls []string
	for _, client := range s.Registries {
		urls = append(urls, client.URL())
	}
	return urls
}

// Run syncs until ctx ends. A skill is read as soon as a run names a version of it that no run named before,
// and then at every interval.
func (s *Syncer) Run(ctx context.Context) {
	sc := schedule{Syncer: s, urls: s.URLs(), jobs: map[jobKey]*job{}, running: map[string]int{}, paused: map[string]time.Time{}}
	var readings sync.WaitGroup
	defer readings.Wait()
	outcomes := make(chan outcome, readers*len(s.Registries))
	ticker := time.NewTicker(min(tick, s.Interval))
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case o := <-outcomes:
			sc.finish(o, time.Now())
		case <-ticker.C:
			if s.Writer.Restoring() {
				continue
			}
			if err := sc.discover(ctx); err != nil && ctx.Err() == nil {
				s.Log.Warn("look for registry skills in the runs", "error", err)
			}
		}
		for _, j := range sc.start(time.Now()) {
			histories := slices.Clone(j.histories)
			readings.Go(func() {
				outcomes <- outcome{j, safe.Call(func() error { return s.read(ctx, j.client, j.skill, histories) })}
			})
		}
	}
}

func (sc *schedule) discover(ctx context.Context) error {
	writes := sc.Writer.Writes()
	if sc.seen != nil && writes == sc.writes {
		return nil
	}
	if sc.seen == nil {
		cache, err := sc.Store.RegistryCache(ctx)
		if err != nil {
			return err
		}
		for _, l := range cache.Listings {
			sc.request(jobKey{l.Registry, l.Coordinate})
		}
	}
	pins, err := sc.Store.Pins(ctx)
	// Skills that were read for a restore which then fails would keep the next one out.
	if err != nil || sc.Writer.Restoring() {
		return err
	}
	for text, pin := range pins {
		if _, seen := sc.seen[text]; !seen {
			key := jobKey{hub.RegistryOf(pin.Registry, sc.urls), hub.CoordinateOf(pin.Registry)}
			sc.request(key)
			if j := sc.jobs[key]; j != nil && !slices.Contains(j.histories, historyOf(pin)) {
				j.histories = append(j.histories, historyOf(pin))
			}
		}
	}
	sc.seen, sc.writes = pins, writes
	return nil
}

// request makes a skill due at once, unless its registry is not configured or is failing to answer for it.
func (sc *schedule) request(key jobKey) {
	i := slices.Index(sc.urls, key.registry)
	switch j := sc.jobs[key]; {
	case i < 0 || !key.skill.Valid():
	case j == nil:
		sc.jobs[key] = &job{client: sc.Registries[i], skill: key.skill}
	case j.running:
		j.again = true
	case j.retry == 0:
		j.due = time.Time{}
	}
}

// start marks as running the due jobs for which there is room, those that have waited longest first.
func (sc *schedule) start(now time.Time) []*job {
	var due, started []*job
	for _, j := range sc.jobs {
		if !j.running && !j.due.After(now) && !sc.paused[j.client.URL()].After(now) {
			due = append(due, j)
		}
	}
	slices.SortFunc(due, func(a, b *job) int { return a.due.Compare(b.due) })
	for _, j := range due {
		if sc.running[j.client.URL()] < readers {
			sc.running[j.client.URL()]++
			j.running, j.again = true, false
			started = append(started, j)
		}
	}
	return started
}

func (sc *schedule) finish(o outcome, now time.Time) {
	j, registry := o.job, o.job.client.URL()
	j.running = false
	sc.running[registry]--
	if errors.Is(o.err, skillhub.ErrRateLimited) {
		sc.paused[registry] = now.Add(min(rateWindow, sc.Interval))
	}
	if o.err == nil {
		j.due, j.retry = now.Add(sc.Interval), 0
		if j.again {
			j.due = now
		}
		return
	}
	if j.retry == 0 && !errors.Is(o.err, context.Canceled) {
		sc.Log.Warn("read a skill from its registry", "registry", registry, "skill", j.skill, "error", o.err)
	}
	j.retry = min(max(2*j.retry, firstRetry), sc.Interval)
	j.due = now.Add(j.retry)
}
