package codex

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source/skillfile"
)

var (
	// The description is greedy, because it can itself contain "(file: x)".
	listEntry   = regexp.MustCompile(`^- (.+?):(?: (.*))? \((?:file|[a-z]+ (?:resource|package)): (.+)\)$`)
	listRoot    = regexp.MustCompile("(?m)^- `(r\\d+)` = `(.+)`")
	blockHeader = regexp.MustCompile(`\A<skill>\n<name>([^\n]+?)</name>\n<path>([^\n]*?)</path>\n`)
	listUpdate  = regexp.MustCompile(`(?m)^## [\w ]*[Ss]kills update\r?$`)
)

// skillList is the skills that the model was offered.
type skillList struct {
	candidates []run.Candidate
	files      []listedSkill
	// roots are the folders that the entries' paths abbreviate.
	roots map[string]string
}

type listedSkill struct{ name, file string }

// findList returns the skills list in one part of a message, or nil. What the user typed is never one.
// The list so far may be nil.
func findList(role, text string, soFar *skillList) *skillList {
	if role == "developer" {
		if _, list, ok := strings.Cut(text, "<skills_instructions>"); ok {
			return parseList(list, soFar)
		}
	}
	if !strings.HasPrefix(text, "# AGENTS.md instructions") && !strings.HasPrefix(text, "<user_instructions>") {
		return nil
	}
	// Codex appends its section to the project's own text, which may have one of the same title.
	if at := strings.LastIndex(text, "\n## Skills\n"); at >= 0 {
		if list := parseList(text[at:], nil); len(list.files) > 0 {
			return list
		}
	}
	return nil
}

// parseList reads a whole list, or an update to the one so far. An update alone does not tell what was on offer.
func parseList(text string, soFar *skillList) *skillList {
	list := &skillList{candidates: []run.Candidate{}, roots: map[string]string{}}
	if listUpdate.MatchString(text) && !strings.Contains(text, "No host skills are") {
		if soFar == nil {
			return nil
		}
		list = &skillList{slices.Clone(soFar.candidates), slices.Clone(soFar.files), maps.Clone(soFar.roots)}
	}
	earlier := len(list.files)
	for _, root := range listRoot.FindAllStringSubmatch(text, -1) {
		list.roots[root[1]] = root[2]
	}
	for _, heading := range [...]string{"### Available skills", "### Added or updated skills"} {
		if _, entries, ok := strings.Cut(text, heading); ok {
			text = entries
		}
	}
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "###") || strings.HasPrefix(line, "</") {
			break
		}
		entry := listEntry.FindStringSubmatch(strings.TrimSpace(line))
		if entry == nil {
			continue
		}
		name, file := entry[1], skillfile.Slashed(entry[3])
		if alias, rest, _ := strings.Cut(file, "/"); list.roots[alias] != "" {
			file = path.Join(skillfile.Slashed(list.roots[alias]), rest)
		}
		candidate, place := run.Candidate{Name: name, Listing: listingOf(entry[2]), Description: entry[2]}, listedSkill{name, file}
		if i := slices.IndexFunc(list.files[:earlier], func(s listedSkill) bool { return s.file == file }); i >= 0 {
			list.candidates[i], list.files[i] = candidate, place
			continue
		}
		list.candidates, list.files = append(list.candidates, candidate), append(list.files, place)
	}
	return list
}

func listingOf(description string) run.Listing {
	switch {
	case strings.TrimSpace(description) == "":
		return run.ListedNameOnly
	case strings.HasSuffix(description, "..."), strings.HasSuffix(description, "…"):
		return run.ListedCut
	}
	return run.ListedFull
}

// pluginPromptBytes is where Codex cuts the text of a plugin's skill, at the start of a character.
const pluginPromptBytes = 8000

// parseBlock reads the message in which Codex injects a skill that the user named. It holds the file byte for byte.
func parseBlock(text string) (load run.Injection, file string, ok bool) {
	if !strings.HasPrefix(text, "<skill>") {
		return load, "", false
	}
	header := blockHeader.FindStringSubmatch(text)
	if header == nil {
		return load, "", false
	}
	body, closed := strings.CutSuffix(text[len(header[0]):], "\n</skill>")
	cut := strings.Contains(header[1], ":") && len(body) <= pluginPromptBytes && len(body) > pluginPromptBytes-4
	file = skillfile.Slashed(strings.Clone(header[2]))
	load = loadOf(listedSkill{strings.Clone(header[1]), file})
	load.Body, load.Partial = body, cut || !closed
	return load, file, true
}

// loadOf returns a load with all that the skill's place tells.
func loadOf(s listedSkill) run.Injection {
	load := run.Injection{Name: s.name}
	if skillfile.Is(s.file) {
		_, load.Version = skillfile.Plugin(s.file)
		load.Dir = skillfile.Dir(s.file)
	}
	return load
}

func (m *memory) remember(s listedSkill) {
	if !slices.Contains(m.files, s) {
		m.files = append(m.files, s)
	}
}

// skillFiles are the skills whose places are known in a turn.
type skillFiles []listedSkill

// at returns the skill whose SKILL.md is at a resolved path.
func (skills skillFiles) at(file string) (listedSkill, bool) {
	for _, s := range skills {
		if skillfile.Same(file, s.file) {
			return s, true
		}
	}
	// The list has the real path of a skill that was installed as a link.
	if installed(file, "") {
		plugin, _ := skillfile.Plugin(file)
		for _, s := range skills {
			if other, _ := skillfile.Plugin(s.file); skillfile.Folder(s.file) == skillfile.Folder(file) && (plugin == "" || plugin == other) {
				return listedSkill{s.name, file}, true
			}
		}
	}
	return listedSkill{}, false
}

// installed reports whether a file is in a place that Codex, started in cwd, loads skills from. Any will do if cwd is empty.
func installed(file, cwd string) bool {
	_, own := skillfile.Under(file, ".codex", cwd)
	_, shared := skillfile.Under(file, ".agents", cwd)
	return own || shared || strings.Contains(file, "/.codex/plugins/cache/") || strings.HasPrefix(file, "/etc/codex/skills/")
}
