package pi

import (
	"cmp"
	"strconv"

	"github.com/skilltriage/skilltriage/internal/source"
	"github.com/skilltriage/skilltriage/internal/source/session"
)

// tree is a session's entries. The model's context is the path from the latest to the root, and not the file's order.
type tree struct {
	nodes map[string]*node
	leaf  *node
}

type node struct {
	id      string
	parent  *node
	listing []source.Listed
	// firstKept is set on a compaction, and edits on an entry that replaces or removes an earlier one.
	firstKept, edits string
}

// add makes an entry the leaf, and reports whether it begins a branch. The entries of old files have only their numbers.
func (t *tree) add(e *entry) (branched bool) {
	n := &node{id: cmp.Or(e.ID, strconv.Itoa(len(t.nodes)+1)), parent: t.leaf}
	switch {
	case e.ID != "" && e.ParentID == nil:
		n.parent = nil
	case e.ParentID != nil && t.nodes[*e.ParentID] != nil:
		n.parent = t.nodes[*e.ParentID]
	}
	if n.parent != nil {
		n.listing = n.parent.listing
	}
	branched = n.parent != t.leaf
	t.nodes[n.id], t.leaf = n, n
	return branched
}

// presence says which entries the model has at the leaf.
func (t *tree) presence() func(id string) session.Presence {
	onPath, edited := map[string]session.Presence{}, map[string]bool{}
	presence, firstKept := session.Kept, ""
	for n := t.leaf; n != nil; n = n.parent {
		onPath[n.id], edited[n.edits], firstKept = presence, true, cmp.Or(firstKept, n.firstKept)
		if n.id == firstKept {
			presence = session.Compacted
		}
	}
	return func(id string) session.Presence {
		switch presence, found := onPath[id]; {
		case !found:
			return session.Undone
		case !edited[id]:
			return presence
		}
		return session.Compacted
	}
}
