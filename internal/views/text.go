package views

import (
	"fmt"
	"strconv"

	"github.com/skilltriage/skilltriage/internal/coverage"
	"github.com/skilltriage/skilltriage/internal/derive"
	"github.com/skilltriage/skilltriage/internal/query"
	"github.com/skilltriage/skilltriage/internal/rule"
)

// TextData is a skill's text as a coverage report.
type TextData struct {
	Filter   query.Filter
	Choices  query.Choices
	Text     coverage.Text
	Coverage Fetched[query.Coverage]
	// Line and Group pick the runs to list, if any.
	Line  string
	Group coverage.Group
	// Progress is nil unless the skill's runs are being judged again.
	Progress *Rejudging
}

// TextURL links to a skill's text.
func TextURL(name string, f query.Filter) string { return skillSubURL(name, "/text", f.Values()) }

// LineURL links to the line of a skill's text that has a rule.
func LineURL(name string, f query.Filter, id string) string {
	return TextURL(name, f) + "#" + itemAnchor(id)
}

func itemAnchor(id string) string { return "rule-" + id }

func (d TextData) runsURL(id string, g coverage.Group) string {
	q := d.Filter.Values()
	q.Set("line", id)
	q.Set("show", string(g))
	return skillSubURL(d.Filter.Skill, "/text", q) + "#" + itemAnchor(id)
}

func (d TextData) headline() string {
	checkable, all := d.Text.Counts()
	if all == 0 {
		return "No instruction could be read from this text"
	}
	return fmt.Sprintf("%d of %s can be checked", checkable, formatCountOf(all, "instruction"))
}

func (d TextData) note() string {
	c := d.Coverage.Value
	note := formatCountOf(c.Uses, "use")
	if c.Cut {
		note = "the latest " + note + ", since " + formatDate(c.Oldest, d.Filter.Location())
	}
	if d.Text.Label == "" {
		return note
	}
	return d.Text.Label + " · " + note
}

// textRow is a line of a skill's text, with the items that begin on it. Its number is 0 if the text has no such line.
type textRow struct {
	number int
	text   string
	items  []coverage.Item
	// marked says that the line is part of an item that can be checked.
	marked bool
}

func (row textRow) notable() bool {
	for _, item := range row.items {
		if item.Grade != derive.ForAReader {
			return true
		}
	}
	return row.marked
}

func (row textRow) label() string {
	if row.number == 0 {
		return ""
	}
	return strconv.Itoa(row.number)
}

func textRows(t coverage.Text) []textRow {
	rows := make([]textRow, len(t.Lines))
	for i, line := range t.Lines {
		rows[i] = textRow{number: i + 1, text: line}
	}
	listed := textRow{text: "description: " + t.Description}
	var unplaced []textRow
	for _, item := range t.Items {
		switch first := item.Lines.First; {
		case first > 0 && first <= len(rows):
			rows[first-1].items = append(rows[first-1].items, item)
			for line := first; item.Checkable() && line <= min(item.Lines.Last, len(rows)); line++ {
				rows[line-1].marked = true
			}
		case item.ID == derive.NeedID && t.Description != "":
			listed.items, listed.marked = []coverage.Item{item}, true
		default:
			unplaced = append(unplaced, textRow{text: "(a rule that quotes no line of this text)", items: []coverage.Item{item}})
		}
	}
	if t.Description != "" {
		rows = append([]textRow{listed}, rows...)
	}
	return append(rows, unplaced...)
}

const (
	// A text of up to unfoldedLines is shown whole. In a longer one, folds hold at least minTextFold lines.
	unfoldedLines = 60
	minTextFold   = 8
)

func foldText(rows []textRow) []stretch[textRow] {
	if len(rows) <= unfoldedLines {
		return []stretch[textRow]{{rows: rows}}
	}
	return foldAround(rows, textRow.notable, minTextFold, len(rows))
}

func textFoldTitle(rows []textRow) string {
	title, readers := fmt.Sprintf("Lines %d–%d", rows[0].number, rows[len(rows)-1].number), 0
	for _, row := range rows {
		readers += len(row.items)
	}
	if readers > 0 {
		title += " · " + formatCountOf(readers, "instruction") + " for a reader"
	}
	return title
}

