package claudecode

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

// listing is the skills that the model has been told of.
type listing struct {
	entries []run.Candidate
	// complete is set by a full list. Additions alone do not tell what else was on offer.
	complete bool
	// lost says that compaction has dropped the list. The runtime does not give it again until the session is resumed.
	lost bool
	// folders gives the listed name of each skill whose frontmatter has another.
	folders map[string]string
	// plugins gives the version of each plugin, where a stream says it.
	plugins map[string]string
}

// update applies a skill_listing attachment: a full list, or additions to the last one.
func (g *listing) update(attachment value) {
	if !attachment.field("isInitial").is('f') {
		g.entries, g.complete, g.lost = nil, true, false
	}
	content := strings.ReplaceAll(attachment.field("content").text(), "\r\n", "\n")
	for _, entry := range parseListing(content, attachment.field("names").texts()) {
		g.put(entry.Candidate)
		if entry.alias != "" {
			if g.folders == nil {
				g.folders = map[string]string{}
			}
			g.folders[entry.alias] = skillName(entry.Name)
		}
	}
}

// unalias returns the listed name of a skill that was called by the one in its frontmatter.
func (g *listing) unalias(name string) string {
	if g.has(name) {
		return name
	}
	return cmp.Or(g.folders[name], name)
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

// entry is a listed skill, with the name in its frontmatter if that is not its folder's.
type entry struct {
	run.Candidate
	alias string
}

var aliased = regexp.MustCompile(`\A(\S+) \((.+)\)\z`)

// parseListing reads entries of the form "- name: description", "- folder (name): description" or "- name". Where the
// runtime also gives the names, they are the list, and tell an entry from a bullet in a description.
func parseListing(content string, names []string) []entry {
	known := make(map[string]bool, len(names))
	for _, name := range names {
		known[name] = true
	}
	rows, aliases := map[string][]string{}, map[string]string{}
	var order []string
	var current string
	for row := range strings.SplitSeq(content, "\n") {
		head, bullet := strings.CutPrefix(row, "- ")
		name, description, _ := strings.Cut(head, ": ")
		name, alias := strings.TrimSuffix(strings.TrimSpace(name), ":"), ""
		if m := aliased.FindStringSubmatch(name); m != nil && !known[name] {
			name, alias = m[1], m[2]
		}
		if bullet && (names == nil || known[name]) && rows[name] == nil {
			current, row = name, description
			order, aliases[name] = append(order, name), alias
		}
		rows[current] = append(rows[current], row)
	}
	if names == nil {
		names = order
	}
	entries := make([]entry, len(names))
	for i, name := range names {
		e := entry{run.Candidate{Name: name, Description: strings.TrimSpace(strings.Join(rows[name], "\n"))}, aliases[name]}
		switch {
		case rows[name] == nil:
		case e.Description == "":
			e.Listing = run.ListedNameOnly
		case strings.HasSuffix(e.Description, "…"):
			e.Listing = run.ListedCut
		default:
			e.Listing = run.ListedFull
		}
		entries[i] = e
	}
	return entries
}
