package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

func TestFromTheOverviewToAConfirmedFix(t *testing.T) {
	s := skippedChecks(t, "a")
	tab := browser.Open(t, s.URL)
	tab.ClickText("#problems", "team/ship: check skipped")
	tab.WaitText("#summary", "3 of 4 runs")
	tab.WaitText("#summary", "make check")
	tab.Clipboard()
	tab.Click("#copy-brief")
	tab.Until(`document.querySelector('#copy-brief.copied')`)
	if brief := tab.Clipboard(); !strings.HasPrefix(brief, "# team/ship: check skipped") || !strings.Contains(brief, "## What to change") || strings.Contains(brief, "ship on day") {
		t.Errorf("the brief is wrong, or has a request:\n%s", brief)
	}

	tab.Fill("textarea[name=note]", "Move the check up")
	tab.Fill("input[name=owner]", "kim")
	tab.ClickText("#state", "Assign")
	tab.WaitText("#state dl", "kim")
	tab.Until(`document.querySelector('textarea[name=note]').value === 'Move the check up'`)
	tab.ClickText("#notes", "Add note")
	tab.WaitText("#notes ul", "Move the check up")

	tab.Fill("select[name=version]", "next")
	tab.ClickText("#state", "Resolve")
	tab.WaitText("#fix", "Too early to tell")
	s.PostVersion("team/ship", "v3", "2024-06-06T00:00:00Z", "First, run make check.")
	for i := range 20 {
		s.PostRuns(fmt.Sprintf(`{"run_id": "fixed-%d", "ts": "2024-06-07T10:%02[1]d:00Z", "skills_injected": [{"name": "team/ship", "version": "v3"}],
			"tool_calls": [{"command": "make check && ship", "exit": 0}]}`, i))
	}
	tab.ClickText("header", "Problems")
	tab.ClickText("#problems", "Resolved 1")
	tab.WaitText("#problems table", "Resolved in v3 · 75% before, 0% since (0 of 20) · confirmed")

	tab.ClickText("#problems table", "check skipped")
	tab.ClickText("#state", "Start a postmortem")
	tab.Until(`document.querySelector('input[name=title]')?.value === 'team/ship: check skipped'`)
	tab.ClickText("main", "Save postmortem")
	tab.WaitText(".postmortem", "State: resolved, kim")
}

func TestDisputingAVerdictAndUndoingThat(t *testing.T) {
	s := skippedChecks(t, "a")
	tab := browser.Open(t, s.URL+"/runs/b")
	tab.Fill("textarea[name=note]", "CI ran it")
	tab.ClickText("#verdict", "This verdict is wrong")
	tab.WaitText("#verdict", "someone said that this verdict is wrong")
	tab.WaitText("#marks", "CI ran it")
	tab.Go(s.URL + "/problems")
	tab.WaitText("#problems table", "2 of 3")
	tab.Go(s.URL + "/skills/team%2Fship/rules")
	tab.WaitText("#disputes", "settle 0 of 1")
	tab.Fill("textarea[name=draft]", "rules: [{id: ships, step: {command: ship}}]")
	tab.WaitText("#disputes", "settle 1 of 1")
	tab.Go(s.URL + "/runs/b")
	tab.ClickText("#verdict", "Undo the dispute")
	tab.ClickText("#verdict", "Its problem")
	tab.WaitText("#summary", "3 of 4 runs")
}

// threeTurns is a session that loads a skill, carries it, and ships without the check.
func threeTurns(s *apptest.Server) {
	for turn, rest := range []string{
		`"skills_injected": [{"name": "team/ship", "version": "v2", "via": "model", "at": 1}], "tool_calls": [{"i": 1, "name": "Skill"}]`,
		`"skills_injected": [{"name": "team/ship", "version": "v2", "via": "carried"}], "tool_calls": []`,
		`"skills_injected": [{"name": "team/ship", "version": "v2", "via": "carried"}], "tool_calls": [{"command": "ship", "exit": 0}]`,
	} {
		s.PostRuns(fmt.Sprintf(`{"run_id": "t%d", "session_id": "s/1", "ts": "2024-06-05T12:0%[1]d:00Z", "request": "step %[1]d", %s}`, turn+1, rest))
	}
}

func TestASessionsPageAndReportingACarriedSkill(t *testing.T) {
	s := skippedChecks(t, "a")
	threeTurns(s)
	tab := browser.Open(t, s.URL+"/runs/t2")
	tab.ClickText("#session", "Timeline")
	tab.WaitText("#turn-1", "Loaded: chosen by the model")
	tab.Until(`document.querySelector('#turn-2:target .lane.carried.goes-on')`)
	tab.WaitText("#turn-3", "Disregarded")
	tab.ClickText("#turn-2", "step 2")
	tab.Fill("textarea[name=note]", "It said nothing")
	tab.ClickText("#marks", "Report a failure of team/ship")
	tab.WaitText("#verdict", "Unexplained")
	tab.WaitText("#marks", "It said nothing")
}
