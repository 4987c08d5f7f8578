package store

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/hub"
	"github.com/skilltriage/skilltriage/internal/core/safe"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// registrySeq orders the rows of the registry tables by the clock. No verdict depends on them, so their writes may run
// beside any other, and have no seq of the writer's.
func registrySeq() Seq { return Seq(time.Now().UnixNano()) }

type listingKey struct {
	Registry  string `ch:"registry"`
	Namespace string `ch:"namespace"`
	Slug      string `ch:"slug"`
}

func keyOfListing(l hub.Listing) listingKey { return listingKey{l.Registry, l.Namespace, l.Slug} }

type listingRow struct {
	listingKey
	Seq     Seq        `ch:"seq"`
	ReadAt  *time.Time `ch:"read_at"`
	Problem string     `ch:"problem"`
}

type registryVersionRow struct {
	listingKey
	ID     int64  `ch:"id"`
	Seq    Seq    `ch:"seq"`
	Record string `ch:"record"`
}

// PutRegistries records the base URLs of the registries that may be called.
func (s *Store) PutRegistries(ctx context.Context, urls []string) error {
	type row struct {
		Seq  Seq      `ch:"seq"`
		URLs []string `ch:"urls"`
	}
	return clickhouse.Insert(ctx, s.db, "registries", []row{{registrySeq(), urls}})
}

// PutListing stores how a skill's last reading went, and the records given with it. Its other records stay as they are.
func (s *Store) PutListing(ctx context.Context, l hub.Listing) error {
	key, seq := keyOfListing(l), registrySeq()
	versions := make([]registryVersionRow, len(l.Records))
	for i, record := range l.Records {
		text, err := json.Marshal(record)
		if err != nil {
			return err
		}
		versions[i] = registryVersionRow{key, record.ID, seq, string(text)}
	}
	if err := clickhouse.Insert(ctx, s.db, "registry_versions", versions); err != nil {
		return err
	}
	row := listingRow{listingKey: key, Seq: seq, Problem: l.Problem}
	if !l.ReadAt.IsZero() {
		row.ReadAt = &l.ReadAt
	}
	return clickhouse.Insert(ctx, s.db, "registry_skills", []listingRow{row})
}

// RegistryCache returns our copy of the skills with the given slugs. With none, or an empty one, it holds all skills.
func (s *Store) RegistryCache(ctx context.Context, slugs ...string) (*hub.Cache, error) {
	const where = ` FINAL WHERE {all:Bool} OR slug IN {slugs:Array(String)} ORDER BY registry, namespace, slug`
	params := clickhouse.Params{"all": len(slugs) == 0 || slices.Contains(slugs, ""), "slugs": slugs}
	cache := &hub.Cache{At: s.Now()}
	var listings []listingRow
	var versions []registryVersionRow
	var group safe.Group
	group.Go(func() (err error) {
		cache.Configured, err = clickhouse.Column[string](ctx, s.db, `SELECT arrayJoin(urls) FROM registries FINAL`, nil)
		return err
	})
	group.Go(func() error {
		// A listing is written after its records, so reading it first never finds it without them.
		if err := s.db.Select(ctx, &listings, `SELECT `+clickhouse.Columns[listingRow]()+` FROM registry_skills`+where, params); err != nil {
			return err
		}
		return s.db.Select(ctx, &versions, `SELECT `+clickhouse.Columns[registryVersionRow]()+` FROM registry_versions`+where, params)
	})
	err := group.Wait()
	if err == nil {
		cache.Listings, err = assembleListings(listings, versions)
	}
	if err != nil {
		return nil, fmt.Errorf("read the copy of the registries: %w", err)
	}
	return cache, nil
}

func assembleListings(rows []listingRow, versions []registryVersionRow) ([]hub.Listing, error) {
	records := map[listingKey][]hub.Record{}
	for _, row := range versions {
		var record hub.Record
		if err := json.Unmarshal([]byte(row.Record), &record); err != nil {
			return nil, err
		}
		records[row.listingKey] = append(records[row.listingKey], record)
	}
	listings := make([]hub.Listing, len(rows))
	for i, row := range rows {
		l := &listings[i]
		l.Registry, l.Namespace, l.Slug, l.Problem = row.Registry, row.Namespace, row.Slug, row.Problem
		if row.ReadAt != nil {
			l.ReadAt = *row.ReadAt
		}
		l.Records = records[row.listingKey]
		hub.SortRecords(l.Records)
	}
	return listings, nil
}

// Pins returns the distinct registry fields of all stored runs, by their text in run_index.pins.
func (s *Store) Pins(ctx context.Context) (map[string]Pin, error) {
	pins := map[string]Pin{}
	err := s.db.Each(ctx, `SELECT value FROM facet_hours WHERE kind = 'pin' GROUP BY value HAVING sum(n) > 0`, nil,
		func(scan clickhouse.Scan) error {
			var text string
			if err := scan(&text); err != nil {
				return err
			}
			var pin Pin
			err := json.Unmarshal([]byte(text), &pin)
			pins[text] = pin
			return err
		})
	if err != nil {
		return nil, fmt.Errorf("read the registry fields of runs: %w", err)
	}
	return pins, nil
}
