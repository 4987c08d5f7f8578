package syncer

import (
	"cmp"
	"slices"

	"github.com/skilltriage/skilltriage/internal/core/hub"
	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/store"
)

// history names one of the histories that a registry's skill joins. A skill that was installed into a runtime goes by a
// bare name there, which may be another skill's elsewhere, so its versions hold only in the projects that ran it.
type history struct{ skill, project string }

func historyOf(pin store.Pin) history {
	return history{cmp.Or(pin.InstalledAs, hub.CoordinateOf(pin.Registry).Skill()), pin.Project}
}

// unpublished returns the versions that the histories lack, or have without their text or with another time of withdrawal.
// The history under the registry's own name is kept up to date once it exists, even if no run names it any more.
func (s *Syncer) unpublished(l hub.Listing, histories []history, bodies map[int64]string) []skill.Version {
	own := history{skill: l.Skill()}
	if !slices.Contains(histories, own) && len(s.published(l, own)) > 0 {
		histories = append(histories, own)
	}
	// A text is fetched once, so a new history takes it from an older one.
	texts := map[string]skill.Version{}
	for _, h := range histories {
		for id, v := range s.published(l, h) {
			if v.Body != "" {
				texts[id] = skill.Version{Body: v.Body, FileHash: v.FileHash, CanonicalHash: v.CanonicalHash, Sentinel: v.Sentinel}
			}
		}
	}
	var versions []skill.Version
	for _, h := range histories {
		published := s.published(l, h)
		for _, r := range l.Records {
			v := texts[r.IDText()]
			old, known := published[r.IDText()]
			if body := bodies[r.ID]; body != "" {
				v = skill.NewVersion(h.skill, r.Label, r.PublishedAt, body)
			} else if known && old.Body == v.Body && old.WithdrawnAt.UnixMilli() == r.WithdrawnAt.UnixMilli() {
				continue
			}
			v.Skill, v.Project, v.Label, v.PublishedAt, v.WithdrawnAt = h.skill, h.project, r.Label, r.PublishedAt, r.WithdrawnAt
			v.Origin, v.Registry, v.RegistryID = skill.FromRegistry, l.Registry, r.IDText()
			versions = append(versions, v)
		}
	}
	return versions
}

// published returns, by id, the versions that a history has from the listing's registry.
func (s *Syncer) published(l hub.Listing, h history) map[string]skill.Version {
	versions := map[string]skill.Version{}
	for _, v := range s.Store.Catalog().Skill(h.skill).History.Versions() {
		if v.Registry == l.Registry && v.Project == h.project {
			versions[v.RegistryID] = v
		}
	}
	return versions
}
