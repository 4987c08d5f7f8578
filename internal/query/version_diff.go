package query

import (
	"context"
	"fmt"
	"slices"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/diff"
	"github.com/skilltriage/skilltriage/internal/core/skill"
)

// DiffVersions compares two versions, each given by its VersionInfo.Ref. Without after it takes the newest, and
// without before the one that came before it.
func (s *Service) DiffVersions(ctx context.Context, name, before, after string) (api.VersionDiff, error) {
	h, err := s.versionHistory(ctx, name)
	if err != nil {
		return api.VersionDiff{}, err
	}
	all := h.All()
	i := slices.IndexFunc(all, func(v api.VersionInfo) bool { return after == "" || v.Ref == after })
	if i < 0 {
		return api.VersionDiff{}, fmt.Errorf("version %q of %q: %w", after, name, ErrNotFound)
	}
	d := api.VersionDiff{History: h, Before: predecessor(all, i), After: all[i]}
	if before != "" {
		i = slices.IndexFunc(all, func(v api.VersionInfo) bool { return v.Ref == before })
		if i < 0 {
			return api.VersionDiff{}, fmt.Errorf("version %q of %q: %w", before, name, ErrNotFound)
		}
		d.Before = &all[i]
	}
	d.Diff = diffOf(&d, s.quotesOf(name))
	return d, nil
}

// predecessor returns the published version before all[i] or, if that is an observed one and none was published by
// then, the observed one before it.
func predecessor(all []api.VersionInfo, i int) *api.VersionInfo {
	earlier := all[i+1:]
	if j := slices.IndexFunc(earlier, func(v api.VersionInfo) bool { return v.Origin != api.Observed }); j >= 0 {
		return &earlier[j]
	}
	if all[i].Origin == api.Observed && len(earlier) > 0 {
		return &earlier[0]
	}
	return nil
}

func diffOf(d *api.VersionDiff, quotes []string) *diff.Diff {
	before := d.Before
	if before == nil {
		before = &api.VersionInfo{HasBody: true}
	}
	if !before.HasBody || !d.After.HasBody {
		return nil
	}
	// A runtime strips the frontmatter, so its absence from an observed text is no change.
	if before.Origin == api.Observed || d.After.Origin == api.Observed {
		return new(diff.Texts(skill.Canonical(before.Body), skill.Canonical(d.After.Body), quotes))
	}
	return new(diff.Texts(before.Body, d.After.Body, quotes))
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
