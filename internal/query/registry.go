package query

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/hub"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/safe"
)

// snapshotRuns is how many of a version's runs come with its snapshot.
const snapshotRuns = 10

// RegistryChecks compares the registry fields of each of a run's skills with our copy of the registry.
func (s *Service) RegistryChecks(ctx context.Context, r *run.Record) ([]hub.Check, error) {
	var pinned []run.Injection
	var slugs []string
	for _, in := range r.Injected {
		repeated := slices.ContainsFunc(pinned, func(p run.Injection) bool { return p.Name == in.Name && p.Registry == in.Registry })
		if in.Registry != (run.Registry{TraceID: in.TraceID}) && !repeated {
			pinned, slugs = append(pinned, in), append(slugs, in.Slug)
		}
	}
	if pinned == nil {
		return nil, nil
	}
	cache, err := s.store.RegistryCache(ctx, slugs...)
	if err != nil {
		return nil, err
	}
	checks := make([]hub.Check, len(pinned))
	for i, in := range pinned {
		checks[i] = cache.Check(in.Name, in.Registry)
	}
	return checks, nil
}

// RegistrySnapshot returns the version with the id. The registry's base URL may be empty if only one has that id.
func (s *Service) RegistrySnapshot(ctx context.Context, registry, id string) (api.RegistrySnapshot, error) {
	f, err := s.Resolve(ctx, api.Filter{Source: api.AllSources}.WithAudit(api.AuditTerms{Registry: registry, VersionID: id}))
	if err != nil {
		return api.RegistrySnapshot{}, err
	}
	var audit api.Audit
	var latest api.RunList
	var group safe.Group
	group.Go(func() (err error) { audit, err = s.Audit(ctx, f); return err })
	group.Go(func() (err error) { latest, err = s.Runs(ctx, f, "", snapshotRuns); return err })
	switch err := group.Wait(); {
	case err != nil:
		return api.RegistrySnapshot{}, err
	case len(audit.Versions) == 0:
		return api.RegistrySnapshot{}, fmt.Errorf("registry version %q: %w", id, ErrNotFound)
	case len(audit.Versions) > 1:
		return api.RegistrySnapshot{}, &api.ParamError{Name: "registry", Err: errors.New("needed, because several registries have a version with this id")}
	}
	return api.RegistrySnapshot{AuditedVersion: audit.Versions[0], At: audit.At, Latest: latest.Runs}, nil
}
