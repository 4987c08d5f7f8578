package codex

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/skilltriage/skilltriage/internal/source"
)

const (
	// maxForkDepth bounds a chain of forks, which damaged files could close into a loop.
	maxForkDepth = 16
	// copyTime is more than Codex takes to copy a parent's lines, and less than a model takes to answer.
	copyTime = 250 * time.Millisecond
)

var (
	// A version 7 UUID starts with its time, so the ids of threads and turns sort by age.
	timedID     = regexp.MustCompile(`^[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}$`)
	errBaseEnds = errors.New("the fork takes no more lines")
)

// baseLimit says how much of a parent's file a fork takes over.
type baseLimit struct {
	end   int64
	depth int
}

// replays reports whether the turn that begins on this line is a copy of one of the parent's.
func (r *rollout) replays(turnID string) bool {
	if r.meta.OwnStart != nil && r.ordinal >= 0 {
		return r.ordinal < *r.meta.OwnStart
	}
	const timeDigits = len("01234567-89ab")
	return r.meta.ForkedFrom != "" && timedID.MatchString(turnID) && timedID.MatchString(r.meta.ID) &&
		turnID[:timeDigits] < r.meta.ID[:timeDigits]
}

// copiedAtOnce tells a replayed turn that has no id: it was written, answer and all, as the fork's file was made.
func (r *rollout) copiedAtOnce(t *turn) bool {
	return r.meta.ForkedFrom != "" && t.id == "" && !t.fresh() && t.latest.Sub(r.created) < copyTime
}

// inherit reads the context that the parent had before the line with the ordinal end, and reports whether it could.
func (r *rollout) inherit(parent string, end int64) bool {
	limit := baseLimit{end: end}
	if r.base != nil {
		limit = baseLimit{min(end, r.base.end), r.base.depth + 1}
	}
	path := findThread(r.path, parent)
	if path == "" || limit.depth == maxForkDepth {
		return false
	}
	file, err := source.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	base := &rollout{ctx: r.ctx, path: path, out: &source.Output{}, memory: r.memory, base: &limit}
	return base.read(file) == nil
}

// findThread looks for a thread's rollout beside the file at near, and in the Codex home that holds that file.
func findThread(near, id string) string {
	if near == "" || !timedID.MatchString(id) {
		return ""
	}
	name := "rollout-*" + id + ".jsonl*"
	folder := filepath.Dir(near)
	for _, place := range [...]struct{ root, pattern string }{
		{".", name},
		{"../../..", "[0-9][0-9][0-9][0-9]/[0-9][0-9]/[0-9][0-9]/" + name},
		{"../../../..", "archived_sessions/" + name},
		{"..", "sessions/*/*/*/" + name},
	} {
		root := filepath.Join(folder, place.root)
		if found, _ := fs.Glob(os.DirFS(root), place.pattern); len(found) > 0 {
			return filepath.Join(root, found[0])
		}
	}
	return ""
}
