package views

import (
	"cmp"
	"strings"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/format"
)

// ProblemBrief returns a problem, which was read under f, as Markdown for a ticket or a coding agent. Its links lead to
// the server at origin. It holds no request, reply or output.
func ProblemBrief(origin string, f api.Filter, r api.ProblemReport) string {
	var m markdown
	f, zone := f.Absolute(), f.Location()
	m.heading(1, r.Title)
	m.text(cmp.Or(r.Cause.Meaning(), r.Bucket.Meaning()))
	m.list(problemFacts(f, r))
	m.links(Link{"The problem", origin + api.ProblemURL(r.ID, f)}, Link{"Its runs", origin + api.RunsURL(f.WithProblem(r.Key))})
	if r.Quote != "" {
		m.heading(2, quoteTitle(r.Problem))
		m.code("text", []string{r.Quote})
	}
	m.heading(2, "What to change")
	m.text(r.Advice)
	if len(r.Suspects) > 0 {
		m.heading(2, "Suspects")
	}
	var suspects []string
	for _, t := range r.Suspects {
		suspects = append(suspects, t.KindTitle()+" "+t.ValueTitle()+" "+suspectSentence(t)+".")
	}
	m.list(suspects)
	if len(r.Examples) > 0 {
		m.heading(2, "Latest runs")
	}
	for _, e := range r.Examples {
		m.links(Link{e.RunID + ", " + format.Time(e.Time, zone), origin + api.VerdictURL(e.RunID, f)})
		m.list([]string{asSentence(e.Finding)})
	}
	if len(r.Notes) > 0 {
		m.heading(2, "Notes")
	}
	for _, n := range r.Notes {
		m.text(n.Text)
	}
	return strings.TrimSuffix(m.String(), "\n")
}

func problemFacts(f api.Filter, r api.ProblemReport) []string {
	zone := f.Location()
	facts := []string{
		"Skill: " + r.Skill,
		r.Bucket.Title() + ": " + problemSize(r.Problem),
		"Period: " + format.Period(f.From, f.To, zone) + " " + zone.String(),
		"State: " + string(r.State) + ", " + cmp.Or(r.Owner, "unassigned"),
	}
	if !r.FirstEver.IsZero() {
		facts = append(facts, "First seen: "+format.Date(r.FirstEver, zone))
	}
	if r.Fix != nil {
		verdict, _ := fixVerdict(r.Fix)
		facts = append(facts, "Resolved "+resolvedAs(r.Problem, zone)+": "+fixFigures(r.Fix)+", "+verdict)
	}
	return facts
}
