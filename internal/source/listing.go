package source

import (
	"html"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

// Listed is a skill that a model was offered.
type Listed struct {
	run.Candidate
	// Location is what the listing says of its place, which may be the path of its SKILL.md.
	Location string
}

// Candidates returns the skills as a record has them. It is nil only if they are.
func Candidates(skills []Listed) []run.Candidate {
	if skills == nil {
		return nil
	}
	candidates := make([]run.Candidate, len(skills))
	for i, skill := range skills {
		candidates[i] = skill.Candidate
	}
	return candidates
}

// AvailableSkills reads the <available_skills> blocks of a prompt or a tool's result. It returns nil if there are none.
// The bare tag also occurs in prose, so a block counts only if it has a skill in it or nothing at all.
func AvailableSkills(text string) (skills []Listed) {
	const opening, closing = "<available_skills>", "</available_skills>"
	for {
		before, after, closed := strings.Cut(text, closing)
		if !closed {
			return skills
		}
		if start := strings.LastIndex(before, opening); start >= 0 {
			block := before[start+len(opening):]
			if skills == nil && strings.TrimSpace(block) == "" {
				skills = []Listed{}
			}
			skills = append(skills, listedIn(block)...)
		}
		text = after
	}
}

func listedIn(block string) (skills []Listed) {
	add := func(name, description, location string) {
		listing := run.ListedFull
		if description == "" {
			listing = run.ListedNameOnly
		}
		if name != "" {
			skills = append(skills, Listed{run.Candidate{Name: name, Listing: listing, Description: description}, location})
		}
	}
	field := func(entry, tag string) string { return html.UnescapeString(strings.TrimSpace(Element(entry, tag))) }
	for _, entry := range strings.Split(block, "<skill>")[1:] {
		add(field(entry, "name"), field(entry, "description"), field(entry, "location"))
	}
	// Copilot CLI only names the skills for which its budget has no room.
	if _, names, found := strings.Cut(block, "\nAdditional skills available (invoke by name):"); found {
		for name := range strings.SplitSeq(names, ",") {
			add(html.UnescapeString(strings.TrimSpace(name)), "", "")
		}
	}
	return skills
}

// Element returns what stands between the first <tag> in text and the next </tag>.
// Runtimes do not always escape what they put there, so this is not XML.
func Element(text, tag string) string {
	_, rest, _ := strings.Cut(text, "<"+tag+">")
	inner, _, closed := strings.Cut(rest, "</"+tag+">")
	if !closed {
		return ""
	}
	return inner
}
