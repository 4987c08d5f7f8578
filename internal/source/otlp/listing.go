package otlp

import (
	"cmp"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source"
)

// listing returns the skills in the <available_skills> blocks of a prompt or a tool's result, and nil if there are no blocks.
func listing(text string) []run.Candidate {
	return union(source.Candidates(source.AvailableSkills(text)))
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
