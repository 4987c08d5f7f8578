package gitsync

import (
	"context"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/cli/skilldir"
)

// release is a commit that gave a plugin a new version.
type release struct {
	commit, version string
	at              time.Time
}

// releases returns the history of the version in a plugin's manifest, oldest first.
func (r *repository) releases(ctx context.Context, manifest string) ([]release, error) {
	if known, ok := r.released[manifest]; ok {
		return known, nil
	}
	commits, err := r.log(ctx, ":(literal)"+r.relative(manifest))
	if err != nil {
		return nil, err
	}
	commits = slices.DeleteFunc(commits, func(c commit) bool { return len(c.changes) == 0 || c.changes[0].to == "" })
	blobs := make([]string, len(commits))
	for i, c := range commits {
		blobs[i] = c.changes[0].blob
	}
	texts, err := r.texts(ctx, blobs)
	var releases []release
	for i, text := range texts {
		version := skilldir.PluginVersion(text)
		if len(releases) == 0 || releases[len(releases)-1].version != version {
			releases = append(releases, release{commits[i].hash, version, commits[i].at})
		}
	}
	r.released[manifest] = releases
	return releases, err
}

// withReleases notes in each version the release that it came in, and adds a version for each release that left the text alone.
func withReleases(versions []version, releases []release) []version {
	var all []version
	for i, v := range versions {
		var later []version
		for _, r := range releases {
			inEffect := (i+1 == len(versions) || r.at.Before(versions[i+1].PublishedAt)) && (v.WithdrawnAt.IsZero() || r.at.Before(v.WithdrawnAt))
			switch label := gitLabel(r.commit); {
			case !r.at.After(v.PublishedAt) || label == v.Label:
				v.Package = r.version
			case inEffect && (i+1 == len(versions) || label != versions[i+1].Label):
				same := v
				same.Label, same.PublishedAt, same.Package, same.undated = label, r.at, r.version, false
				later = append(later, same)
			}
		}
		all = append(append(all, v), later...)
	}
	return all
}
