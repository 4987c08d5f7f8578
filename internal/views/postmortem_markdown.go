package views

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/api/postmortem"
	"github.com/skilltriage/skilltriage/internal/core/diff"
	"github.com/skilltriage/skilltriage/internal/core/format"
	"github.com/skilltriage/skilltriage/internal/core/stats"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// export writes a postmortem as Markdown, with a table in the place of each chart.
type export struct {
	markdown
	postmortem.Postmortem
	origin string
}

// PostmortemMarkdown returns a postmortem as a Markdown document. Its links lead to the server at origin.
func PostmortemMarkdown(origin string, p postmortem.Postmortem) string {
	e := &export{Postmortem: p, origin: origin}
	for _, section := range []func(){
		e.opening, e.ownTables, e.changes, e.chosenRuns, e.edit, e.holdouts, e.comparisons,
		e.distribution, e.rates, e.ratesOverTime, e.timelines, e.skills, e.versions,
	} {
		section()
	}
	return strings.TrimSuffix(e.String(), "\n")
}

func (e *export) opening() {
	e.heading(1, e.Title)
	e.text(savedLine(e.Postmortem) + ".")
	e.links(Link{"This postmortem", e.origin + api.PostmortemPage.Path(e.ID)}, Link{"The live view", e.origin + e.View.String()})
	var filters []string
	for _, f := range viewFacts(e.View, e.Searched) {
		filters = append(filters, f.name+": "+f.value)
	}
	e.list(filters)
	if e.Notes != "" {
		e.heading(2, "Notes")
		e.text(e.Notes)
	}
}

func (e *export) ownTables() {
	for _, t := range e.Tables {
		e.table(t.Title, t.Head, t.Rows)
	}
}

func (e *export) changes() {
	if len(e.Changes) > 0 {
		e.heading(2, "What changed")
	}
	for _, c := range e.Changes {
		e.text(c.Skill + ": " + c.Sentence())
		var suspects []string
		for _, s := range c.Suspects {
			suspects = append(suspects, fmt.Sprintf("Suspect: %s %s %s.", s.KindTitle(), s.ValueTitle(), suspectEvidence(c, s)))
		}
		e.list(suspects)
	}
}

func (e *export) chosenRuns() {
	zone := e.View.Filter.Location()
	if len(e.Runs) > 0 {
		e.heading(2, "Chosen runs")
	}
	for _, r := range e.Runs {
		e.links(Link{r.ID + ", " + format.Time(r.Time, zone), e.origin + api.VerdictURL(r.ID, e.View.Filter)})
		var lines []string
		for _, v := range r.Verdicts {
			lines = append(lines, v.Bucket.Title()+": "+v.Finding+" ("+verdictDetail(v)+")")
			if v.Fix != "" && v.Bucket.Failed() {
				lines = append(lines, "Next: "+v.Fix)
			}
		}
		if lines == nil {
			lines = []string{"No verdict."}
		}
		if len(r.Attributes) > 0 {
			lines = append(lines, attributeLine(r.Attributes))
		}
		e.list(lines)
	}
}

func (e *export) edit() {
	if e.Edit == nil {
		return
	}
	signs := map[diff.Op]string{diff.Same: " ", diff.Removed: "-", diff.Added: "+"}
	var lines []string
	for _, h := range e.Edit.Diff.Hunks {
		lines = append(lines, fmt.Sprintf("@@ line %d @@", cmp.Or(h.Lines[0].New, h.Lines[0].Old)))
		for _, line := range h.Lines {
			text := signs[line.Op]
			for _, span := range line.Spans {
				text += span.Text
			}
			lines = append(lines, text)
		}
	}
	e.heading(2, "The edit from "+e.Edit.Before+" to "+e.Edit.After)
	e.code("diff", lines)
}

func (e *export) holdouts() {
	if e.Holdouts == nil {
		return
	}
	var rows [][]string
	for _, h := range e.Holdouts.Rows {
		rows = append(rows, []string{
			cmp.Or(h.Value, "not set"), h.Version, formatSpan(h.Overdue()), format.Count(h.Runs), format.Time(h.Last, e.View.Filter.Location()),
		})
	}
	e.table("Who ran an old version", []string{e.Holdouts.Attribute, "Old version", "Ran on for", "Runs", "Last loaded"}, rows)
}

func (e *export) comparisons() {
	if e.Contrast != nil {
		e.heading(2, "Against the followed runs")
		e.text(ContrastSentence(*e.Contrast))
		var rows [][]string
		for _, t := range e.Contrast.Traits {
			if t.SetsApart {
				rows = append(rows, []string{t.KindTitle(), t.Value, rateText(t.InGroup), rateText(t.InFollowed)})
			}
		}
		e.table("What sets them apart", []string{"Kind", "Value", "These runs", "Followed runs"}, rows)
	}
	e.comparison("Two versions", e.TwoVersions)
	e.comparison("Two periods", e.TwoPeriods)
}

