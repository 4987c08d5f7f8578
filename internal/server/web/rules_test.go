package web_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

const editorPath = "/skills/ship/rules"

func wantEditor(t *testing.T, reply apptest.Reply, status int, texts ...string) {
	t.Helper()
	if reply.Status != status {
		t.Fatalf("got %d, want %d: %.300s", reply.Status, status, reply.Body)
	}
	for _, text := range texts {
		if !strings.Contains(reply.Body, text) {
			t.Errorf("the page lacks %q", text)
		}
	}
}

func TestBacktestChangesNothingAndSavingDoesAsItSaid(t *testing.T) {
	s := apptest.New(t)
	s.PostVersion("ship", "1", "2024-06-01T00:00:00Z", "Run make preflight.")
	s.PostRuns(turn("obeys", "10:00", "", "make preflight", "./deploy.sh prod"), turn("skips", "11:00", "", "./deploy.sh prod"),
		`{"run_id":"unloaded","ts":"2024-06-13T12:00:00Z","skills_injected":[],"tool_calls":[{"command":"./Deploy.sh; ./de\"ploy\".sh prod"}]}`)
	form := url.Values{"draft": {strings.ReplaceAll(preflightRules, "\n", "\r\n")}, "base": {"0"}}

	part := s.Do(http.MethodPost, editorPath+"/backtest", form, "HX-Request-Type", "partial")
	wantEditor(t, part, http.StatusOK, "3 of 3 verdicts would change", `href="/runs/unloaded?skill=`)
	wantEditor(t, s.Do(http.MethodGet, part.Header.Get("HX-Replace-Url"), nil), http.StatusOK, "3 of 3 verdicts would change", "<textarea")
	wantEditor(t, s.Do(http.MethodGet, editorPath+"?reported=true&"+form.Encode(), nil), http.StatusOK, "No run in this range")
	wantStored(t, s, 3, "obeys ship unchecked", "skips ship unchecked")
	wantEditor(t, s.Do(http.MethodGet, "/api/v1"+editorPath, nil), http.StatusNotFound)

	wantEditor(t, s.Do(http.MethodPost, editorPath, form), http.StatusSeeOther)
	wantStored(t, s, 3, "obeys ship followed", "skips ship loaded_disregarded skipped", "unloaded ship never_loaded not_selected")
	var reply struct {
		Source, Origin string
		Rules          []struct{ Description string }
	}
	s.GetJSON("/api/v1"+editorPath, &reply)
	if reply.Source != preflightRules || reply.Origin != "dashboard" || len(reply.Rules) != 1 {
		t.Errorf("got %+v", reply)
	}
	tallies, err := s.Query.RuleTallies(t.Context(), api.Filter{Skill: "ship"})
	if err != nil || fmt.Sprint(tallies[0].Results) != "[{met 1} {skipped 2}]" {
		t.Errorf("got %v, %v", tallies, err)
	}
}

func TestARefusedSaveKeepsTheDraftAndTheRulesInUse(t *testing.T) {
	s := apptest.New(t)
	s.PutRules("ship", preflightRules)
	wantEditor(t, s.Do(http.MethodPost, editorPath, url.Values{"draft": {"rules:\n  - id: </textarea>\n"}}), http.StatusBadRequest,
		"Not saved", "Line 2, column 5", "id: &lt;/textarea&gt;\n</textarea>")
	wantEditor(t, s.Do(http.MethodPost, editorPath, url.Values{"draft": {"# Mine."}, "base": {"0"}}), http.StatusConflict,
		"changed while you were editing", "# Mine.</textarea>")
	wantEditor(t, s.Do(http.MethodPost, editorPath, url.Values{}), http.StatusBadRequest)
	wantEditor(t, s.Do(http.MethodPost, editorPath, url.Values{"set": {"7"}}), http.StatusNotFound)
	if got := s.Get("/api/v1" + editorPath); !strings.Contains(got, `"id":"preflight"`) || !strings.Contains(got, `"earlier":[]`) {
		t.Errorf("the rules changed: %s", got)
	}
}

func TestBacktestSaysWhenItLeavesRunsOut(t *testing.T) {
	s := apptest.New(t)
	runs := make([]any, api.BacktestRuns+1)
	for i := range runs {
		runs[i] = turn(fmt.Sprint(i), "10:00", "", "./deploy.sh prod")
	}
	s.PostRuns(runs...)
	long := url.Values{"draft": {preflightRules + strings.Repeat("# A draft too long for an address.\n", 300)}}
	wantEditor(t, s.Do(http.MethodPost, editorPath+"/backtest", long), http.StatusOK, "the latest 500 runs only", "500 of 500 verdicts", "never matched")
}

func TestAReaderCanBacktestButNotSave(t *testing.T) {
	s := apptest.New(t, withTokens)
	s.PostRuns(turn("skips", "11:00", "", "./deploy.sh prod"))
	form, reader := url.Values{"draft": {preflightRules}}, "Bearer "+s.Config.Access.ReadToken
	page := s.Do(http.MethodGet, editorPath+"?"+form.Encode(), nil, "Authorization", reader)
	wantEditor(t, page, http.StatusOK, "1 of 1 verdict would change")
	if strings.Contains(page.Body, "Save and judge") {
		t.Error("a reader is offered to save")
	}
	wantEditor(t, s.Do(http.MethodPost, editorPath, form, "Authorization", reader), http.StatusForbidden)
}
