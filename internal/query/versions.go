package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/safe"
	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// Versions returns every version of f's skill, whenever it ran. f picks the runs that are counted.
func (s *Service) Versions(ctx context.Context, f api.Filter) (api.VersionHistory, error) {
	var h api.VersionHistory
	var rates []api.VersionRates
	group, ctx := safe.WithContext(ctx)
	group.Go(func() (err error) { h, err = s.versionHistory(ctx, f.Skill); return err })
	group.Go(func() (err error) { rates, err = s.RatesByVersion(ctx, f, api.Day); return err })
	if err := group.Wait(); err != nil {
		return api.VersionHistory{}, err
	}
	byLabel := map[string]api.Rates{}
	for _, r := range rates {
		byLabel[r.Version] = r.Rates
	}
	for _, versions := range [][]api.VersionInfo{h.Published, h.Observed} {
		for i, v := range versions {
			versions[i].Rates, versions[i].Runs = byLabel[v.Ref], byLabel[v.Ref].Verdicts()
		}
	}
	return h, nil
}

func (s *Service) versionHistory(ctx context.Context, name string) (h api.VersionHistory, err error) {
	catalog := s.store.Catalog()
	versions := catalog.Skill(name).History.Versions()
	h = api.VersionHistory{Skill: name, Published: []api.VersionInfo{}}
	refs := clickhouse.Set[string]{""}
	for _, v := range slices.Backward(versions) {
		info := api.VersionInfo{
			Label: v.Label, Ref: v.Label, Origin: v.Origin, PublishedAt: v.PublishedAt, WithdrawnAt: v.WithdrawnAt,
			Project: v.Project, Package: v.Package, Aliases: v.Aliases, Notes: v.Notes,
			FileHash: v.FileHash, CanonicalHash: v.CanonicalHash, HasBody: v.Body != "",
			Registry: v.Registry, RegistryID: v.RegistryID, Body: v.Body,
		}
		current := catalog.Copy(name, v.Project).History.Current(s.store.Now())
		info.Current = current != nil && skill.SameVersion(*current, v)
		if slices.Contains(refs, v.Label) {
			info.Ref += "@" + cmp.Or(v.RegistryID, v.Project)
		}
		h.Published, refs = append(h.Published, info), append(refs, info.Ref)
	}
	h.Observed, err = s.observedVersions(ctx, name, refs)
	if err != nil {
		return api.VersionHistory{}, fmt.Errorf("read the observed versions of %q: %w", name, err)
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
func (s *Service) observedVersions(ctx context.Context, name string, published clickhouse.Set[string]) ([]api.VersionInfo, error) {
	versions := []api.VersionInfo{}
	var hashes []string
	params := clickhouse.Params{"skill": name, "published": published, "limit": api.MaxObserved}
	err := s.db.Each(ctx, observedSQL, params, func(scan clickhouse.Scan) error {
		v := api.VersionInfo{Origin: api.Observed}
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
		versions[i].Body, versions[i].HasBody = bodies[v.CanonicalHash]
	}
	return versions, err
}
