package views

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/format"
	"github.com/skilltriage/skilltriage/internal/core/run"
)

const (
	// A timeline of up to unfoldedCalls calls is shown whole.
	unfoldedCalls = 40
	// A fold holds from minFold to maxFold rows.
	minFold = 4
	maxFold = 250
	// drawnCalls bounds the folded calls in one page. A fold beyond them is a link to the page that has it.
	drawnCalls = 2500
	// commandShown is how many characters of a command a row shows. The rest comes on demand, with the output.
	commandShown = 160
	// toolShown is how many characters of a tool's name fit in its column.
	toolShown = 9
)

// callMark says what a call means to a rule.
type callMark struct {
	Link
	tone Tone
}

// timelineRow is a call or, if it has none, something that happened between two calls.
type timelineRow struct {
	call  *run.Call
	place int
	// anchor is empty for a call whose number was used before.
	anchor string
	marks  []callMark
	// turnURL is set for a call of another turn.
	turnURL string

	event     callMark
	eventNote string
}

func (row timelineRow) notable() bool { return row.call == nil || row.marks != nil }

// tone is that of the worst of the row's marks.
func (row timelineRow) tone() Tone {
	for _, t := range []Tone{ToneBad, ToneWarn, ToneGood} {
		if slices.ContainsFunc(row.marks, func(m callMark) bool { return m.tone == t }) {
			return t
		}
	}
	return ToneNeutral
}

// timeline returns the run's calls with its loads and compactions between them.
func (r RunView) timeline() []timelineRow {
	marks := r.callMarks()
	rows := r.rowsOfTurns(marks, func(turn int) bool { return turn < r.Turn })
	events := loadEvents(r.Run)
	numbered := map[int]bool{}
	for i := range r.Run.Calls {
		call := &r.Run.Calls[i]
		for len(events) > 0 && events[0].before <= call.I {
			rows, events = append(rows, events[0].row), events[1:]
		}
		row := timelineRow{call: call, place: i, marks: marks.byCall[call]}
		if !numbered[call.I] {
			numbered[call.I], row.anchor = true, callAnchor(call.I)
		}
		rows = append(rows, row)
	}
	for _, e := range events {
		rows = append(rows, e.row)
	}
	return append(rows, r.rowsOfTurns(marks, func(turn int) bool { return turn > r.Turn })...)
}

// timedEvent is a row that stands before the first call with at least the given number.
type timedEvent struct {
	before int
	row    timelineRow
}

func loadEvents(r *run.Record) []timedEvent {
	var events []timedEvent
	for i := range r.Injected {
		in := &r.Injected[i]
		if lostBeforeTurn(in) {
			continue
		}
		load := timedEvent{-1, timelineRow{event: callMark{Link{Text: in.Name + " loaded"}, ToneAccent}, eventNote: howLoaded(in)}}
		if in.At != nil {
			load.before = *in.At + 1
		}
		events = append(events, load)
		if in.LostAt != nil {
			events = append(events, timedEvent{*in.LostAt, timelineRow{event: callMark{Link{Text: "Compaction"}, ToneWarn}, eventNote: "dropped the text of " + in.Name}})
		}
	}
	slices.SortStableFunc(events, func(a, b timedEvent) int { return cmp.Compare(a.before, b.before) })
	return events
}

func foldCalls(rows []timelineRow) []rowGroup[timelineRow] {
	if len(rows) <= unfoldedCalls {
		return []rowGroup[timelineRow]{{rows: rows}}
	}
	return foldAround(rows, timelineRow.notable, minFold, maxFold)
}

func foldSummary(s rowGroup[timelineRow]) string {
	calls := make([]run.Call, len(s.rows))
	for i, row := range s.rows {
		calls[i] = *row.call
	}
	return fmt.Sprintf("Calls %d–%d · %s", calls[0].I, calls[len(calls)-1].I, callsSummary(calls))
}

func (r RunView) draws(s rowGroup[timelineRow]) bool {
	place := s.rows[0].place
	return place >= r.FirstCall && place-r.FirstCall < drawnCalls
}

func (r RunView) foldURL(s rowGroup[timelineRow]) string {
	return r.link(api.RunPage, "first", strconv.Itoa(s.rows[0].place)) + "#" + callAnchor(s.rows[0].call.I)
}

// callsSummary writes "31 calls, 2 failed, 2 min 25 s".
func callsSummary(calls []run.Call) string {
	failed, took := 0, time.Duration(0)
	for i := range calls {
		if callEnding(&calls[i]).tone == ToneBad {
			failed++
		}
		took += callTime(&calls[i])
	}
	summary := format.CountOf(len(calls), "call")
	if failed > 0 {
		summary += ", " + format.Count(failed) + " failed"
	}
	if took > 0 {
		summary += ", " + format.Duration(took)
	}
	return summary
}

func callTime(c *run.Call) time.Duration {
	if c.MS == nil {
		return 0
	}
	return time.Duration(*c.MS) * time.Millisecond
}

func longestCall(calls []run.Call) time.Duration {
	longest := time.Millisecond
	for i := range calls {
		longest = max(longest, callTime(&calls[i]))
	}
	return longest
}

// callEnding says how a call ended. A tool that is no command has no exit code to miss, and importers write its success and
// failure as 0 and 1.
func callEnding(c *run.Call) callMark {
	switch {
	case c.Status != "":
		return callMark{Link{Text: string(c.Status)}, ToneWarn}
	case c.Exit != nil && *c.Exit == 1 && c.Command == "":
		return callMark{Link{Text: "failed"}, ToneBad}
	case c.Exit != nil && *c.Exit != 0:
		return callMark{Link{Text: "exit " + strconv.Itoa(*c.Exit)}, ToneBad}
	case c.Exit != nil && c.Command == "":
		return callMark{Link{Text: "ok"}, ToneNeutral}
	case c.Exit != nil:
		return callMark{Link{Text: "exit 0"}, ToneNeutral}
	case c.Command != "":
		return callMark{Link{Text: "exit unknown"}, ToneNeutral}
	}
	return callMark{tone: ToneNeutral}
}

func callSubject(c *run.Call) string { return cmp.Or(c.Command, c.Path, c.Skill, c.Input) }

// callGaps says what the record lacks of a call.
func callGaps(c *run.Call) (gaps []string) {
	if c.CallsMissing {
		gaps = append(gaps, "its calls are missing")
	}
	if c.Overlaps > 0 {
		gaps = append(gaps, "ran on in the background for "+format.CountOf(c.Overlaps, "call"))
	}
	return gaps
}

// callLine returns the start of what a call was given, on one line, and whether that leaves anything out.
func callLine(c *run.Call) (line string, cut bool) {
	whole := strings.TrimSpace(callSubject(c))
	first, _, _ := strings.Cut(whole, "\n")
	line = fmt.Sprintf("%.*s", commandShown, first)
	if line != whole {
		return line + " …", true
	}
	return line, false
}

func hasDetail(c *run.Call) bool {
	_, cut := callLine(c)
	return cut || c.Input != "" || c.Output != ""
}

func (r RunView) detailURL(row timelineRow) string {
	return r.link(api.CallPage, "place", strconv.Itoa(row.place))
}
