package views

import (
	"cmp"
	"fmt"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/coverage"
	"github.com/skilltriage/skilltriage/internal/core/derive"
	"github.com/skilltriage/skilltriage/internal/core/format"
	"github.com/skilltriage/skilltriage/internal/core/rule"
)

// highlightsShown fills two rows of a wide page.
const highlightsShown = 4

// TextData is a skill's text as a coverage report.
type TextData struct {
	Filter   api.Filter
	Choices  api.Choices
	Text     coverage.Text
	Coverage Fetched[api.Coverage]
	// Projects have a copy of their own, and the one of Project is shown.
	Projects []string
	Project  string
	// Line and Group pick the runs to list, if any. The group of uses with no line is all that loaded the skill.
	Line  string
	Group coverage.Group
	// Progress is nil unless the skill's runs are being judged again.
	Progress *Rejudging
}

// LineURL links to the line of a skill's text that has a rule.
func LineURL(name string, f api.Filter, id string) string {
	return api.TextURL(name, f) + "#" + itemAnchor(id)
}

func itemAnchor(id string) string { return "rule-" + id }

// runsURL links to the list of a line's runs, which opens beside it.
func (d TextData) runsURL(id string, g coverage.Group) string {
	q := d.Filter.Values()
	q.Set("show", string(g))
	if id == "" {
		return api.TextPage.URL(q, d.Filter.Skill) + "#text"
	}
	q.Set("line", id)
	return api.TextPage.URL(q, d.Filter.Skill) + "#" + itemAnchor(id)
}

func (d TextData) known() bool { return len(d.Text.Lines) > 0 || len(d.Text.Items) > 0 }

func (d TextData) headline() string {
	checkable, all := d.Text.Counts()
	if all == 0 {
		return "No instruction could be read from this text"
	}
	return fmt.Sprintf("%d of %s can be checked", checkable, format.CountOf(all, "instruction"))
}

func (d TextData) tone(item coverage.Item) Tone {
	return outcomeTone(item, d.Coverage.Value.Line(item.ID))
}

func (d TextData) highlights() []coverage.Highlight {
	all := coverage.Highlights(d.Text, &d.Coverage.Value.Report)
	return all[:min(len(all), highlightsShown)]
}

func describeItem(item coverage.Item) rule.Sentence {
	switch {
	case item.Need != nil:
		return (&rule.Set{NeededWhen: item.Need}).DescribeNeed()
	case item.Grade == derive.Observed:
		return item.Rule.Calls.Describe()
	}
	return item.Rule.Describe()
}

func forbids(item coverage.Item) bool { return item.Rule != nil && item.Rule.Mode == rule.Forbid }

// groupWord says what happened to an item in the runs of a group.
func groupWord(item coverage.Item, g coverage.Group) string {
	used := "used"
	if item.Rule != nil {
		used = cmp.Or(map[rule.Kind]string{rule.Read: "read", rule.Command: "run"}[item.Rule.Calls[0].Kind], used)
	}
	switch {
	case g == coverage.Done && item.Need != nil:
		return "loaded"
	case g == coverage.Done && forbids(item):
		return "kept"
	case g == coverage.Done && item.Rule.Mode == rule.Starts:
		return "started"
	case g == coverage.Failed && item.Rule != nil && item.Rule.Mode == rule.Starts:
		return "could not start"
	case g == coverage.Skipped && item.Need != nil:
		return "missed"
	case g == coverage.Skipped && forbids(item):
		return "broken"
	}
	words := map[coverage.Group]string{coverage.Used: used, coverage.Unused: "not " + used, coverage.Unseen: "not known", coverage.Errors: "ended in errors"}
	return cmp.Or(words[g], string(g))
}

var groupTones = map[coverage.Group]Tone{
	coverage.Done: ToneGood, coverage.Skipped: ToneBad, coverage.Failed: ToneBad, coverage.Unknown: ToneWarn, coverage.Errors: ToneBad,
}

// lineFigure is a count of a line's runs, in words. It has no group if there are no runs to list.
type lineFigure struct {
	text  string
	group coverage.Group
}

var outcomeGroups = []coverage.Group{coverage.Done, coverage.Skipped, coverage.Failed, coverage.Unknown}

