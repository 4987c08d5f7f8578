package codex

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/run"
)

const skillFile = "SKILL.md"

var (
	// The description is greedy, because it can itself contain "(file: x)".
	listEntry   = regexp.MustCompile(`^- (.+?):(?: (.*))? \((?:file|[a-z]+ resource): (.+)\)$`)
	listRoot    = regexp.MustCompile("(?m)^- `(r\\d+)` = `(.+)`")
	blockHeader = regexp.MustCompile(`\A<skill>\n<name>([^\n]+?)</name>\n<path>([^\n]*?)</path>\n`)
	installed   = regexp.MustCompile(`/\.(?:codex|agents)/skills/`)
)

// skillList is the skills that the model was offered.
type skillList struct {
	candidates []run.Candidate
	files      []listedSkill
}

type listedSkill struct{ name, file string }

// findList returns the skills list in one part of a message, or nil. What the user typed is never one.
func findList(role, text string) *skillList {
	if role == "developer" {
		if _, list, ok := strings.Cut(text, "<skills_instructions>"); ok {
			return parseList(list)
		}
	}
	if !strings.HasPrefix(text, "# AGENTS.md instructions") && !strings.HasPrefix(text, "<user_instructions>") {
		return nil
	}
	// Codex appends its section to the project's own text, which may have one of the same title.
	if at := strings.LastIndex(text, "\n## Skills\n"); at >= 0 {
		if list := parseList(text[at:]); len(list.files) > 0 {
			return list
		}
	}
	return nil
}

func parseList(text string) *skillList {
	roots := map[string]string{}
	for _, root := range listRoot.FindAllStringSubmatch(text, -1) {
		roots[root[1]] = root[2]
	}
	if _, entries, ok := strings.Cut(text, "### Available skills"); ok {
		text = entries
	}
	list := &skillList{candidates: []run.Candidate{}}
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "###") || strings.HasPrefix(line, "</") {
			break
		}
		entry := listEntry.FindStringSubmatch(strings.TrimSpace(line))
		if entry == nil {
			continue
		}
		name, file := entry[1], slashed(entry[3])
		if alias, rest, _ := strings.Cut(file, "/"); roots[alias] != "" {
			file = path.Join(slashed(roots[alias]), rest)
		}
		list.candidates = append(list.candidates, run.Candidate{Name: name, Listing: listingOf(entry[2])})
		list.files = append(list.files, listedSkill{name, file})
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
	return run.Injection{Name: strings.Clone(header[1]), Body: body, Partial: cut || !closed}, slashed(header[2]), true
}

func (m *memory) remember(s listedSkill) {
	if !slices.Contains(m.files, s) {
		m.files = append(m.files, listedSkill{s.name, strings.Clone(s.file)})
	}
}

// skillFiles are the skills whose places are known in a turn.
type skillFiles []listedSkill

// at returns the skill whose SKILL.md is at file, a path that may begin with unknownPart.
func (skills skillFiles) at(file string) (name string, ok bool) {
	suffix, loose := strings.CutPrefix(file, unknownPart)
	loose = loose && strings.Count(suffix, "/") >= 2
	for _, s := range skills {
		if s.file == file || (loose && strings.HasSuffix(s.file, suffix)) {
			return s.name, true
		}
	}
	// The list has the real path of a skill that was installed as a link.
	if installed.MatchString(file) {
		for _, s := range skills {
			if folderName(s.file) == folderName(file) {
				return s.name, true
			}
		}
	}
	return "", false
}

// owning returns the skill that has the file in its scripts folder.
func (skills skillFiles) owning(script string) (name string, ok bool) {
	folder, _, found := strings.Cut(script, "/scripts/")
	if !found {
		return "", false
	}
	return skills.at(folder + "/" + skillFile)
}

func folderName(file string) string { return path.Base(path.Dir(file)) }

// slashed spells a Windows path with slashes.
func slashed(file string) string { return strings.ReplaceAll(file, `\`, "/") }
