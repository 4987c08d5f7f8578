package views

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

func TestCallsArePairedByTheirRulesFirst(t *testing.T) {
	rows := func(commands string) (rows []timelineRow) {
		for _, command := range strings.Fields(commands) {
			row := timelineRow{call: &run.Call{Command: command}}
			if command == "deploy" {
				row.marks = []callMark{{Link: Link{Text: "guarded action"}}}
			}
			rows = append(rows, row)
		}
		return rows
	}
	command := func(row timelineRow) string {
		if row.call == nil {
			return ""
		}
		return row.call.Command
	}
	// By their commands alone, ls and cat would be paired, and the two deploys would not.
	var got [][3]string
	for _, p := range pairByRules(rows("pwd tag deploy ls cat"), rows("pwd ls cat deploy")) {
		got = append(got, [3]string{command(p.this), command(p.good), p.sign()})
	}
	want := [][3]string{{"pwd", "pwd", ""}, {"tag", "ls", "only"}, {"", "cat", "only"}, {"deploy", "deploy", ""}, {"ls", "", "only"}, {"cat", "", "only"}}
	if d := cmp.Diff(want, got); d != "" {
		t.Error(d)
	}
}
