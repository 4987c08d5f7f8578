package catalog

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/store/bodies"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

type versionRow struct {
	Skill         string     `ch:"skill"`
	Project       string     `ch:"project"`
	Label         string     `ch:"label"`
	Registry      string     `ch:"registry"`
	RegistryID    string     `ch:"registry_id"`
	Seq           uint64     `ch:"seq"`
	PublishedAt   time.Time  `ch:"published_at"`
	WithdrawnAt   *time.Time `ch:"withdrawn_at"`
	FileHash      string     `ch:"file_hash"`
	CanonicalHash string     `ch:"canonical_hash"`
	HasBody       bool       `ch:"has_body"`
	Origin        string     `ch:"origin"`
	Sentinel      string     `ch:"sentinel"`
	Tokens        []int64    `ch:"tokens"`
	Package       string     `ch:"package"`
	Aliases       []string   `ch:"aliases"`
	Notes         []string   `ch:"notes"`
}

func newVersionRow(v skill.Version, seq uint64) versionRow {
	row := versionRow{
		Skill: v.Skill, Label: v.Label, Registry: v.Registry, RegistryID: v.RegistryID, Seq: seq, PublishedAt: v.PublishedAt,
		FileHash: v.FileHash, CanonicalHash: v.CanonicalHash, HasBody: v.Body != "", Origin: string(v.Origin), Sentinel: v.Sentinel,
		Project: v.Project, Package: v.Package, Aliases: v.Aliases, Notes: v.Notes,
	}
	if !v.WithdrawnAt.IsZero() {
		row.WithdrawnAt = &v.WithdrawnAt
	}
	for _, n := range v.Tokens {
		row.Tokens = append(row.Tokens, int64(n))
	}
	return row
}

func (row versionRow) version(body string) skill.Version {
	v := skill.Version{
		Skill: row.Skill, Label: row.Label, Registry: row.Registry, RegistryID: row.RegistryID, PublishedAt: row.PublishedAt,
		FileHash: row.FileHash, CanonicalHash: row.CanonicalHash, Origin: skill.Origin(row.Origin), Sentinel: row.Sentinel,
		Project: row.Project, Package: row.Package, Aliases: append([]string(nil), row.Aliases...), Notes: append([]string(nil), row.Notes...),
	}
	if row.HasBody {
		v.Body = body
	}
	if row.WithdrawnAt != nil {
		v.WithdrawnAt = *row.WithdrawnAt
	}
	for _, n := range row.Tokens {
		v.Tokens = append(v.Tokens, int(n))
	}
	return v
}

func (s *Skills) versions(ctx context.Context) (map[string][]skill.Version, error) {
	var rows []versionRow
	if err := s.db.Select(ctx, &rows, `SELECT `+clickhouse.Columns[versionRow]()+` FROM versions FINAL`, nil); err != nil {
		return nil, err
	}
	hashes := make([]string, len(rows))
	for i, row := range rows {
		hashes[i] = row.FileHash
	}
	texts, err := s.bodies.Texts(ctx, hashes)
	if err != nil {
		return nil, err
	}
	versions := map[string][]skill.Version{}
	for _, row := range rows {
		versions[row.Skill] = append(versions[row.Skill], row.version(texts[row.FileHash]))
	}
	return versions, nil
}

// PutVersions stores versions of one skill, each in place of any earlier record of it.
func (s *Skills) PutVersions(ctx context.Context, seq uint64, name string, versions []skill.Version) error {
	var rows []versionRow
	var texts []bodies.Body
	for _, v := range versions {
		rows = append(rows, newVersionRow(v, seq))
		if v.Body != "" {
			texts = append(texts, bodies.Body{Hash: v.FileHash, Skill: name, Text: v.Body, Received: s.now()})
		}
	}
	if err := s.bodies.Put(ctx, seq, texts); err != nil {
		return err
	}
	if err := clickhouse.Insert(ctx, s.db, "versions", rows); err != nil {
		return err
	}
	s.editSkill(name, func(k *triage.Skill) {
		kept := slices.DeleteFunc(slices.Clone(k.History.Versions()), func(old skill.Version) bool {
			return slices.ContainsFunc(versions, func(v skill.Version) bool { return skill.SameVersion(old, v) })
		})
		k.History = s.history(name, append(kept, versions...))
	})
	return nil
}

// claimed reports whether a version that was synced with no project was since sent again by the project that has it.
func claimed(v skill.Version, all []skill.Version) bool {
	return v.Project == "" && (v.Origin == skill.FromGit || strings.HasPrefix(v.Label, "file:")) && slices.ContainsFunc(all, func(other skill.Version) bool {
		return other.Project != "" && other.Label == v.Label && other.FileHash == v.FileHash
	})
}

// history returns the history of versions. Each gains the lengths that runs have reported for it.
func (s *Skills) history(name string, versions []skill.Version) skill.History {
	versions = slices.DeleteFunc(slices.Clone(versions), func(v skill.Version) bool { return claimed(v, versions) })
	for i := range versions {
		v := &versions[i]
		tokens := slices.Clone(v.Tokens)
		for _, count := range s.tokenCounts[name] {
			if count.isOf(v) {
				tokens = append(tokens, int(count.Tokens))
			}
		}
		slices.Sort(tokens)
		v.Tokens = slices.Compact(tokens)
	}
	return skill.NewHistory(versions)
}