// gradeOf names an item's standing.
func gradeOf(item coverage.Item) (string, Tone) {
	switch {
	case item.Own:
		return "own rule", ToneAccent
	case item.InForce:
		return "certain", ToneAccent
	case item.Off:
		return "turned off", ToneNeutral
	case item.Grade == derive.Observed:
		return "observed", ToneNeutral
	}
	return "proposed", ToneWarn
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

// lineFigure is a count of a line's runs, in words.
type lineFigure struct {
	text  string
	group coverage.Group
	tone  Tone
}

// lineFigures says what became of an item. Counts of nothing are left out, but for the one that answers the line.
func lineFigures(item coverage.Item, t coverage.Tally) (figures []lineFigure) {
	add := func(g coverage.Group, tone Tone, format string, always bool) {
		if n := t.Count(g); n > 0 {
			figures = append(figures, lineFigure{fmt.Sprintf(format, formatCount(n)), g, tone})
		} else if always {
			figures = append(figures, lineFigure{text: fmt.Sprintf(format, "0")})
		}
	}
	uses := t.Count(coverage.Used, coverage.Unused)
	switch {
	case item.Need != nil:
		figures = append(figures, lineFigure{text: "needed " + formatCount(t.Count(coverage.Done, coverage.Skipped))})
		add(coverage.Done, ToneGood, "loaded %s", false)
		add(coverage.Skipped, ToneBad, "missed %s", false)
		return figures
	case item.Grade == derive.Observed:
	case item.Rule.Mode == rule.Forbid:
		add(coverage.Skipped, ToneBad, "broken %s", uses > 0 || t.Count(coverage.Done) > 0)
		add(coverage.Unknown, ToneWarn, "unknown %s", false)
		return figures
	default:
		add(coverage.Done, ToneGood, map[bool]string{true: "started %s", false: "done %s"}[item.Rule.Mode == rule.Starts], false)
		add(coverage.Skipped, ToneBad, "skipped %s", false)
		add(coverage.Failed, ToneBad, "failed %s", false)
		add(coverage.Unknown, ToneWarn, "unknown %s", false)
	}
	verb := map[rule.Kind]string{rule.Read: "read", rule.Command: "run"}[item.Rule.Calls[0].Kind]
	if verb == "" {
		verb = "used"
	}
	add(coverage.Used, ToneNeutral, verb+" in %s of "+formatCountOf(uses, "use"), uses > 0)
	if t.FailedTimes > 0 {
		figures = append(figures, lineFigure{fmt.Sprintf("ended in errors %d of %s", t.FailedTimes, formatCountOf(t.Times, "time")), coverage.Errors, ToneBad})
	}
	return figures
}

// share is how much of what was due was done, and whether anything was due.
func share(item coverage.Item, t coverage.Tally) (float64, bool) {
	due := t.Count(coverage.Done, coverage.Skipped, coverage.Failed)
	return float64(t.Count(coverage.Done)) / float64(max(due, 1)), due > 0 && (item.Rule == nil || item.Rule.Mode != rule.Forbid)
}

func wouldFlag(t coverage.Tally) string {
	return "would flag " + formatCount(t.Count(coverage.Skipped, coverage.Failed))
}

// inOneRun says what became of an item in a single run, or nothing if the run had no bearing on it.
func inOneRun(item coverage.Item, t coverage.Tally) (word, text string, tone Tone) {
	skipped := "skipped"
	switch {
	case item.Need != nil:
		skipped = "missed"
	case item.Rule.Mode == rule.Forbid:
		skipped = "broken"
	}
	for _, f := range []lineFigure{
		{skipped, coverage.Skipped, ToneBad}, {"failed", coverage.Failed, ToneBad}, {"unknown", coverage.Unknown, ToneWarn},
		{"done", coverage.Done, ToneGood}, {"errors", coverage.Errors, ToneWarn}, {"used", coverage.Used, ToneNeutral}, {"not used", coverage.Unused, ToneNeutral},
	} {
		if runs := t.Runs[f.group]; runs != nil {
			return f.text, runs[0].Text, f.tone
		}
	}
	return "", "", ToneNeutral
}
