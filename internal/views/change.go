package views

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/stats"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/query"
)

// ChangeSentence says in plain text what moved and when, and then what the strongest suspect did.
func ChangeSentence(c query.Change) string {
	if lead := changeLead(c); lead != "" {
		return changeHeadline(c) + " " + lead
	}
	return changeHeadline(c)
}

func changeHeadline(c query.Change) string {
	verb := "rose"
	if c.Fell() {
		verb = "fell"
	}
	return fmt.Sprintf("%s %s from %s to %s on %s.", c.Metric.Title(), verb, formatPercent(c.Before), formatPercent(c.After), dayName(c.At))
}

// dayName writes "4 June", in t's own zone.
func dayName(t time.Time) string { return t.Format("2 January") }

// changeLead is the sentence about the strongest suspect, or empty if there is none.
func changeLead(c query.Change) string {
	if len(c.Suspects) == 0 {
		return ""
	}
	s := c.Suspects[0]
	when, share := "From then on", s.MissesAfter
	if !c.Fell() {
		when, share = "Until then", s.MissesBefore
	}
	switch {
	case s.Kind == query.KindRival:
		return fmt.Sprintf("%s %s won %s of the misses.", when, s.Value, formatRate(share))
	case s.Kind == query.KindCause:
		return fmt.Sprintf("%s %s of the misses were “%s”.", when, formatRate(share), traitValue(s.Trait))
	case s.Clue == stats.Timing:
		return fmt.Sprintf("That is when %s %s came into use.", traitKind(s.Kind), s.Value)
	}
	return fmt.Sprintf("Runs with %s %s were then at %s, and the others at %s.", traitKind(s.Kind), traitValue(s.Trait), formatRate(s.With), formatRate(s.Without))
}

func formatRate(r stats.Rate) string { return formatShare(r.K, r.N) }

// traitKind names a kind of trait in lower case.
func traitKind(kind string) string {
	if name, ok := (query.Trait{Kind: kind}).Attr(); ok {
		return name
	}
	if kind == query.KindWith {
		return "loaded with"
	}
	return kind
}

func traitValue(t query.Trait) string {
	if t.Kind == query.KindCause {
		return cause.Cause(t.Value).Title()
	}
	return cmp.Or(t.Value, "not set")
}

// suspectEvidence completes a sentence that begins with the suspect's name.
func suspectEvidence(c query.Change, s query.Suspect) string {
	switch s.Clue {
	case stats.Contrast:
		return fmt.Sprintf("is at %s, against %s in the other runs of those days", formatRate(s.With), formatRate(s.Without))
	case stats.Timing:
		return fmt.Sprintf("came in with the change and is at %s, against %s before", formatRate(s.With), formatRate(s.Without))
	}
	verb := "makes up"
	if s.Kind == query.KindRival {
		verb = "won"
	}
	if !c.Fell() {
		return fmt.Sprintf("had %s of the misses before, and %s after", formatRate(s.MissesBefore), formatRate(s.MissesAfter))
	}
	return fmt.Sprintf("%s %s of the misses, against %s before", verb, formatRate(s.MissesAfter), formatRate(s.MissesBefore))
}

// suspectRuns picks the runs behind a suspect's figure, and counts them.
func suspectRuns(f query.Filter, c query.Change, s query.Suspect) (query.Filter, int64) {
	switch {
	case s.Clue != stats.Misses:
		return c.Runs(f, c.At, c.NearTo).WithTrait(s.Trait), s.With.N
	case c.Fell():
		return c.Runs(f, c.At, c.To).WithTrait(s.Trait).WithTally(c.Metric, triage.Miss), s.MissesAfter.K
	}
	return c.Runs(f, c.From, c.At).WithTrait(s.Trait).WithTally(c.Metric, triage.Miss), s.MissesBefore.K
}

// suspectURL links to a version's diff, and to the runs of any other suspect. The change was found under f.
func suspectURL(f query.Filter, c query.Change, s query.Suspect) string {
	if s.Kind == query.KindVersion {
		return versionDiffURL(c.Skill, s.Value)
	}
	runs, _ := suspectRuns(f, c, s)
	return RunsURL(runs)
}

// versionDiffURL links to what a version changed.
func versionDiffURL(skill, label string) string {
	return skillSubURL(skill, "/diff", url.Values{"b": {label}})
}

// suspectLink says where suspectURL leads.
func suspectLink(f query.Filter, c query.Change, s query.Suspect) Link {
	if s.Kind == query.KindVersion {
		return Link{"See the diff", suspectURL(f, c, s)}
	}
	_, runs := suspectRuns(f, c, s)
	return Link{formatCountOf(runs, "run"), suspectURL(f, c, s)}
}

// changeDetail gives the dates that the sentence leaves out.
func changeDetail(c query.Change) string {
	zone := c.At.Location()
	detail := "Began " + formatDate(c.At, zone)
	if !c.Earliest.Equal(c.Latest) {
		detail = fmt.Sprintf("Began between %s and %s", c.Earliest.Format("2 Jan"), formatDate(c.Latest, zone))
	}
	if !c.Lasts {
		detail += ", lasted until " + c.To.Add(-time.Millisecond).Format("2 Jan")
	}
	return detail
}

func changeTone(c query.Change) Tone {
	switch {
	case !c.Fell():
		return ToneGood
	case c.Lasts:
		return ToneBad
	}
	return ToneNeutral
}

// compareChangeURL puts the two levels of a change side by side, and sets the misses of both against the followed runs.
func compareChangeURL(f query.Filter, c query.Change) string {
	q := c.Runs(f, c.From, c.To).WithTally(c.Metric, triage.Miss).Values()
	for name, t := range map[string]time.Time{"a_from": c.From, "a_to": c.At, "b_from": c.At, "b_to": c.To} {
		q.Set(name, t.UTC().Format(time.RFC3339Nano))
	}
	return pageURL("/compare", q)
}

// changeMarks points out the changes in a metric of f's skill on a chart.
func changeMarks(f query.Filter, m query.Metric, changes []query.Change) []Mark {
	var marks []Mark
	for _, c := range changes {
		if c.Skill == f.Skill && c.Metric == m {
			marks = append(marks, Mark{At: c.At, Label: strings.TrimSuffix(changeHeadline(c), "."), Href: ChangesURL(f.AnyOutcome()), Change: true})
		}
	}
	return marks
}
