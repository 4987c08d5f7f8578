package query

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/skillhub"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// Audit is what a filter's runs executed from registries.
type Audit struct {
	At time.Time `json:"at"`
	// Runs counts those with registry fields, and Mismatches those of them in which one differs from the registry.
	Runs       int64 `json:"runs"`
	Mismatches int64 `json:"mismatches"`
	// Controls are the authors' declarations. They are left out when the filter has audit terms.
	Controls []DeclaredControl `json:"declared_controls"`
	Versions []AuditedVersion  `json:"versions"`
	// Unlisted are the versions that runs name and that no registry has listed to us.
	Unlisted   []UnlistedVersion  `json:"unlisted"`
	Configured []string           `json:"configured_registries"`
	Listings   []skillhub.Listing `json:"skills"`
}

// DeclaredControl is a control that some version's author declared, with the runs that executed such a version.
type DeclaredControl struct {
	Key    string   `json:"control"`
	Title  string   `json:"title"`
	Skills []string `json:"skills"`
	Runs   int64    `json:"runs"`
}

// AuditedVersion is a version in a registry, with the runs that executed it.
type AuditedVersion struct {
	skillhub.Listing
	Record     skillhub.Record `json:"version"`
	Runs       int64           `json:"runs"`
	Mismatches int64           `json:"mismatches"`

	installedAs string
}

// Skill is the name under which the version's runs know the skill.
func (v *AuditedVersion) Skill() string { return cmp.Or(v.installedAs, v.Listing.Skill()) }

// UnlistedVersion is what some runs recorded, and why it leads to no version.
type UnlistedVersion struct {
	Skill     string `json:"skill"`
	Registry  string `json:"registry"`
	Label     string `json:"version"`
	VersionID string `json:"version_id"`
	Reason    string `json:"reason"`
	Runs      int64  `json:"runs"`
	Mismatch  bool   `json:"mismatch"`
}

// auditTally counts runs under the terms that find them, so that each count is that of the list behind its link.
type auditTally struct {
	runs     map[AuditTerms]int64
	unlisted map[UnlistedVersion]int64
}

// Audit returns the versions and controls that meet f's audit terms, with counts of f's runs.
func (s *Service) Audit(ctx context.Context, f Filter) (Audit, error) {
	cache, checks, err := s.checkPins(ctx, f)
	if err != nil {
		return Audit{}, err
	}
	tally := auditTally{map[AuditTerms]int64{}, map[UnlistedVersion]int64{}}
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
		return Audit{}, fmt.Errorf("count runs by their registry fields: %w", err)
	}
	a := Audit{
		At: cache.At, Runs: tally.runs[AuditTerms{}], Mismatches: tally.runs[AuditTerms{Mismatch: true}],
		Versions: tally.versions(cache, f), Unlisted: tally.unlistedVersions(), Controls: []DeclaredControl{},
		Configured: append([]string{}, cache.Configured...), Listings: cache.Listings,
	}
	nameAsInstalled(a.Versions, checks)
	if !f.Audit.Any() {
		a.Controls = tally.controls(a.Versions)
	}
	return a, nil
}

// nameAsInstalled gives each version the name that its skill has in a runtime, if runs use one. Of several, it takes the last in order.
func nameAsInstalled(versions []AuditedVersion, checks map[string]skillhub.Check) {
	type listing struct {
		registry string
		skillhub.Coordinate
	}
	names := map[listing]string{}
	for _, check := range checks {
		key := listing{check.Registry, skillhub.CoordinateOf(check.Pin)}
		names[key] = max(names[key], check.Pin.InstalledAs)
	}
	for i := range versions {
		versions[i].installedAs = names[listing{versions[i].Registry, versions[i].Coordinate}]
	}
}

// add counts runs that have the same pins, once under each of the terms however many of their skills meet them.
func (t auditTally) add(pins []string, checks map[string]skillhub.Check, runs int64) {
	met := map[AuditTerms]bool{}
	unlisted := map[UnlistedVersion]bool{}
	for _, pin := range pins {
		check, ok := checks[pin]
		if !ok {
			continue
		}
		executed := check.Executed()
		for _, terms := range []AuditTerms{{}, {Registry: check.Registry, VersionID: executed.VersionID}} {
			met[terms] = true
			terms.Mismatch = check.Mismatch()
			met[terms] = true
		}
		for _, control := range executed.Controls {
			met[AuditTerms{Control: strings.ToLower(control.Key())}] = true
		}
		if check.Version == nil || check.Version.IDText() != executed.VersionID {
			unlisted[UnlistedVersion{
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
func (t auditTally) versions(cache *skillhub.Cache, f Filter) []AuditedVersion {
	versions := []AuditedVersion{}
	for _, l := range cache.Listings {
		for _, r := range slices.Backward(l.Records) {
			terms := AuditTerms{Registry: l.Registry, VersionID: r.IDText()}
			v := AuditedVersion{Listing: l, Record: r, Runs: t.runs[terms]}
			terms.Mismatch = true
			v.Mismatches = t.runs[terms]
			published := skillhub.Executed{VersionID: r.IDText(), Digests: []string{r.ComplianceDigest(), r.Fingerprint}, Controls: r.Controls()}
			if v.Runs > 0 || (!f.Audit.Mismatch && cmp.Or(f.Skill, l.Skill()) == l.Skill() && f.Audit.describe(l.Registry, published)) {
				versions = append(versions, v)
			}
		}
	}
	return versions
}

func (t auditTally) controls(versions []AuditedVersion) []DeclaredControl {
	byKey := map[string]DeclaredControl{}
	for _, v := range versions {
		for _, declared := range v.Record.Controls() {
			key := strings.ToLower(declared.Key())
			c := byKey[key]
			c.Key, c.Title, c.Runs = cmp.Or(c.Key, declared.Key()), cmp.Or(c.Title, declared.Title), t.runs[AuditTerms{Control: key}]
			if !slices.Contains(c.Skills, v.Skill()) {
				c.Skills = append(c.Skills, v.Skill())
			}
			byKey[key] = c
		}
	}
	controls := slices.AppendSeq([]DeclaredControl{}, maps.Values(byKey))
	slices.SortFunc(controls, func(a, b DeclaredControl) int { return cmp.Compare(a.Key, b.Key) })
	return controls
}

func (t auditTally) unlistedVersions() []UnlistedVersion {
	versions := []UnlistedVersion{}
	for v, runs := range t.unlisted {
		v.Runs = runs
		versions = append(versions, v)
	}
	slices.SortFunc(versions, func(a, b UnlistedVersion) int {
		return cmp.Or(cmp.Compare(b.Runs, a.Runs), slices.Compare(
			[]string{a.Skill, a.Registry, a.Label, a.VersionID, a.Reason}, []string{b.Skill, b.Registry, b.Label, b.VersionID, b.Reason}))
	})
	return versions
}
