package claudecode

import (
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/run"
)

// listing is the skills that the model has been told of.
type listing struct {
	entries []run.Candidate
	// complete is set by a full list. Additions alone do not tell what else was on offer.
	complete bool
	// plugins gives the version of each plugin, where a stream says it.
	plugins map[string]string
}

// update applies a skill_listing attachment: a full list, or additions to the last one.
func (g *listing) update(attachment value) {
	if !attachment.field("isInitial").is('f') {
		g.entries, g.complete = nil, true
	}
	content := strings.ReplaceAll(attachment.field("content").text(), "\r\n", "\n")
	for _, entry := range parseListing(content, attachment.field("names").texts()) {
		g.put(entry)
	}
}

// announce takes the skills of a stream's init line, which come without descriptions.
func (g *listing) announce(skills, plugins value) {
	*g = listing{complete: skills.is('['), plugins: map[string]string{}}
	for _, name := range skills.texts() {
		g.put(run.Candidate{Name: name})
	}
	for plugin := range plugins.items() {
		g.plugins[plugin.field("name").text()] = plugin.field("version").text()
	}
}

func (g *listing) put(entry run.Candidate) {
	entry.Name = skillName(entry.Name)
	if i := g.index(entry.Name); i >= 0 {
		g.entries[i] = entry
	} else if entry.Name != "" && len(g.entries) < run.MaxListItems {
		g.entries = append(g.entries, entry)
	}
}

func (g *listing) index(name string) int {
	return slices.IndexFunc(g.entries, func(c run.Candidate) bool { return c.Name == name })
}

func (g *listing) has(name string) bool { return g.index(name) >= 0 }

// candidates is nil when they are unknown.
func (g *listing) candidates() []run.Candidate {
	if !g.complete {
		return nil
	}
	return append([]run.Candidate{}, g.entries...)
}

// fold returns the listed name of a skill that was called without its plugin's prefix, if just one fits.
func (g *listing) fold(name string) string {
	folded, fits := name, 0
	for _, c := range g.entries {
		if c.Name == name {
			return name
		}
		if strings.HasSuffix(c.Name, ":"+name) {
			folded, fits = c.Name, fits+1
		}
	}
	if fits > 1 {
		return name
	}
	return folded
}

// parseListing reads entries of the form "- name: description" or "- name". Where the runtime also gives
// the names, they are the list, and tell an entry from a bullet in a description.
func parseListing(content string, names []string) []run.Candidate {
	known := make(map[string]bool, len(names))
	for _, name := range names {
		known[name] = true
	}
	listed := map[string]run.Listing{}
	var order []string
	var current string
	for row := range strings.SplitSeq(content, "\n") {
		entry, bullet := strings.CutPrefix(row, "- ")
		name, description, _ := strings.Cut(entry, ": ")
		name = strings.TrimSuffix(strings.TrimSpace(name), ":")
		if bullet && (names == nil || known[name]) && listed[name] == "" {
			current, row = name, description
			order, listed[name] = append(order, name), run.ListedNameOnly
		}
		switch row = strings.TrimSpace(row); {
		case strings.HasSuffix(row, "…"):
			listed[current] = run.ListedCut
		case row != "":
			listed[current] = run.ListedFull
		}
	}
	if names == nil {
		names = order
	}
	entries := make([]run.Candidate, len(names))
	for i, name := range names {
		entries[i] = run.Candidate{Name: name, Listing: listed[name]}
	}
	return entries
}
