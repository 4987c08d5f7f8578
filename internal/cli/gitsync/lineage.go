package gitsync

import (
	"path"
	"slices"
	"time"
)

// lineage is the life of one SKILL.md on the branch, wherever it lay.
type lineage struct {
	// path is where it lies now, or lay last.
	path      string
	revisions []revision
	// folders are the names that its folder had before.
	folders []string
}

// revision is one text of a lineage.
type revision struct {
	commit, blob string
	at           time.Time
	// withdrawn is when the skill was next deleted, if it ever was.
	withdrawn time.Time
}

// lineages are a branch's skill files: those that are there, by path, and those that are gone, in the order of going.
// A skill whose folder was renamed is in both, because its old name is gone.
type lineages struct {
	live map[string]*lineage
	gone []*lineage
}

func trace(commits []commit) *lineages {
	all := &lineages{live: map[string]*lineage{}}
	for _, c := range commits {
		all.apply(c)
	}
	return all
}

func (all *lineages) apply(c commit) {
	var left []*lineage
	var arrived []change
	for _, ch := range c.changes {
		l := all.live[ch.from]
		if l != nil && ch.to == ch.from {
			l.revise(c, ch.blob)
			continue
		}
		if l != nil {
			left = append(left, l)
			delete(all.live, ch.from)
		}
		if ch.to != "" {
			arrived = append(arrived, ch)
		}
	}
	// The surest signs of a move come first. Git goes by content alone, so it misses a move with a rewrite, and mixes
	// up skills that were made from one template.
	for _, same := range []func(*lineage, change) bool{
		func(l *lineage, ch change) bool { return l.path == ch.from && folder(l.path) == folder(ch.to) },
		func(l *lineage, ch change) bool { return folder(l.path) == folder(ch.to) },
		func(l *lineage, ch change) bool { return l.path == ch.from },
	} {
		arrived = all.continueFrom(&left, arrived, c, same)
	}
	arrived = all.continueFrom(&all.gone, arrived, c, func(l *lineage, ch change) bool {
		return l.path == ch.to || (folder(l.path) == folder(ch.to) && l.last().blob == ch.blob)
	})
	for _, ch := range arrived {
		all.place(&lineage{path: ch.to}, ch, c)
	}
	for _, l := range left {
		all.bury(l, c)
	}
}

// continueFrom gives each arrival the lineage in pool that is the same, if any, and returns the other arrivals.
func (all *lineages) continueFrom(pool *[]*lineage, arrived []change, c commit, same func(*lineage, change) bool) []change {
	return slices.DeleteFunc(arrived, func(ch change) bool {
		i := slices.IndexFunc(*pool, func(l *lineage) bool { return same(l, ch) })
		if i < 0 {
			return false
		}
		l := (*pool)[i]
		*pool = slices.Delete(*pool, i, i+1)
		all.place(l, ch, c)
		return true
	})
}

func (all *lineages) place(l *lineage, ch change, c commit) {
	if folder(l.path) != folder(ch.to) {
		all.bury(&lineage{path: l.path, revisions: slices.Clone(l.revisions)}, c)
		l.folders = append(l.folders, folder(l.path))
	}
	l.path = ch.to
	l.revise(c, ch.blob)
	all.live[ch.to] = l
}

// bury withdraws every revision, since an earlier one would otherwise become current again.
func (all *lineages) bury(l *lineage, c commit) {
	at := l.after(c.at)
	for i := range l.revisions {
		if l.revisions[i].withdrawn.IsZero() {
			l.revisions[i].withdrawn = at
		}
	}
	all.gone = append(all.gone, l)
}

func (l *lineage) revise(c commit, blob string) {
	if last := l.last(); last.blob != blob || !last.withdrawn.IsZero() {
		l.revisions = append(l.revisions, revision{commit: c.hash, blob: blob, at: l.after(c.at)})
	}
}

// after returns t or, if that is not later, the moment after the last revision. Commits can share a second, as after
// a rebase, and a wrong clock can date one before its parent.
func (l *lineage) after(t time.Time) time.Time {
	if last := l.last().at; !t.After(last) {
		return last.Add(time.Millisecond)
	}
	return t
}

func (l *lineage) last() revision {
	if len(l.revisions) == 0 {
		return revision{}
	}
	return l.revisions[len(l.revisions)-1]
}

func folder(file string) string { return path.Base(path.Dir(file)) }
