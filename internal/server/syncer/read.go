package syncer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/hub"
	"github.com/skilltriage/skilltriage/internal/skillhub"
)

// read brings our copy of one skill up to date, and notes there what went wrong, if anything.
func (s *Syncer) read(ctx context.Context, client *skillhub.Client, at hub.Coordinate, histories []history) error {
	listing, err := s.stored(ctx, client.URL(), at)
	if err != nil {
		return err
	}
	before := listing.Records
	listed, problem := client.Versions(ctx, at)
	var bodies map[int64]string
	// Only the registry's own word withdraws a version: never an outage, and never a refusal to let us look.
	if problem == nil || errors.Is(problem, skillhub.ErrNotFound) {
		listing.ReadAt = s.Store.Now().Truncate(time.Millisecond)
		listing.Records = hub.Merge(before, listed, listing.ReadAt)
		bodies, err = fetch(ctx, client, listing, listed)
		problem = cmp.Or(problem, err)
	}
	// The judge hears first. After a crash in between, the same versions are fetched and published again.
	if versions := s.unpublished(listing, histories, bodies); len(versions) > 0 {
		if err := s.Writer.AddVersions(ctx, versions...); err != nil {
			return fmt.Errorf("publish its versions: %w", err)
		}
	}
	listing.Problem = ""
	if problem != nil {
		listing.Problem = problem.Error()
	}
	listing.Records = changed(before, listing.Records)
	if err := s.Writer.SaveListing(ctx, listing); err != nil || errors.Is(problem, skillhub.ErrNotFound) {
		return err
	}
	return problem
}

func (s *Syncer) stored(ctx context.Context, registry string, at hub.Coordinate) (hub.Listing, error) {
	cache, err := s.Store.RegistryCache(ctx, at.Slug)
	if err != nil {
		return hub.Listing{}, err
	}
	for _, l := range cache.Listings {
		if l.Registry == registry && l.Coordinate == at {
			return l, nil
		}
	}
	return hub.Listing{Registry: registry, Coordinate: at}, nil
}

// fetch completes, newest first, the records that are listed and were never fetched, and returns their texts by id.
// One that fails does not keep the others from being read, unless the registry as a whole is failing.
func fetch(ctx context.Context, client *skillhub.Client, l hub.Listing, listed []hub.Version) (map[int64]string, error) {
	bodies := map[int64]string{}
	var problem error
	for i, r := range slices.Backward(l.Records) {
		if r.Fetched || !slices.ContainsFunc(listed, func(v hub.Version) bool { return v.ID == r.ID }) {
			continue
		}
		version, body, err := client.Fetch(ctx, l.Coordinate, r.Version)
		if err == nil {
			l.Records[i].Snapshot, l.Records[i].Fingerprint = cmp.Or(version.Snapshot, r.Snapshot), version.Fingerprint
			l.Records[i].Fetched, bodies[r.ID] = true, body
			continue
		}
		problem = fmt.Errorf("version %s: %w", r.Label, err)
		if errors.Is(err, skillhub.ErrUnreachable) || errors.Is(err, skillhub.ErrRateLimited) || errors.Is(err, skillhub.ErrUnauthorized) {
			break
		}
	}
	return bodies, problem
}

// changed returns the records that are not as they were before.
func changed(before, after []hub.Record) []hub.Record {
	return slices.DeleteFunc(slices.Clone(after), func(r hub.Record) bool { return slices.Contains(before, r) })
}
