package query

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/safe"
	"github.com/skilltriage/skilltriage/internal/skillhub"
)

// snapshotRuns is how many of a version's runs come with its snapshot.
const snapshotRuns = 10

// RegistryChecks compares the registry fields of each of a run's skills with our copy of the registry.
func (s *Service) RegistryChecks(ctx context.Context, r *run.Record) ([]skillhub.Check, error) {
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
	checks := make([]skillhub.Check, len(pinned))
	for i, in := range pinned {
		checks[i] = cache.Check(in.Name, in.Registry)
	}
	return checks, nil
}

// RegistrySnapshot is a version as its registry published it, with the runs of all time and sources that executed it.
type RegistrySnapshot struct {
	AuditedVersion
	At     time.Time    `json:"at"`
	Latest []RunSummary `json:"latest_runs"`
}

// Filter picks the runs that executed the version.
func (v *AuditedVersion) Filter() Filter {
	return Filter{Source: AllSources, Range: AllTime}.WithAudit(AuditTerms{Registry: v.Registry, VersionID: v.Record.IDText()})
}

// RegistrySnapshot returns the version with the id. The registry's base URL may be empty if only one has that id.
func (s *Service) RegistrySnapshot(ctx context.Context, registry, id string) (RegistrySnapshot, error) {
	f, err := s.Resolve(ctx, Filter{Source: AllSources}.WithAudit(AuditTerms{Registry: registry, VersionID: id}))
	if err != nil {
		return RegistrySnapshot{}, err
	}
	var audit Audit
	var latest RunList
	var group safe.Group
	group.Go(func() (err error) { audit, err = s.Audit(ctx, f); return err })
	group.Go(func() (err error) { latest, err = s.Runs(ctx, f, "", snapshotRuns); return err })
	switch err := group.Wait(); {
	case err != nil:
		return RegistrySnapshot{}, err
	case len(audit.Versions) == 0:
		return RegistrySnapshot{}, fmt.Errorf("registry version %q: %w", id, ErrNotFound)
	case len(audit.Versions) > 1:
		return RegistrySnapshot{}, &ParamError{"registry", errors.New("needed, because several registries have a version with this id")}
	}
	return RegistrySnapshot{audit.Versions[0], audit.At, latest.Runs}, nil
}