// outcomeFigures say how an item's rule ended.
func outcomeFigures(item coverage.Item, t coverage.Tally) (figures []lineFigure) {
	if due := t.Count(coverage.Due); item.Need != nil && due > 0 {
		figures = append(figures, lineFigure{"needed " + format.Count(due), coverage.Due})
	}
	for _, g := range outcomeGroups {
		if n := t.Count(g); n > 0 {
			figures = append(figures, lineFigure{groupWord(item, g) + " " + format.Count(n), g})
		}
	}
	if figures == nil && forbids(item) && t.Count(coverage.Uses) > 0 {
		figures = append(figures, usesFigure("not broken", t.Count(coverage.Used)+t.Count(coverage.Unused), t))
	}
	return figures
}

// usageFiguresOf say how often what an item names was done, whatever its rule asks, and how that ended.
func usageFiguresOf(item coverage.Item, t coverage.Tally) (figures []lineFigure) {
	if t.Count(coverage.Uses) > 0 && !forbids(item) {
		figures = append(figures, usesFigure(groupWord(item, coverage.Used), t.Count(coverage.Used), t))
	}
	if t.FailedTimes > 0 && !forbids(item) {
		figures = append(figures, lineFigure{"ended in errors " + errorShare(t), coverage.Errors})
	}
	return figures
}

// usesFigure says in how many uses something happened, and of how many that is not known.
func usesFigure(what string, n int, t coverage.Tally) lineFigure {
	uses, unseen := t.Count(coverage.Uses), t.Count(coverage.Unseen)
	text := fmt.Sprintf("%s in %s of %s", what, format.Count(n), format.CountOf(uses, "use"))
	if unseen == uses {
		text = "not known in " + format.CountOf(uses, "use")
	} else if unseen > 0 {
		text += " (" + format.Count(unseen) + " not known)"
	}
	return lineFigure{text, coverage.Uses}
}

// errorShare leaves out the calls whose end is not known, and says so.
func errorShare(t coverage.Tally) string {
	text := format.Count(t.FailedTimes) + " of " + format.CountOf(t.KnownTimes(), "time")
	if t.UnknownTimes > 0 {
		text += " (" + format.Count(t.UnknownTimes) + " more not known)"
	}
	return text
}

// outcomeMix divides the runs in which an item was due. A ban has none, since it is due only where it is broken.
func outcomeMix(item coverage.Item, t coverage.Tally) (parts []Bar) {
	for _, g := range outcomeGroups {
		if n := t.Count(g); n > 0 && !forbids(item) {
			parts = append(parts, Bar{Label: groupWord(item, g), Count: int64(n), Tone: groupTones[g]})
		}
	}
	return parts
}

// highlightWords is a highlight's sentence around its figure, and the group that the figure leads to.
func highlightWords(h coverage.Highlight, t coverage.Tally) (lead rule.Sentence, figure lineFigure) {
	subject, word := h.Item.Subject().Describe(), groupWord(h.Item, h.Group)
	runs := format.Count(h.Count) + " of " + format.CountOf(h.Of, "run")
	words := func(text string) rule.Sentence { return rule.Sentence{{Text: text}} }
	switch {
	case h.Item.Need != nil:
		return append(append(words("Needed for "), subject...), words(", the skill was")...), lineFigure{"missed in " + runs, h.Group}
	case h.Group == coverage.Errors:
		return subject, lineFigure{"ended in errors " + errorShare(t), h.Group}
	case h.Group == coverage.Unused:
		if h.Item.Subject()[0].Kind == rule.Read {
			subject = rule.Sentence{{Text: h.Item.Subject()[0].Pattern, Code: true}}
		}
		return append(subject, words(" was")...), usageFiguresOf(h.Item, t)[0]
	case forbids(h.Item):
		return append(append(words("The ban on "), subject...), words(" was")...), lineFigure{"broken in " + format.CountOf(h.Count, "run"), h.Group}
	case h.Group == coverage.Skipped:
		subject = append(subject, words(" was")...)
	}
	return subject, lineFigure{word + " in " + runs, h.Group}
}

// inOneRun says what became of an item in a single run, or nothing if the run had no bearing on it.
func inOneRun(item coverage.Item, t coverage.Tally) (word, text string, tone Tone) {
	for _, g := range []coverage.Group{
		coverage.Skipped, coverage.Failed, coverage.Unknown, coverage.Done, coverage.Errors, coverage.Used, coverage.Unseen, coverage.Unused,
	} {
		if runs := t.Runs[g]; runs != nil {
			if item.InForce {
				tone = groupTones[g]
			}
			return groupWord(item, g), runs[0].Text, tone
		}
	}
	return "", "", ""
}
