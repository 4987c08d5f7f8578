package e2e

import (
	"strings"
	"testing"

	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
	"github.com/skilltriage/skilltriage/internal/testkit/browsertest"
	"github.com/skilltriage/skilltriage/internal/testkit/demotest"
)

func TestFromAFindingToASavedPostmortem(t *testing.T) {
	s := demotest.New(t)
	tab := browser.Open(t, s.URL+"/")
	tab.WaitText("#attention", "Compliance fell from")
	tab.Click(`#attention a[href^="/skills/deploy-release/diff"]`)
	tab.WaitText(".diff-line.added.rule", "make preflight")

	tab.ClickText("#diff dd:last-of-type", "Failing runs")
	tab.Click(".run-list li:has(.tone-loaded_disregarded) .run-link")
	tab.WaitText("#verdict", "Disregarded")
	tab.WaitText("#injected", "was in the text that ran")
	run, finding := tab.URL(), strings.TrimPrefix(tab.Text(".verdict-sentence"), "Disregarded:")
	id := tab.Text(".crumbs .mono")

	tab.ClickText("#rules", "Open the editor")
	tab.Fill("#editor textarea", "rules: [{id: tag-first, require: {command: git tag}, before: {command: ./deploy.sh prod}}]")
	tab.WaitText("#backtest", "tag-first")
	tab.WaitText("#backtest", "verdicts would change")
	editor := tab.URL()

	tab.ClickText("main", "Save for postmortem")
	tab.Fill("[name=title]", "Preflight sank to the end of the skill")
	tab.Fill("[name=notes]", "Move it back up.")
	tab.Fill("[name=more_runs]", id)
	tab.ClickText("main", "Save postmortem")
	tab.WaitText("#chosen", strings.TrimSpace(finding))
	tab.WaitText("#changes", "Compliance fell from")
	postmortem, saved := tab.URL(), tab.Text("article.postmortem")

	tab.Go(editor)
	tab.ClickText("#editor", "Save")
	tab.WaitText("#rejudging", "every past run is judged by them")
	tab.Go(run)
	tab.WaitText("#rules", "tag-first")
	tab.ClickText(".topbar", "Postmortems")
	tab.ClickText("main", "Preflight sank")
	if got := tab.Text("article.postmortem"); got != saved || tab.URL() != postmortem {
		t.Errorf("after the rules changed, %s reads\n%s\nwant\n%s", tab.URL(), got, saved)
	}
}

func TestReadMarkAndDeleteALongRun(t *testing.T) {
	s := apptest.New(t)
	calls := strings.Repeat(`{"name":"bash","command":"ls","exit":0,"output":"what ls printed"},`, 1999)
	s.PostRuns(`{"run_id":"..","ts":"2024-06-13T14:41:07Z","skill_selection":{"candidates":["ship"],"selected":[]},` +
		`"tool_calls":[` + calls + `{"name":"read","path":"go.mod"}]}`)
	tab := browser.Open(t, s.URL+"/runs/-?id=..#call-1400")
	tab.Until(`document.querySelector("#call-1400").closest("details").open`)
	tab.Click("#call-1400 summary")
	tab.WaitText("#call-1400", "what ls printed")
	if n := browsertest.Eval[int](tab, `document.querySelectorAll(".output").length`); n != 1 {
		t.Errorf("%d outputs were loaded, want only the one asked for", n)
	}

	tab.Click(`[aria-label="Report as missed: ship"]`)
	tab.WaitText("#verdict", "ship was on offer and was not selected")
	tab.ClickText("#marks", "Undo")
	tab.WaitText("#verdict", "No verdict")

	tab.ClickText("#record", "Delete this run")
	tab.ClickText("#record", "Delete for good")
	tab.WaitText("main", "No runs")
}
