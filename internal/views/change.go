package views

import (
	"fmt"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/format"
	"github.com/skilltriage/skilltriage/internal/core/stats"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// suspectEvidence completes a sentence that begins with the suspect's name.
func suspectEvidence(c api.Change, s api.Suspect) string {
	switch s.Clue {
	case stats.Contrast:
		return fmt.Sprintf("is at %s, against %s in the other runs of those days", format.Rate(s.With), format.Rate(s.Without))
	case stats.Timing:
		return fmt.Sprintf("came in with the change and is at %s, against %s before", format.Rate(s.With), format.Rate(s.Without))
	}
	verb := "makes up"
	if s.Kind == api.KindRival {
		verb = "won"
	}
	if c.Fell() && s.MissesBefore.N == 0 {
		return fmt.Sprintf("%s %s of the misses, of which there were none before", verb, format.Rate(s.MissesAfter))
	}
	if !c.Fell() {
		return fmt.Sprintf("had %s of the misses before, and %s after", format.Rate(s.MissesBefore), format.Rate(s.MissesAfter))
	}
	return fmt.Sprintf("%s %s of the misses, against %s before", verb, format.Rate(s.MissesAfter), format.Rate(s.MissesBefore))
}

// suspectRuns picks the runs behind a suspect's figure, and counts them.
func suspectRuns(f api.Filter, c api.Change, s api.Suspect) (api.Filter, int64) {
	switch {
	case s.Clue != stats.Misses:
		return c.Runs(f, c.At, c.NearTo).WithTrait(s.Trait), s.With.N
	case c.Fell():
		return c.Runs(f, c.At, c.To).WithTrait(s.Trait).WithTally(c.Metric, triage.Miss), s.MissesAfter.K
	}
	return c.Runs(f, c.From, c.At).WithTrait(s.Trait).WithTally(c.Metric, triage.Miss), s.MissesBefore.K
}

// suspectURL links to a version's diff, and to the runs of any other suspect. The change was found under f.
func suspectURL(f api.Filter, c api.Change, s api.Suspect) string {
	if s.Kind == api.KindVersion {
		return api.EditURL(c.Skill, s.Value)
	}
	runs, _ := suspectRuns(f, c, s)
	return api.RunsURL(runs)
}

// suspectLink says where suspectURL leads.
func suspectLink(f api.Filter, c api.Change, s api.Suspect) Link {
	if s.Kind == api.KindVersion {
		return Link{"See the diff", suspectURL(f, c, s)}
	}
	_, runs := suspectRuns(f, c, s)
	return Link{format.CountOf(runs, "run"), suspectURL(f, c, s)}
}

// changeDetail gives the dates that the sentence leaves out.
func changeDetail(c api.Change) string {
	zone := c.At.Location()
	detail := "Began " + format.Date(c.At, zone)
	if !c.Earliest.Equal(c.Latest) {
		detail = fmt.Sprintf("Began between %s and %s", c.Earliest.Format("2 Jan"), format.Date(c.Latest, zone))
	}
	if !c.Lasts {
		detail += ", lasted until " + c.To.Add(-time.Millisecond).Format("2 Jan")
	}
	return detail
}

func changeTone(c api.Change) Tone {
	switch {
	case !c.Fell():
		return ToneGood
	case c.Lasts:
		return ToneBad
	}
	return ToneNeutral
}

// compareChangeURL puts the two levels of a change side by side, and sets the misses of both against the followed runs.
func compareChangeURL(f api.Filter, c api.Change) string {
	q := c.Runs(f, c.From, c.To).WithTally(c.Metric, triage.Miss).Values()
	for name, t := range map[string]time.Time{"a_from": c.From, "a_to": c.At, "b_from": c.At, "b_to": c.To} {
		q.Set(name, t.UTC().Format(time.RFC3339Nano))
	}
	return api.ComparePage.URL(q)
}

// changeMarks points out the changes in a metric of f's skill on a chart.
func changeMarks(f api.Filter, m api.Metric, changes []api.Change) []Mark {
	var marks []Mark
	for _, c := range changes {
		if c.Skill == f.Skill && c.Metric == m {
			marks = append(marks, Mark{At: c.At, Label: strings.TrimSuffix(c.Headline(), "."), Href: api.ChangesURL(f.AnyOutcome()), Change: true})
		}
	}
	return marks
}