func (e *export) comparison(title string, c *api.Comparison) {
	if c == nil {
		return
	}
	var rows [][]string
	for _, m := range c.Measures {
		reading, _ := measureReading(m)
		difference := "–"
		if d := m.Difference; m.A.N > 0 && m.B.N > 0 {
			difference = fmt.Sprintf("%s points (%s to %s)", formatPoints(d.Value), formatPoints(d.Low), formatPoints(d.High))
		}
		rows = append(rows, []string{measureName(m), reading, rateText(m.A), rateText(m.B), difference})
	}
	f := e.View.Filter
	e.table(title, []string{"Measure", "Reading", "A: " + sideName(f, c.A), "B: " + sideName(f, c.B), "B minus A"}, rows)
}

func (e *export) distribution() {
	var rows [][]string
	for _, b := range append(failuresBySize(e.Distribution), otherOutcomes(e.Distribution)...) {
		var causes []string
		for _, c := range b.Causes {
			causes = append(causes, causeText(c.Cause, c.Rival)+" "+format.Count(c.Count))
		}
		rows = append(rows, []string{b.Bucket.Title(), format.Count(b.Count), strings.Join(causes, ", ")})
	}
	e.table("Why it failed", []string{"Bucket", "Verdicts", "Causes"}, rows)
}

func (e *export) rates() {
	var rows [][]string
	for _, m := range api.Metrics() {
		var misses []string
		for _, miss := range missBars(e.View.Filter, m, e.Misses[m]) {
			misses = append(misses, miss.Label+" "+format.Count(miss.Count))
		}
		rows = append(rows, []string{m.Title(), rateText(e.Rates.Total.Of(m)), strings.Join(misses, ", ")})
	}
	rows = append(rows, []string{"Unknown", rateText(e.Rates.Total.NotJudged), ""})
	e.table("Rates", []string{"Rate", "Value, with counts and 95% interval", "Misses"}, rows)
}

func (e *export) ratesOverTime() {
	var rows [][]string
	for _, p := range e.Rates.Points {
		from, to := e.Rates.Clip(p.T, p.End)
		rows = append(rows, ratesRow(format.Period(from, to, e.View.Filter.Location()), p.Rates))
	}
	e.table("Rates per "+string(e.Rates.Step), ratesColumns("Period"), rows)
}

func (e *export) timelines() {
	e.timeline(bucketChartTitle(e.View.Filter, e.Failures), e.Failures, func(key string) string { return triage.Bucket(key).Title() })
	e.timeline("Versions in use "+perStep(e.VersionsInUse), e.VersionsInUse, func(key string) string { return cmp.Or(key, "not known") })
}

func (e *export) timeline(title string, t api.Timeline, name func(key string) string) {
	var rows [][]string
	for _, p := range t.Periods {
		var counts []string
		for _, key := range t.Keys {
			if n := p.Counts[key]; n > 0 {
				counts = append(counts, name(key)+" "+format.Count(n))
			}
		}
		if counts != nil {
			rows = append(rows, []string{format.Period(p.From, p.To, e.View.Filter.Location()), strings.Join(counts, ", ")})
		}
	}
	e.table(title, []string{"Period", "Verdicts"}, rows)
}

func (e *export) skills() {
	var rows [][]string
	for _, u := range e.Skills {
		failures := "not checked"
		if u.Checked() > 0 {
			failures = format.Count(u.Failures())
		}
		rows = append(rows, append(ratesRow(u.Skill, e.SkillRates[u.Skill].Total), format.Count(u.Checked()), failures))
	}
	e.table("Skills", append(ratesColumns("Skill"), "Checked", "Failures"), rows)
}

func (e *export) versions() {
	var rows [][]string
	for _, v := range e.VersionRates {
		rows = append(rows, ratesRow(cmp.Or(v.Version, "not known"), v.Rates))
	}
	e.table("Rates by version", ratesColumns("Version"), rows)
}

func ratesColumns(first string) []string {
	return []string{first, "Verdicts", "Activation", "Compliance"}
}

func ratesRow(name string, r api.Rates) []string {
	return []string{name, format.Count(r.Verdicts()), rateText(r.Activation), rateText(r.Compliance)}
}

// rateText writes "61% (412/675, 57–65%)", or a dash for a rate with no runs.
func rateText(r stats.Rate) string {
	if r.N == 0 {
		return "–"
	}
	return format.Rate(r) + " (" + rateDetail(r) + ")"
}
