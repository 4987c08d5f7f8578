package store

import (
	"context"
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// Runs share their bodies, and the catalog learns names from them. So an erasure removes whichever of those nothing that
// is stored has a use for any longer.

// Uses holds the hashes of what stored runs and versions name.
type Uses struct {
	bodies, descriptions, skills, projects hashSet
	// listings are the bodies whose descriptions have been noted.
	listings map[string]bool
}

// NewUses returns an empty Uses.
func NewUses() *Uses { return &Uses{hashSet{}, hashSet{}, hashSet{}, hashSet{}, map[string]bool{}} }

// One thread leaves the other cores to ingest.
const usesSQL = `
SELECT DISTINCT use.1, use.2 FROM (
	SELECT arrayConcat(
		arrayMap(hash -> ('body', hash), extractAll(record, '"body_sha256":"([^"]+)"')),
		arrayMap(name -> ('skill', name), CAST(skills AS Array(String))),
		[('listing', CAST(descriptions AS String))]) AS uses
	FROM runs PREWHERE seq > {since:UInt64}
	UNION ALL SELECT arrayPushBack(arrayMap(name -> ('skill', name), splitByChar('\n', names)), ('project', JSONExtractString(all, 'project')))
	FROM (SELECT CAST(listed AS String) AS names, CAST(attrs AS String) AS all FROM run_index PREWHERE seq > {since:UInt64} GROUP BY listed, attrs HAVING sum(n) > 0)
	UNION ALL SELECT [('skill', skill), ('body', file_hash), ('body', canonical_hash)] FROM versions WHERE seq > {since:UInt64})
ARRAY JOIN uses AS use SETTINGS max_threads = 1`

// NoteUses adds what the writes after since name.
func (s *Store) NoteUses(ctx context.Context, u *Uses, since Seq) error {
	var listings clickhouse.Set[string]
	sets := map[string]hashSet{"body": u.bodies, "listing": u.bodies, "skill": u.skills, "project": u.projects}
	err := s.db.Each(ctx, usesSQL, clickhouse.Params{"since": since}, func(scan clickhouse.Scan) error {
		var kind, name string
		if err := scan(&kind, &name); err != nil {
			return err
		}
		sets[kind].add(xxhash.Sum64String(name))
		if kind == "listing" && !u.listings[name] {
			u.listings[name], listings = true, append(listings, name)
		}
		return nil
	})
	if err == nil && listings != nil {
		err = s.db.Each(ctx, `SELECT body FROM bodies WHERE hash IN listings`, clickhouse.Params{"listings": listings}, func(scan clickhouse.Scan) error {
			var packed string
			err := scan(&packed)
			for fields := fieldReader(packed); fields != ""; {
				u.descriptions.add(xxhash.Sum64String(fields.text()))
			}
			return err
		})
	}
	if err != nil {
		return fmt.Errorf("find what the stored runs use: %w", err)
	}
	return nil
}

// learnedColumn is a column whose values came from runs.
type learnedColumn struct {
	table, name string
	used        hashSet
	// outlives says that the rest of a row is still of use without the value.
	outlives bool
}

func (u *Uses) columns() []learnedColumn {
	return []learnedColumn{
		{"bodies", "hash", u.bodies, false},
		{"bodies", "skill", u.skills, true},
		{"descriptions", "description", u.descriptions, false},
		{"descriptions", "skill", u.skills, false},
		{"token_counts", "skill", u.skills, false},
		{"judged", "skill", u.skills, false},
		{"alerts", "skill", u.skills, false},
		{"sightings", "skill", u.skills, false},
		{"sightings", "project", u.projects, true},
	}
}

// HideUnused hides what has no use, and the bodies that hold arguments of p's runs, whoever else sent the same.
// No stored verdict rests on any of it.
func (s *Store) HideUnused(ctx context.Context, p Purge, u *Uses) error {
	u.skills.add(xxhash.Sum64String(UpgradeJob))
	for _, k := range s.Catalog().Skills() {
		for _, name := range s.Catalog().Related(k.Name) {
			u.skills.add(xxhash.Sum64String(name))
		}
	}
	personal, err := clickhouse.Column[uint64](ctx, s.db, `SELECT xxHash64(hash) AS key FROM bodies FINAL WHERE personal AND key IN erased`,
		clickhouse.Params{"erased": clickhouse.Set[uint64](p.list(func(e erasureRow) []uint64 { return e.Bodies }))})
	if err != nil {
		return fmt.Errorf("read bodies: %w", err)
	}
	for _, key := range personal {
		delete(u.bodies, key)
	}
	hidden := false
	for _, column := range u.columns() {
		found, err := s.hideUnusedValues(ctx, column)
		if err != nil {
			return fmt.Errorf("delete from %s: %w", column.table, err)
		}
		hidden = hidden || found
	}
	if !hidden {
		return nil
	}
	return s.Reload(ctx)
}

func (s *Store) hideUnusedValues(ctx context.Context, c learnedColumn) (found bool, err error) {
	keys, err := clickhouse.Column[uint64](ctx, s.db, fmt.Sprintf(`SELECT DISTINCT xxHash64(%[1]s) FROM %[2]s WHERE %[1]s != ''`, c.name, c.table), nil)
	keys = slices.DeleteFunc(keys, func(key uint64) bool { return c.used[key] })
	if err != nil || len(keys) == 0 {
		return false, err
	}
	rows, params := fmt.Sprintf(`FROM %s WHERE xxHash64(%s) IN {keys:Array(UInt64)}`, c.table, c.name), clickhouse.Params{"keys": keys}
	if c.outlives {
		err := s.db.ExecLocal(ctx, fmt.Sprintf(`INSERT INTO %s SELECT * REPLACE ('' AS %s) FROM (SELECT * %s)`, c.table, c.name, rows), params)
		if err != nil {
			return true, err
		}
	}
	return true, s.db.ExecLocal(ctx, `DELETE `+rows, params)
}

// PurgeHidden rewrites every table that has hidden rows. It may run beside any write.
func (s *Store) PurgeHidden(ctx context.Context) error {
	tables, err := s.db.TablesWithHiddenRows(ctx)
	if err != nil {
		return err
	}
	for _, table := range tables {
		err := s.db.ExecLocal(ctx, `ALTER TABLE `+table+` APPLY DELETED MASK SETTINGS mutations_sync = 2`, nil)
		if err != nil {
			return fmt.Errorf("rewrite %s: %w", table, err)
		}
	}
	return nil
}
