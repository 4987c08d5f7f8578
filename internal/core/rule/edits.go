package rule

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// removal is a place in a turn where a file or folder was removed.
type removal struct {
	position
	path string
}

// edits reports whether an event, if it is a write, left new text in the project. Removing or renaming a file does not,
// and nor does writing one that the same turn removes again.
func (e Event) edits() bool {
	return e.matcher.Kind != Write || e.file == nil || !e.file.Removed && !e.file.Renamed && !e.removedLater()
}

// changes reports whether an event, if it is a write, left the project changed. A scratch file comes and goes within a turn.
func (e Event) changes() bool {
	switch {
	case e.matcher.Kind != Write || e.file == nil:
		return true
	case e.file.Removed:
		return !e.in.made(e.file.Path, e.position)
	}
	return !e.removedLater()
}

// removedLater reports whether the event's turn goes on to remove its file, or the folder that holds it.
func (e Event) removedLater() bool {
	file := "/" + slashed(e.file.Path)
	return slices.ContainsFunc(e.in.removals(), func(gone removal) bool {
		same := strings.HasSuffix(file, "/"+gone.path) || strings.HasSuffix("/"+gone.path, file)
		return gone.compare(e.position) > 0 && (same || strings.Contains(file, "/"+gone.path+"/"))
	})
}

// maxRemovals bounds the removals of a turn that each of its writes is compared with.
const maxRemovals = 64

func (t *turn) removals() []removal {
	if t.removed != nil {
		return t.removed
	}
	t.removed = []removal{}
	for _, program := range []string{"rm ", "remove-item "} {
		for place := t.next(program, 0); place >= 0 && len(t.removed) < maxRemovals; place = t.next(program, place+1) {
			for step, c := range t.commands(place) {
				for _, f := range c.Writes {
					if f.Removed && f.Whole {
						t.removed = append(t.removed, removal{position{t.index, place, step}, path.Clean(f.Path)})
					}
				}
			}
		}
	}
	return t.removed
}

// made reports whether the turn's first mention of a file's name, before a position, is to write the whole of it.
func (t *turn) made(file string, before position) bool {
	name := path.Base(slashed(file))
	place := t.next(longestLiteral([]string{name}), 0)
	if place < 0 || place > before.place {
		return false
	}
	if tool := strings.ToLower(t.run.Calls[place].Name); strings.Contains(tool, "write") || strings.Contains(tool, "create") {
		return true
	}
	for _, c := range t.commands(place) {
		for _, f := range c.Writes {
			if path.Base(f.Path) == name {
				return f.Text != ""
			}
		}
	}
	return false
}

var worktree = regexp.MustCompile(`/\.?worktrees/([^/]+)/`)

// inCheckoutOf reports false for a write in a worktree that an action is not known to have taken place in.
func (e Event) inCheckoutOf(action Event) bool {
	tree := worktree.FindStringSubmatch("/" + slashed(e.subject))
	return tree == nil || action.Call == nil || strings.Contains(action.Call.Command+action.Call.Dir+action.in.run.Workdir, tree[1])
}
