package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/safe"
	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

const (
	// Observed is the origin of a version that is known only from runs.
	Observed skill.Origin = "observed"
	// MaxObserved is the most observed versions that a history holds. Arguments pasted into a body make one per run.
	MaxObserved = 200
)

// VersionHistory is the versions of a skill, each kind newest first.
type VersionHistory struct {
	Skill     string        `json:"skill"`
	Published []VersionInfo `json:"versions"`
	Observed  []VersionInfo `json:"observed"`
}

// VersionInfo is one version, with the runs that a filter picks.
type VersionInfo struct {
	Label string `json:"version"`
	// Ref is the label or, where a later version has that label too, "label@registry id" or "label@project".
	Ref    string       `json:"ref"`
	Origin skill.Origin `json:"origin"`
	// PublishedAt is, for an observed version, the hour in which it first ran.
	PublishedAt   time.Time `json:"published_at"`
	WithdrawnAt   time.Time `json:"withdrawn_at,omitzero"`
	Current       bool      `json:"current"`
	FileHash      string    `json:"file_sha256,omitzero"`
	CanonicalHash string    `json:"body_sha256,omitzero"`
	HasBody       bool      `json:"has_body"`
	Registry      string    `json:"registry,omitzero"`
	RegistryID    string    `json:"registry_id,omitzero"`
	Project       string    `json:"project,omitzero"`
	Package       string    `json:"package_version,omitzero"`
	Aliases       []string  `json:"aliases,omitempty"`
	Notes         []string  `json:"notes,omitempty"`
	// Runs and Rates go by label, so versions that share one have theirs on the latest.
	Runs  int64 `json:"runs"`
	Rates Rates `json:"rates"`

	body string
}

// All returns both kinds of version together, newest first.
func (h VersionHistory) All() []VersionInfo {
	all := slices.Concat(h.Observed, h.Published)
	slices.SortStableFunc(all, func(a, b VersionInfo) int { return b.PublishedAt.Compare(a.PublishedAt) })
	return all
}

// InSeveralProjects reports whether the published versions belong to more than one copy of the skill.
func (h VersionHistory) InSeveralProjects() bool {
	return slices.ContainsFunc(h.Published, func(v VersionInfo) bool { return v.Project != h.Published[0].Project })
}

// Versions returns every version of f's skill, whenever it ran. f picks the runs that are counted.
func (s *Service) Versions(ctx context.Context, f Filter) (VersionHistory, error) {
	var h VersionHistory
	var rates []VersionRates
	group, ctx := safe.WithContext(ctx)
	group.Go(func() (err error) { h, err = s.versionHistory(ctx, f.Skill); return err })
	group.Go(func() (err error) { rates, err = s.RatesByVersion(ctx, f, Day); return err })
	if err := group.Wait(); err != nil {
		return VersionHistory{}, err
	}
	byLabel := map[string]Rates{}
	for _, r := range rates {
		byLabel[r.Version] = r.Rates
	}
	for _, versions := range [][]VersionInfo{h.Published, h.Observed} {
		for i, v := range versions {
			versions[i].Rates, versions[i].Runs = byLabel[v.Ref], byLabel[v.Ref].Verdicts()
		}
	}
	return h, nil
}

func (s *Service) versionHistory(ctx context.Context, name string) (h VersionHistory, err error) {
	catalog := s.store.Catalog()
	versions := catalog.Skill(name).History.Versions()
	h = VersionHistory{Skill: name, Published: []VersionInfo{}}
	refs := clickhouse.Set[string]{""}
	for _, v := range slices.Backward(versions) {
		info := VersionInfo{
			Label: v.Label, Ref: v.Label, Origin: v.Origin, PublishedAt: v.PublishedAt, WithdrawnAt: v.WithdrawnAt,
			Project: v.Project, Package: v.Package, Aliases: v.Aliases, Notes: v.Notes,
			FileHash: v.FileHash, CanonicalHash: v.CanonicalHash, HasBody: v.Body != "",
			Registry: v.Registry, RegistryID: v.RegistryID, body: v.Body,
		}
		current := catalog.Copy(name, v.Project).History.Current(s.store.Now())
		info.Current = current != nil && skill.SameVersion(*current, v)
		if slices.Contains(refs, v.Label) {
			info.Ref += "@" + cmp.Or(v.RegistryID, v.Project)
		}
		h.Published, refs = append(h.Published, info), append(refs, info.Ref)
	}
	if h.Observed, err = s.observedVersions(ctx, name, refs); err != nil {
		return VersionHistory{}, fmt.Errorf("read the observed versions of %q: %w", name, err)
	}
	return h, nil
}

const observedSQL = `
SELECT * FROM (
	SELECT version, min(ts) AS first, argMax(injected_sha, (ts, injected_sha))
	FROM (
		SELECT version, ts, injected_sha, sum(n) AS runs FROM verdict_hours
		WHERE skill = {skill:String} AND loaded AND version NOT IN published
		GROUP BY ALL HAVING runs > 0
	)
	GROUP BY version ORDER BY sum(runs) DESC, first DESC, version LIMIT {limit:UInt32}
) ORDER BY first DESC, version`

// observedVersions returns the most used of the versions that ran under any label but the published ones.
func (s *Service) observedVersions(ctx context.Context, name string, published clickhouse.Set[string]) ([]VersionInfo, error) {
	versions := []VersionInfo{}
	var hashes []string
	params := clickhouse.Params{"skill": name, "published": published, "limit": MaxObserved}
	err := s.db.Each(ctx, observedSQL, params, func(scan clickhouse.Scan) error {
		v := VersionInfo{Origin: Observed}
		err := scan(&v.Label, &v.PublishedAt, &v.CanonicalHash)
		v.Ref = v.Label
		versions, hashes = append(versions, v), append(hashes, v.CanonicalHash)
		return err
	})
	if err != nil {
		return nil, err
	}
	bodies, err := s.store.Bodies(ctx, hashes)
	for i, v := range versions {
		versions[i].body, versions[i].HasBody = bodies[v.CanonicalHash]
	}
	return versions, err
}
