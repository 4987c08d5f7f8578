package catalog

import (
	"context"
	"maps"

	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

type labelRow struct {
	Skill      string `ch:"skill"`
	RequestKey uint64 `ch:"request_key"`
	Wanted     bool   `ch:"wanted"`
	Seq        uint64 `ch:"seq"`
}

func (row labelRow) addTo(k *triage.Skill) {
	if k.Labels == nil {
		k.Labels = map[uint64]bool{}
	}
	k.Labels[row.RequestKey] = row.Wanted
}

// PutLabels stores the labels that are new or differ from the stored ones. It returns their requests' keys, by skill.
func (s *Skills) PutLabels(ctx context.Context, seq uint64, labels []triage.Label) (map[string][]uint64, error) {
	var rows []labelRow
	requests := map[string][]uint64{}
	edited := map[string]*triage.Skill{}
	for _, label := range labels {
		known := edited[label.Skill]
		if known == nil {
			known = new(s.Catalog().Skill(label.Skill))
		}
		if wanted, ok := known.Labels[label.RequestKey]; ok && wanted == label.Wanted {
			continue
		}
		if edited[label.Skill] == nil {
			// The map is shared with whoever is reading the catalog.
			known.Labels, edited[label.Skill] = maps.Clone(known.Labels), known
		}
		row := labelRow{label.Skill, label.RequestKey, label.Wanted, seq}
		row.addTo(known)
		rows = append(rows, row)
		requests[label.Skill] = append(requests[label.Skill], label.RequestKey)
	}
	if err := clickhouse.Insert(ctx, s.db, "labels", rows); err != nil {
		return nil, err
	}
	for name, known := range edited {
		s.editSkill(name, func(k *triage.Skill) { k.Labels = known.Labels })
	}
	return requests, nil
}
