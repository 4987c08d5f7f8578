package ingest

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/redact"
	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/store"
)

// AddVersions stores versions, whose hashes are already set. One that is known keeps what the new record leaves out, so
// the order of arrival does not matter; only a registry can take a withdrawal back. It does not wait for re-judging.
func (w *Writer) AddVersions(ctx context.Context, versions ...skill.Version) error {
	bySkill := map[string][]skill.Version{}
	for _, v := range versions {
		v.Body = redact.Text(v.Body)
		v.PublishedAt, v.WithdrawnAt = v.PublishedAt.UTC().Truncate(time.Millisecond), v.WithdrawnAt.UTC().Truncate(time.Millisecond)
		bySkill[v.Skill] = append(bySkill[v.Skill], v)
	}
	for name, sent := range bySkill {
		err := w.write(ctx, func(ctx context.Context, seq store.Seq) error {
			before := w.store.Catalog()
			added, err := changedAmong(sent, before.Skill(name).History.Versions())
			if err != nil || len(added) == 0 {
				return err
			}
			if err := w.store.PutVersions(ctx, seq, name, added); err != nil {
				return err
			}
			reach := store.Reach{All: true}
			if successors, ok := triage.Successors(before, w.store.Catalog(), name, added); ok {
				reach = store.ReachOf(successors)
			}
			w.jobs.post(name, store.NewJob(seq, reach))
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// changedAmong returns the versions that sent changes, each merged with what was known of it.
func changedAmong(sent, known []skill.Version) ([]skill.Version, error) {
	var added []skill.Version
	for _, v := range sent {
		isV := func(other skill.Version) bool { return skill.SameVersion(v, other) }
		var old skill.Version
		if i := slices.IndexFunc(added, isV); i >= 0 {
			old, added = added[i], slices.Concat(added[:i], added[i+1:])
			v = merge(old, v)
			old = skill.Version{}
		} else if i := slices.IndexFunc(known, isV); i >= 0 {
			old = known[i]
			v = merge(old, v)
		}
		switch {
		case v.PublishedAt.IsZero():
			return nil, refuse("version %q: published_at is missing", v.Label)
		case v.FileHash == "" && v.CanonicalHash == "" && v.Origin != skill.FromRegistry:
			return nil, refuse("version %q: give body, body_sha256 or both", v.Label)
		case !reflect.DeepEqual(v, old):
			added = append(added, v)
		}
	}
	return added, nil
}

func merge(old, v skill.Version) skill.Version {
	if v.PublishedAt.IsZero() {
		v.PublishedAt = old.PublishedAt
	}
	if v.WithdrawnAt.IsZero() && v.Origin != skill.FromRegistry {
		v.WithdrawnAt = old.WithdrawnAt
	}
	if v.Body == "" && slices.Contains([]string{"", old.FileHash, old.CanonicalHash}, v.FileHash) {
		v.Body, v.FileHash, v.CanonicalHash = old.Body, old.FileHash, old.CanonicalHash
	}
	v.Package = cmp.Or(v.Package, old.Package)
	if v.Aliases == nil {
		v.Aliases = old.Aliases
	}
	if v.Notes == nil {
		v.Notes = old.Notes
	}
	v.Aliases, v.Notes = append([]string(nil), v.Aliases...), append([]string(nil), v.Notes...)
	if v.FileHash == old.FileHash {
		v.Sentinel = cmp.Or(v.Sentinel, old.Sentinel)
		v.Tokens = slices.Compact(slices.Sorted(slices.Values(slices.Concat(old.Tokens, v.Tokens))))
	}
	return v
}
