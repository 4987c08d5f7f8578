package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/skill"
)

// maxHoldouts is the most values of an attribute that Holdouts returns.
const maxHoldouts = 50

// Holdouts are the values of an attribute, such as the workers, that loaded a stale version of a skill.
type Holdouts struct {
	Attribute string `json:"attribute"`
	// Values counts the attribute's values, Stale those that loaded a stale version, and Behind those that still do.
	Values int `json:"values"`
	Stale  int `json:"stale"`
	Behind int `json:"behind"`
	// Rows begins with those that are still behind, the longest first.
	Rows []Holdout `json:"rows"`
}

// Holdout is the last stale version that the runs with one value loaded.
type Holdout struct {
	// Value is empty for the runs that lack the attribute.
	Value   string `json:"value"`
	Version string `json:"version"`
	Runs    int64  `json:"runs"`
	// Since is when the version stopped being current, and Last when it was last loaded.
	Since time.Time `json:"since"`
	Last  time.Time `json:"last"`
	// Behind says that no later run with the value loaded anything better.
	Behind bool `json:"behind"`
}

// Overdue is how long after it was superseded the version still ran.
func (h Holdout) Overdue() time.Duration { return h.Last.Sub(h.Since) }

// lastLoads is the loads of one version by the runs with one value of the attribute.
type lastLoads struct {
	Value   string    `ch:"value"`
	Version string    `ch:"version"`
	Stale   bool      `ch:"stale"`
	Runs    int64     `ch:"runs"`
	Last    time.Time `ch:"last"`
}

// Holdouts splits the loads of f's skill by an attribute.
func (s *Service) Holdouts(ctx context.Context, f Filter, attribute string) (Holdouts, error) {
	f.Loaded = true
	sc := s.verdictRows(f)
	sc.params["attribute"] = attribute
	var loads []lastLoads
	err := s.db.Select(ctx, &loads, `
		SELECT JSONExtractString(attrs, {attribute:String}) AS value, version, stale, sum(n) AS runs, max(ts) AS last
		FROM verdicts FINAL PREWHERE `+sc.where()+`
		GROUP BY ALL ORDER BY value, last, stale, version`, sc.params)
	if err != nil {
		return Holdouts{}, fmt.Errorf("find who runs old versions of %q: %w", f.Skill, err)
	}
	return holdoutsOf(loads, attribute, s.store.Catalog().Skill(f.Skill).History), nil
}

// holdoutsOf takes the loads by value, and those of a value by time.
func holdoutsOf(loads []lastLoads, attribute string, history skill.History) Holdouts {
	h := Holdouts{Attribute: attribute, Rows: []Holdout{}}
	found := false
	for i, l := range slices.Backward(loads) {
		latest := i == len(loads)-1 || loads[i+1].Value != l.Value
		if latest {
			h.Values, found = h.Values+1, false
		}
		if !l.Stale || found {
			continue
		}
		found = true
		h.Rows = append(h.Rows, Holdout{l.Value, l.Version, l.Runs, superseded(history, l.Version, l.Last), l.Last, latest})
		if latest {
			h.Behind++
		}
	}
	slices.SortFunc(h.Rows, func(a, b Holdout) int {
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
