package query

import (
	"context"
	"fmt"
	"slices"

	"github.com/skilltriage/skilltriage/internal/core/diff"
	"github.com/skilltriage/skilltriage/internal/core/skill"
)

// VersionDiff is how one version of a skill became another.
type VersionDiff struct {
	History VersionHistory
	// Before is nil when After is the skill's first version.
	Before *VersionInfo
	After  VersionInfo
	// Diff is nil if either text is unknown. The lines that the skill's rules quote are marked.
	Diff *diff.Diff
}

// DiffVersions compares two versions, each given by its VersionInfo.Ref. Without after it takes the newest, and
// without before the one that came before it.
func (s *Service) DiffVersions(ctx context.Context, name, before, after string) (VersionDiff, error) {
	h, err := s.versionHistory(ctx, name)
	if err != nil {
		return VersionDiff{}, err
	}
	all := h.All()
	i := slices.IndexFunc(all, func(v VersionInfo) bool { return after == "" || v.Ref == after })
	if i < 0 {
		return VersionDiff{}, fmt.Errorf("version %q of %q: %w", after, name, ErrNotFound)
	}
	d := VersionDiff{History: h, Before: predecessor(all, i), After: all[i]}
	if before != "" {
		if i = slices.IndexFunc(all, func(v VersionInfo) bool { return v.Ref == before }); i < 0 {
			return VersionDiff{}, fmt.Errorf("version %q of %q: %w", before, name, ErrNotFound)
		}
		d.Before = &all[i]
	}
	d.Diff = d.compare(s.quotesOf(name))
	return d, nil
}

// predecessor returns the published version before all[i] or, if that is an observed one and none was published by
// then, the observed one before it.
func predecessor(all []VersionInfo, i int) *VersionInfo {
	earlier := all[i+1:]
	if j := slices.IndexFunc(earlier, func(v VersionInfo) bool { return v.Origin != Observed }); j >= 0 {
		return &earlier[j]
	}
	if all[i].Origin == Observed && len(earlier) > 0 {
		return &earlier[0]
	}
	return nil
}

func (d *VersionDiff) compare(quotes []string) *diff.Diff {
	before := d.Before
	if before == nil {
		before = &VersionInfo{HasBody: true}
	}
	if !before.HasBody || !d.After.HasBody {
		return nil
	}
	// A runtime strips the frontmatter, so its absence from an observed text is no change.
	if before.Origin == Observed || d.After.Origin == Observed {
		return new(diff.Texts(skill.Canonical(before.body), skill.Canonical(d.After.body), quotes))
	}
	return new(diff.Texts(before.body, d.After.body, quotes))
}

func (s *Service) quotesOf(name string) []string {
	var quotes []string
	for _, rules := range s.store.Catalog().Skill(name).RuleSets() {
		for _, r := range rules.Rules {
			quotes = append(quotes, r.Quotes...)
		}
	}
	return quotes
}
