package query

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/hub"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// auditTally counts runs under the terms that find them, so that each count is that of the list behind its link.
type auditTally struct {
	runs     map[api.AuditTerms]int64
	unlisted map[api.UnlistedVersion]int64
}

// Audit returns the versions and controls that meet f's audit terms, with counts of f's runs.
func (s *Service) Audit(ctx context.Context, f api.Filter) (api.Audit, error) {
	cache, checks, err := s.checkPins(ctx, f)
	if err != nil {
		return api.Audit{}, err
	}
	tally := auditTally{map[api.AuditTerms]int64{}, map[api.UnlistedVersion]int64{}}
	if len(checks) > 0 {
		sc := s.runRows(f)
		err = s.db.Each(ctx, `SELECT pins, sum(n) AS runs`+sc.from()+`AND notEmpty(pins) GROUP BY pins HAVING runs > 0`, sc.params,
			func(scan clickhouse.Scan) error {
				var pins []string
				var runs int64
				err := scan(&pins, &runs)
				tally.add(pins, checks, runs)
				return err
			})
	}
	if err != nil {
		return api.Audit{}, fmt.Errorf("count runs by their registry fields: %w", err)
	}
	a := api.Audit{
		At: cache.At, Runs: tally.runs[api.AuditTerms{}], Mismatches: tally.runs[api.AuditTerms{Mismatch: true}],
		Versions: tally.versions(cache, f), Unlisted: tally.unlistedVersions(), Controls: []api.DeclaredControl{},
		Configured: append([]string{}, cache.Configured...), Listings: cache.Listings,
	}
	nameAsInstalled(a.Versions, checks)
	if !f.Audit.Any() {
		a.Controls = tally.controls(a.Versions)
	}
	return a, nil
}

// nameAsInstalled gives each version the name that its skill has in a runtime, if runs use one. Of several, it takes the last in order.
func nameAsInstalled(versions []api.AuditedVersion, checks map[string]hub.Check) {
	type listing struct {
		registry string
		hub.Coordinate
	}
	names := map[listing]string{}
	for _, check := range checks {
		key := listing{check.Registry, hub.CoordinateOf(check.Pin)}
		names[key] = max(names[key], check.Pin.InstalledAs)
	}
	for i := range versions {
		versions[i].InstalledAs = names[listing{versions[i].Registry, versions[i].Coordinate}]
	}
}

// add counts runs that have the same pins, once under each of the terms however many of their skills meet them.
func (t auditTally) add(pins []string, checks map[string]hub.Check, runs int64) {
	met := map[api.AuditTerms]bool{}
	unlisted := map[api.UnlistedVersion]bool{}
	for _, pin := range pins {
		check, ok := checks[pin]
		if !ok {
			continue
		}
		executed := check.Executed()
		for _, terms := range []api.AuditTerms{{}, {Registry: check.Registry, VersionID: executed.VersionID}} {
			met[terms] = true
			terms.Mismatch = check.Mismatch()
			met[terms] = true
		}
		for _, control := range executed.Controls {
			met[api.AuditTerms{Control: strings.ToLower(control.Key())}] = true
		}
		if check.Version == nil || check.Version.IDText() != executed.VersionID {
			unlisted[api.UnlistedVersion{
				Skill: check.Skill, Registry: check.Registry, Label: check.Pin.ResolvedVersion, VersionID: executed.VersionID,
				Reason: cmp.Or(check.Obstacle(), check.VersionID.Reason), Mismatch: check.Mismatch(),
			}] = true
		}
	}
	for terms := range met {
		t.runs[terms] += runs
	}
	for version := range unlisted {
		t.unlisted[version] += runs
	}
}

// versions returns, newest first for each skill, the versions that f's runs executed or that its terms describe.
func (t auditTally) versions(cache *hub.Cache, f api.Filter) []api.AuditedVersion {
	versions := []api.AuditedVersion{}
	for _, l := range cache.Listings {
		for _, r := range slices.Backward(l.Records) {
			terms := api.AuditTerms{Registry: l.Registry, VersionID: r.IDText()}
			v := api.AuditedVersion{Listing: l, Record: r, Runs: t.runs[terms]}
			terms.Mismatch = true
			v.Mismatches = t.runs[terms]
			published := hub.Executed{VersionID: r.IDText(), Digests: []string{r.ComplianceDigest(), r.Fingerprint}, Controls: r.Controls()}
			if v.Runs > 0 || (!f.Audit.Mismatch && cmp.Or(f.Skill, l.Skill()) == l.Skill() && f.Audit.Describe(l.Registry, published)) {
				versions = append(versions, v)
			}
		}
	}
	return versions
}

func (t auditTally) controls(versions []api.AuditedVersion) []api.DeclaredControl {
	byKey := map[string]api.DeclaredControl{}
	for _, v := range versions {
		for _, declared := range v.Record.Controls() {
			key := strings.ToLower(declared.Key())
			c := byKey[key]
			c.Key, c.Title, c.Runs = cmp.Or(c.Key, declared.Key()), cmp.Or(c.Title, declared.Title), t.runs[api.AuditTerms{Control: key}]
			if !slices.Contains(c.Skills, v.Skill()) {
				c.Skills = append(c.Skills, v.Skill())
			}
			byKey[key] = c
		}
	}
	controls := slices.AppendSeq([]api.DeclaredControl{}, maps.Values(byKey))
	slices.SortFunc(controls, func(a, b api.DeclaredControl) int { return cmp.Compare(a.Key, b.Key) })
	return controls
}

func (t auditTally) unlistedVersions() []api.UnlistedVersion {
	versions := []api.UnlistedVersion{}
	for v, runs := range t.unlisted {
		v.Runs = runs
		versions = append(versions, v)
	}
	slices.SortFunc(versions, func(a, b api.UnlistedVersion) int {
		return cmp.Or(cmp.Compare(b.Runs, a.Runs), slices.Compare(
			[]string{a.Skill, a.Registry, a.Label, a.VersionID, a.Reason}, []string{b.Skill, b.Registry, b.Label, b.VersionID, b.Reason}))
	})
	return versions
}
