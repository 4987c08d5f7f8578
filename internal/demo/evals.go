package demo

import (
	"math"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

// evals writes the night's runs of the trigger suite, which runs every third night, or less often in a small demo.
// The runs do not say what should have loaded: the labels are sent apart, and find them by their requests.
func (a *author) evals(daysAgo int) []run.Record {
	if every := int(math.Ceil(3 / min(1, max(a.options.Scale, 0.1)))); daysAgo%every != 1 {
		return nil
	}
	var runs []run.Record
	at, ci := a.date(daysAgo).Add(2*time.Hour), place{shipbot, "ci"}
	add := func(p plan, request string) {
		r := a.write(p)
		r.ID, r.Source, r.Request = a.id("eval"), run.Eval, request
		runs, at = append(runs, r), at.Add(time.Minute)
	}
	for _, s := range a.scripts {
		for _, request := range s.Evals.Wanted {
			p := a.everyday(s, at, ci)
			if s.Name == MainSkill {
				p = a.deploy(at)
				if p.conduct != hasOldText {
					p.place = ci
				}
			}
			add(p, request)
		}
		for _, request := range s.Evals.Unwanted {
			p := plan{at: at, place: ci, conduct: complies}
			if a.chance(0.12) {
				p.skill = s
			}
			add(p, request)
		}
	}
	return runs
}

type label struct {
	Skill   string `json:"skill"`
	Request string `json:"request"`
	Wanted  bool   `json:"wanted"`
}

func (t *Team) labels() []label {
	var labels []label
	for _, s := range t.scripts {
		for _, request := range s.Evals.Wanted {
			labels = append(labels, label{s.Name, request, true})
		}
		for _, request := range s.Evals.Unwanted {
			labels = append(labels, label{s.Name, request, false})
		}
	}
	return labels
}
