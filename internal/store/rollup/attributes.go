package rollup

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
	MaxAttributes = 64
	MaxValues     = 1000
)

// attributeIndex holds the table attribute_names. A name is added when the first run with it arrives, and never once
// MaxAttributes are known. So no stored run has an attribute that is added, and the rollups need no backfill for it.
type attributeIndex struct {
	mu sync.RWMutex
	// rolled holds, by the hash of a name, the hashes of its values.
	rolled map[uint64]map[uint64]bool
	// wide holds the names that have more than MaxValues values.
	wide []uint64
}

// IsRolledUp reports whether verdict_days counts by the attribute.
func (t *Tables) IsRolledUp(name string) bool {
	t.attributes.mu.RLock()
	defer t.attributes.mu.RUnlock()
	return t.attributes.rolled[xxhash.Sum64String(name)] != nil
}

// Facet returns the value under which facet_hours counts an attribute, and reports whether it counts it at all.
func (t *Tables) Facet(name, value string) (string, bool) {
	if t.IsRolledUp(name) {
		return value, value != ""
	}
	t.attributes.mu.RLock()
	defer t.attributes.mu.RUnlock()
	return "", value != "" && slices.Contains(t.attributes.wide, xxhash.Sum64String(name))
}

// LoadAttributes replaces the attributes in memory with those that the database holds.
func (t *Tables) LoadAttributes(ctx context.Context) error {
	var names, wide []uint64
	err := t.db.Get(ctx, `SELECT argMax(rolled, seq), argMax(wide, seq) FROM attribute_names`, nil, &names, &wide)
	if err != nil {
		return fmt.Errorf("read the attributes' names: %w", err)
	}
	rolled := map[uint64]map[uint64]bool{}
	for _, name := range names {
		rolled[name] = map[uint64]bool{}
	}
	err = t.db.Each(ctx, `SELECT DISTINCT xxHash64(name), xxHash64(value) FROM facet_hours WHERE kind = 'attr'`, nil, func(scan clickhouse.Scan) error {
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
	t.attributes.mu.Lock()
	defer t.attributes.mu.Unlock()
	t.attributes.rolled, t.attributes.wide = rolled, wide
	return nil
}

// LearnAttributes has the rollups take the new attributes of runs that are not stored yet, and drop those that now have
// too many values.
func (t *Tables) LearnAttributes(ctx context.Context, seq uint64, runs []*run.Record) error {
	index := &t.attributes
	wasWide := len(index.wide)
	changed := index.add(runs)
	if !changed {
		return nil
	}
	err := t.putAttributeNames(ctx, seq, slices.Collect(maps.Keys(index.rolled)), index.wide)
	if err != nil || len(index.wide) == wasWide {
		return err
	}
	defer t.recounted()
	for _, statement := range []string{
		`INSERT INTO verdict_days SELECT * REPLACE (-n AS n) FROM verdict_days WHERE xxHash64(attr) IN {names:Array(UInt64)}`,
		`INSERT INTO facet_hours SELECT kind, name, change.1, source, ts, change.2 FROM facet_hours
			ARRAY JOIN [(CAST(value AS String), -n), ('', n)] AS change WHERE kind = 'attr' AND xxHash64(name) IN {names:Array(UInt64)}`,
	} {
		err := t.db.ExecLocal(ctx, statement, clickhouse.Params{"names": index.wide[wasWide:]})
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
				if slices.Contains(index.wide, name) || len(index.rolled)+len(index.wide) >= MaxAttributes {
					continue
				}
				values, changed = map[uint64]bool{}, true
				index.rolled[name] = values
			}
			values[xxhash.Sum64String(value)] = true
			if len(values) > MaxValues {
				delete(index.rolled, name)
				index.wide, changed = append(index.wide, name), true
			}
		}
	}
	return changed
}

func (t *Tables) putAttributeNames(ctx context.Context, seq uint64, rolled, wide []uint64) error {
	err := t.db.ExecLocal(ctx, `INSERT INTO attribute_names SELECT {seq:UInt64}, {rolled:Array(UInt64)}, {wide:Array(UInt64)}`,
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
func (t *Tables) RebuildRollups(ctx context.Context, seq uint64) error {
	var rolled, wide []uint64
	err := t.db.Get(ctx, commonAttributesSQL, clickhouse.Params{"names": MaxAttributes, "values": MaxValues}, &rolled, &wide)
	if err != nil {
		return fmt.Errorf("count the attributes' values: %w", err)
	}
	t.attributes.mu.Lock()
	t.attributes.rolled = nil
	t.attributes.mu.Unlock()
	err = t.putAttributeNames(ctx, seq, rolled, wide)
	if err == nil {
		err = t.ReconcileRollups(ctx)
	}
	if err != nil {
		return err
	}
	return t.LoadAttributes(ctx)
}
