package otlp

import (
	"cmp"
	"html"
	"strings"

	"github.com/skilltriage/skilltriage/internal/run"
)

// listing reads the <available_skills> blocks of a prompt or a tool's result. It returns nil if there are none.
// The bare tag also occurs in prose, so a block counts only if it has a skill in it or nothing at all.
func listing(text string) []run.Candidate {
	const opening, closing = "<available_skills>", "</available_skills>"
	var candidates []run.Candidate
	for {
		before, after, closed := strings.Cut(text, closing)
		if !closed {
			return candidates
		}
		if start := strings.LastIndex(before, opening); start >= 0 {
			candidates = union(candidates, listedSkills(before[start+len(opening):]))
		}
		text = after
	}
}

func listedSkills(block string) []run.Candidate {
	if strings.TrimSpace(block) == "" {
		return []run.Candidate{}
	}
	var candidates []run.Candidate
	for _, entry := range strings.Split(block, "<skill>")[1:] {
		if name := element(entry, "name"); name != "" {
			candidates = append(candidates, candidate(name, element(entry, "description")))
		}
	}
	return candidates
}

// element returns the text of the first such element. Runtimes do not always escape it, so this is not XML.
func element(text, tag string) string {
	_, text, _ = strings.Cut(text, "<"+tag+">")
	text, _, _ = strings.Cut(text, "</"+tag+">")
	return html.UnescapeString(strings.TrimSpace(text))
}

func candidate(name, description string) run.Candidate {
	if description == "" {
		return run.Candidate{Name: name, Listing: run.ListedNameOnly}
	}
	return run.Candidate{Name: name, Listing: run.ListedFull, Description: description}
}

// declaredSkills reads the attributes that list an agent's skills.
func declaredSkills(attrs attributes) []run.Candidate {
	var definitions []struct{ Name, Description string }
	decodeLoosely(attrs.text("gen_ai.skill.definitions"), &definitions)
	names := attrs.names("github.copilot.context.skills")
	if definitions == nil && names == nil {
		return nil
	}
	candidates := []run.Candidate{}
	for _, d := range definitions {
		// A sender may leave descriptions out of the trace though the model saw them.
		c := run.Candidate{Name: d.Name, Description: d.Description}
		if d.Description != "" {
			c.Listing = run.ListedFull
		}
		candidates = append(candidates, c)
	}
	for _, name := range names {
		candidates = append(candidates, run.Candidate{Name: name})
	}
	return candidates
}

// union returns each named candidate once, in the order of first appearance. It is nil if all the lists are.
func union(lists ...[]run.Candidate) []run.Candidate {
	var all []run.Candidate
	places := map[string]int{}
	for _, list := range lists {
		if all == nil && list != nil {
			all = make([]run.Candidate, 0, len(list))
		}
		for _, c := range list {
			if i, seen := places[c.Name]; seen {
				all[i].Listing, all[i].Description = cmp.Or(all[i].Listing, c.Listing), cmp.Or(all[i].Description, c.Description)
			} else if c.Name != "" {
				places[c.Name] = len(all)
				all = append(all, c)
			}
		}
	}
	return all
}
