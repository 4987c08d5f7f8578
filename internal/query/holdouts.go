package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/skill"
)

// maxHoldouts is the most values of an attribute that Holdouts returns.
const maxHoldouts = 50

// lastLoads is the loads of one version by the runs with one value of the attribute.
type lastLoads struct {
	Value   string    `ch:"value"`
	Version string    `ch:"version"`
	Stale   bool      `ch:"stale"`
	Runs    int64     `ch:"runs"`
	Last    time.Time `ch:"last"`
}

// Holdouts splits the loads of f's skill by an attribute.
func (s *Service) Holdouts(ctx context.Context, f api.Filter, attribute string) (api.Holdouts, error) {
	f.Loaded = true
	sc := s.verdictRows(f)
	sc.params["attribute"] = attribute
	var loads []lastLoads
	err := s.db.Select(ctx, &loads, `
		SELECT JSONExtractString(attrs, {attribute:String}) AS value, version, stale, sum(n) AS runs, max(ts) AS last
		FROM verdicts FINAL PREWHERE `+sc.where()+`
		GROUP BY ALL ORDER BY value, last, stale, version`, sc.params)
	if err != nil {
		return api.Holdouts{}, fmt.Errorf("find who runs old versions of %q: %w", f.Skill, err)
	}
	return holdoutsOf(loads, attribute, s.store.Catalog().Skill(f.Skill).History), nil
}

// holdoutsOf takes the loads by value, and those of a value by time.
func holdoutsOf(loads []lastLoads, attribute string, history skill.History) api.Holdouts {
	h := api.Holdouts{Attribute: attribute, Rows: []api.Holdout{}}
	// These say what the later loads with the same value were.
	var stale, current, unclear bool
	for i, l := range slices.Backward(loads) {
		if i == len(loads)-1 || loads[i+1].Value != l.Value {
			h.Values, stale, current, unclear = h.Values+1, false, false, false
		}
		published := slices.ContainsFunc(history.Versions(), func(v skill.Version) bool { return v.Label == l.Version })
		if l.Stale && !stale {
			h.Rows = append(h.Rows, api.Holdout{
				Value: l.Value, Version: l.Version, Runs: l.Runs, Since: superseded(history, l.Version, l.Last), Last: l.Last,
				Behind: !current, Unclear: !current && unclear,
			})
			h.Behind += int(oneIf(!current))
		}
		stale, current, unclear = stale || l.Stale, current || !l.Stale && published, unclear || !l.Stale && !published
	}
	slices.SortFunc(h.Rows, func(a, b api.Holdout) int {
		if a.Behind != b.Behind {
			if a.Behind {
				return -1
			}
			return 1
		}
		return cmp.Or(cmp.Compare(b.Overdue(), a.Overdue()), cmp.Compare(a.Value, b.Value))
	})
	h.Stale, h.Rows = len(h.Rows), h.Rows[:min(len(h.Rows), maxHoldouts)]
	return h
}

// superseded returns since when, at t, the version with the label had been stale without a break.
func superseded(history skill.History, label string, t time.Time) time.Time {
	old := history.Find(t, func(v *skill.Version) bool { return v.Label == label })
	var events []time.Time
	for _, v := range history.Versions() {
		events = append(events, v.PublishedAt, v.WithdrawnAt)
	}
	slices.SortFunc(events, time.Time.Compare)
	since := t
	for _, at := range slices.Backward(events) {
		if at.After(t) {
			continue
		}
		if old == nil || !old.Stale(history.Current(at), at) {
			break
		}
		since = at
	}
	return since
}
