package store

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// The rollups take so many attributes, with so many values each. A filter on any other reads the rows themselves.
const (
	MaxRolledNames  = 64
	MaxRolledValues = 1000
)

// attributeIndex holds the table attribute_names. Until it is full it names every attribute of every stored run, so
// the rollups lack no run of one that is added.
type attributeIndex struct {
	mu sync.RWMutex
	// rolled holds, by the hash of a name, the hashes of its values.
	rolled map[uint64]map[uint64]bool
	wide   []uint64
}

// IsRolledUp reports whether verdict_days counts by the attribute.
func (s *Store) IsRolledUp(name string) bool {
	s.attributes.mu.RLock()
	defer s.attributes.mu.RUnlock()
	return s.attributes.rolled[xxhash.Sum64String(name)] != nil
}

func (s *Store) loadAttributes(ctx context.Context) error {
	var names, wide []uint64
	err := s.db.Get(ctx, `SELECT argMax(rolled, seq), argMax(wide, seq) FROM attribute_names`, nil, &names, &wide)
	if err != nil {
		return fmt.Errorf("read the attributes' names: %w", err)
	}
	rolled := map[uint64]map[uint64]bool{}
	for _, name := range names {
		rolled[name] = map[uint64]bool{}
	}
	err = s.db.Each(ctx, `SELECT DISTINCT xxHash64(name), xxHash64(value) FROM facet_hours WHERE kind = 'attr'`, nil, func(scan clickhouse.Scan) error {
		var name, value uint64
		err := scan(&name, &value)
		if rolled[name] != nil {
			rolled[name][value] = true
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("read the attributes' values: %w", err)
	}
	s.attributes.mu.Lock()
	defer s.attributes.mu.Unlock()
	s.attributes.rolled, s.attributes.wide = rolled, wide
	return nil
}

// LearnAttributes has the rollups take the new attributes of runs that are not stored yet, and drop those that now have
// too many values.
func (s *Store) LearnAttributes(ctx context.Context, seq Seq, runs []*run.Record) error {
	index := &s.attributes
	wasWide := len(index.wide)
	if !index.add(runs) {
		return nil
	}
	err := s.putAttributeNames(ctx, seq, slices.Collect(maps.Keys(index.rolled)), index.wide)
	if err != nil || len(index.wide) == wasWide {
		return err
	}
	for _, statement := range []string{
		`INSERT INTO verdict_days SELECT * REPLACE (-n AS n) FROM verdict_days WHERE xxHash64(attr) IN {names:Array(UInt64)}`,
		`INSERT INTO facet_hours SELECT kind, name, change.1, source, ts, change.2 FROM facet_hours
			ARRAY JOIN [(CAST(value AS String), -n), ('', n)] AS change WHERE kind = 'attr' AND xxHash64(name) IN {names:Array(UInt64)}`,
	} {
		err := s.db.ExecLocal(ctx, statement, clickhouse.Params{"names": index.wide[wasWide:]})
		if err != nil {
			return fmt.Errorf("take an attribute out of the rollups: %w", err)
		}
	}
	return nil
}

// add reports whether a name was added or became wide.
func (index *attributeIndex) add(runs []*run.Record) (changed bool) {
	index.mu.Lock()
	defer index.mu.Unlock()
	for _, r := range runs {
		for text, value := range r.Attributes {
			name := xxhash.Sum64String(text)
			values := index.rolled[name]
			if values == nil {
				if slices.Contains(index.wide, name) || len(index.rolled)+len(index.wide) >= MaxRolledNames {
					continue
				}
				values, changed = map[uint64]bool{}, true
				index.rolled[name] = values
			}
			values[xxhash.Sum64String(value)] = true
			if len(values) > MaxRolledValues {
				delete(index.rolled, name)
				index.wide, changed = append(index.wide, name), true
			}
		}
	}
	return changed
}

func (s *Store) putAttributeNames(ctx context.Context, seq Seq, rolled, wide []uint64) error {
	err := s.db.ExecLocal(ctx, `INSERT INTO attribute_names SELECT {seq:UInt64}, {rolled:Array(UInt64)}, {wide:Array(UInt64)}`,
		clickhouse.Params{"seq": seq, "rolled": rolled, "wide": wide})
	if err != nil {
		return fmt.Errorf("store the attributes' names: %w", err)
	}
	return nil
}

const commonAttributesSQL = `
SELECT groupArrayIf(name, NOT is_wide), groupArrayIf(name, is_wide) FROM (
	SELECT xxHash64(attr.1) AS name, uniq(attr.2) > {values:UInt32} AS is_wide
	FROM (SELECT attrs, sum(n) AS runs FROM run_index GROUP BY attrs HAVING runs > 0)
	ARRAY JOIN JSONExtractKeysAndValues(CAST(attrs AS String), 'String') AS attr
	GROUP BY name ORDER BY sum(runs) DESC, name LIMIT {names:UInt32})`

// RebuildRollups chooses the attributes to roll up from the stored runs, and brings every rollup in line with its source.
func (s *Store) RebuildRollups(ctx context.Context, seq Seq) error {
	var rolled, wide []uint64
	err := s.db.Get(ctx, commonAttributesSQL, clickhouse.Params{"names": MaxRolledNames, "values": MaxRolledValues}, &rolled, &wide)
	if err != nil {
		return fmt.Errorf("count the attributes' values: %w", err)
	}
	s.attributes.mu.Lock()
	s.attributes.rolled = nil
	s.attributes.mu.Unlock()
	err = s.putAttributeNames(ctx, seq, rolled, wide)
	if err == nil {
		err = s.ReconcileRollups(ctx)
	}
	if err != nil {
		return err
	}
	return s.loadAttributes(ctx)
}
