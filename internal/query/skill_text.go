package query

import (
	"cmp"
	"context"
	"slices"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/coverage"
)

// SkillText returns the text of f's skill with its instructions: that of f's version if it names one, or else the current one,
// or else the latest that a run loaded. It has no lines if none is known.
func (s *Service) SkillText(ctx context.Context, f api.Filter) (coverage.Text, error) {
	own := s.Copy(f)
	if v := own.History.Current(s.Now()); v != nil && v.Body != "" && cmp.Or(f.Version, v.Label) == v.Label {
		return coverage.NewText(s.Catalog().Library(), v.Label, v.Body, s.store.Description(f.Skill), own.Rules), nil
	}
	history, err := s.versionHistory(ctx, f.Skill)
	if err != nil {
		return coverage.Text{}, err
	}
	versions := slices.DeleteFunc(history.All(), func(v api.VersionInfo) bool { return v.Body == "" || v.Project != "" && v.Project != own.Project })
	var shown api.VersionInfo
	for _, fits := range []func(api.VersionInfo) bool{
		func(v api.VersionInfo) bool { return v.Ref == f.Version },
		func(v api.VersionInfo) bool { return v.Current },
		func(api.VersionInfo) bool { return true },
	} {
		if i := slices.IndexFunc(versions, fits); i >= 0 {
			shown = versions[i]
			break
		}
	}
	return coverage.NewText(s.store.Catalog().Library(), shown.Ref, shown.Body, s.store.Description(f.Skill), own.Rules), nil
}
