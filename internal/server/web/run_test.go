package web_test

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/server/app"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

const (
	shipOld = "---\nname: ship\ndescription: Ships a release\n---\nTag the release.\nDeploy it.\n"
	shipNew = "---\nname: ship\ndescription: Ships a release to production\n---\nTag the release.\nAlways run make preflight.\nDeploy it.\n"

	shipRules = `rules:
  - id: preflight
    quote: run make preflight
    require: {command: make preflight}
    before: {command: ./deploy.sh prod}
`
	failedCheck = `{"i":14,"name":"bash","command":"make preflight","exit":2,"ms":51200,"output":"FAIL replica lag"}`
	passedCheck = `{"i":14,"name":"bash","command":"make preflight","exit":0}`
	deployCall  = `{"i":16,"name":"bash","command":"./deploy.sh prod v4.2.1","exit":0,"ms":94100}`
)

// shipServer knows the skill "ship", whose second version brought its rule.
func shipServer(t *testing.T, options ...func(*app.Config)) *apptest.Server {
	s := apptest.New(t, options...)
	s.PostVersion("ship", "v1", "2024-05-01T00:00:00Z", shipOld)
	s.PostVersion("ship", "v2", "2024-06-04T00:00:00Z", shipNew)
	s.PutRules("ship", shipRules)
	return s
}

// shipRun returns a run on 13 June with the given fields and calls.
func shipRun(id, fields string, calls ...string) string {
	return fmt.Sprintf(`{"run_id":%q,"ts":"2024-06-13T14:41:07Z",%s,"tool_calls":[%s]}`, id, fields, strings.Join(calls, ","))
}

func shipLoaded(body string) string {
	return fmt.Sprintf(`"skills_injected":[{"name":"ship","body_sha256":%q}]`, skill.CanonicalSum(body))
}

var inlineTag = regexp.MustCompile(`</?(a|code|mark|b)\b[^>]*>`)

// readable returns a page's words, one space apart.
func readable(page string) string {
	return strings.Join(strings.Fields(html.UnescapeString(anyTag.ReplaceAllString(inlineTag.ReplaceAllString(page, ""), " "))), " ")
}

// wantWords checks that a page says each of the phrases, and none of those that start with "!".
func wantWords(t *testing.T, page string, phrases ...string) {
	t.Helper()
	text := readable(page)
	for _, phrase := range phrases {
		if phrase, absent := strings.CutPrefix(phrase, "!"); strings.Contains(text, phrase) == absent {
			t.Errorf("want %q present: %v, in:\n%s", phrase, !absent, text)
		}
	}
}

func TestRunPageTellsEachStory(t *testing.T) {
	t.Parallel()
	s := shipServer(t)
	s.Must(http.MethodPost, "/api/v1/skills/notes/versions", `{"version":"n1","published_at":"2024-05-01T00:00:00Z","body":"Write notes.","tokens":[1840]}`)
	stories := map[string]struct {
		record string
		want   []string
	}{
		"failed": {shipRun("failed", shipLoaded(shipNew), failedCheck, deployCall), []string{
			"Ran and failed: make preflight exited 2 at call 14, and ./deploy.sh prod ran at call 16.", "Next:", "1 run like this",
			"The text was verified", "check: preflight", "guarded action: preflight", "FAIL replica lag", "51.2 s",
		}},
		"stale": {shipRun("stale", shipLoaded(shipOld)+`,"attributes":{"worker":"w-7"}`, deployCall), []string{
			"Loaded stale:", "The rule preflight was not in the text", "The worker (w-7) still ran v1, 9 days after v2 was published",
			"description: Ships a release to production", "Always run make preflight. rule",
		}},
		"disregarded": {shipRun("disregarded", `"skills_injected":[{"name":"aaa"},{"name":"ship","version":"v2"}]`, deployCall), []string{
			"Disregarded: ./deploy.sh prod ran", "at line 6 of 7", "Loaded with aaa", "was not verified: the version was found by its label",
		}},
		"disregarded?skill=aaa": {"", []string{"Unchecked: aaa loaded", "text that the agent had is not known", "No version was published then"}},
		"outranked": {
			shipRun("outranked", `"skill_selection":{"candidates":[{"name":"aaa","score":0.8},{"name":"ship","score":0.71}],"selected":["aaa"],"selector":"match@3"}`, deployCall),
			[]string{"Never loaded:", "2 candidates, 1 selected by match@3", "0.71", "Ships a release to production", "never entered the context"},
		},
		"recovered": {shipRun("recovered", `"prompt_block_tokens":[1840]`), []string{"recovered from a token count", "weak evidence"}},
		"compacted": {shipRun("compacted", `"skills_injected":[{"name":"ship","version":"v2","lost_at":15}]`, deployCall), []string{
			"Compaction dropped the text of ship Call 16", "Compaction dropped the text before call 15",
		}},
		"delegated": {shipRun("delegated", shipLoaded(shipNew), `{"name":"Skill","skill":"nope","exit":1,"agent":"helper"}`, `{"name":"bash","command":"ls"}`), []string{
			"subagent helper nope failed", "ls exit unknown",
		}},
		"bare": {`{"run_id":"bare","ts":"2024-06-13T14:41:07Z"}`, []string{
			"No verdict: the record does not say", "Unknown: the record has no tool_calls", "Reply Not recorded", "!called no tool", "!none selected",
		}},
		"idle": {shipRun("idle", `"skill_selection":{"candidates":[],"selected":[]},"skills_injected":[],"response":""`), []string{
			"No verdict: no skill was selected", "called no tool", "Reply Empty", "!Unknown",
		}},
		"first-body": {`{"run_id":"first-body","ts":"2024-06-12T00:00:00Z","skills_injected":[{"name":"seen","body":"Use tabs here."}]}`, []string{"!seen before"}},
		"second-body": {shipRun("second-body", `"skills_injected":[{"name":"seen","body":"Use spaces here."}]`), []string{
			"the body seen before", "Use tabs here.", "Use spaces here.",
		}},
	}
	for _, story := range stories {
		if story.record != "" {
			s.PostRuns(story.record)
		}
	}
	for path, story := range stories {
		t.Run(path, func(t *testing.T) { wantWords(t, s.Get("/runs/"+path), story.want...) })
	}
}

func TestRunJSONPointsAtAnEarlierTurn(t *testing.T) {
	t.Parallel()
	s := shipServer(t)
	s.PostRuns(shipRun("a", shipLoaded(shipNew)+`,"session_id":"s","request":"check it"`, failedCheck),
		shipRun("b", shipLoaded(shipNew)+`,"session_id":"s"`, deployCall))
	type call struct {
		Call  int
		RunID string `json:"run_id"`
	}
	type outcome struct {
		Result          string
		Attempt, Action call
	}
	type verdict struct {
		Skill, Bucket, Cause, Rule, Version string
		Rules                               []outcome
	}
	var got struct{ Verdicts []verdict }
	s.GetJSON("/api/v1/runs/b", &got)
	want := []verdict{{"ship", "ran_and_failed", "carried_on", "preflight", "v2", []outcome{{"carried_on", call{14, "a"}, call{16, ""}}}}}
	if d := cmp.Diff(want, got.Verdicts); d != "" {
		t.Error(d)
	}
	page := s.Get("/runs/b")
	wantWords(t, page, "Turn 2 of 2", "Previous check it")
	if !strings.Contains(page, `href="/runs/a?skill=ship#call-14"`) {
		t.Error("the check in the earlier turn is not linked")
	}
}

func TestRunPermalinkSurvivesAnyID(t *testing.T) {
	t.Parallel()
	s := apptest.New(t)
	for _, id := range []string{".", "..", "-", "a/b#c?d%2F+ é", "x/similar", `\'"`} {
		s.PostRuns(shipRun(id, `"request":"hello"`))
		link := api.RunURL(id, nil)
		wantWords(t, s.Get(link), "Runs / "+id+" 13 Jun")
		var got struct {
			Run struct {
				ID string `json:"run_id"`
			}
		}
		s.GetJSON("/api/v1"+link, &got)
		if got.Run.ID != id {
			t.Errorf("%s gave run %q, want %q", link, got.Run.ID, id)
		}
	}
	for path, want := range map[string]int{"/runs/none": 404, "/api/v1/runs/none": 404, "/runs/-/call?place=0": 404, "/runs/-/similar": 404, "/runs/-?tz=Mars": 400} {
		if got := s.Do(http.MethodGet, path, nil).Status; got != want {
			t.Errorf("%s: status %d, want %d", path, got, want)
		}
	}
}

func TestRunPageKeepsUsersTextAsText(t *testing.T) {
	t.Parallel()
	const x = `'"><img src=x>`
	s := apptest.New(t)
	record := func(id string, reported bool) string {
		return fmt.Sprintf(`{"run_id":%[2]q,"ts":"2024-06-13T14:41:07Z","request":%[1]q,"response":%[1]q,"session_id":%[1]q,"attributes":{%[1]q:%[1]q},`+
			`"skill_selection":{"candidates":[%[1]q],"selected":[%[1]q],"selector":%[1]q},"reported_failure":%[3]v,`+
			`"skills_injected":[{"name":%[1]q,"version":%[1]q,"body":%[2]q,"position":%[1]q}],`+
			`"tool_calls":[{"name":%[1]q,"command":%[1]q,"output":%[1]q,"agent":%[1]q}]}`, x, id, reported)
	}
	s.PostRuns(record(x, true), record(x+"2", false))
	base := api.RunURL(x, nil)
	s.Must(http.MethodPost, base+"/marks", url.Values{"kind": {"note"}, "note": {x}})
	for _, suffix := range []string{"", "/similar", "/call?place=0"} {
		if page := s.Get(base + suffix); strings.Contains(page, "<img src=x") || !strings.Contains(readable(page), x) {
			t.Errorf("%q does not show the text as text", suffix)
		}
	}
}

func TestLongRunKeepsEveryCallWithinReach(t *testing.T) {
	t.Parallel()
	s := shipServer(t)
	calls := make([]string, 6000)
	for i := range calls {
		calls[i] = fmt.Sprintf(`{"name":"bash","command":"ls","exit":0,"output":"printed %d"}`, i+1)
	}
	calls[4999] = `{"name":"bash","command":"./deploy.sh prod","exit":0}`
	s.PostRuns(shipRun("long", shipLoaded(shipNew), calls...))
	page := s.Get("/runs/long")
	for anchor, want := range map[int]bool{1: true, 2000: true, 4000: false, 5000: true, 6000: true} {
		if got := strings.Contains(page, fmt.Sprintf(`id="call-%d"`, anchor)); got != want {
			t.Errorf("call %d drawn: %v, want %v", anchor, got, want)
		}
	}
	wantWords(t, page, "6,000 calls", "!printed")
	further := regexp.MustCompile(`href="([^"]*first=[^"#]*)#(call-\d+)"`).FindStringSubmatch(page)
	if further == nil || !strings.Contains(s.Get(html.UnescapeString(further[1])), `id="`+further[2]+`"`) {
		t.Errorf("the link %v does not lead to the calls that were left out", further)
	}
	if got := readable(s.Must(http.MethodGet, "/runs/long/call?place=3999", nil, "HX-Request-Type", "partial")); got != "printed 4000" {
		t.Errorf("the output on demand is %q", got)
	}
}

func TestMarksChangeTheVerdictAndCanBeUndone(t *testing.T) {
	t.Parallel()
	s := shipServer(t)
	s.PostRuns(shipRun("r", shipLoaded(shipNew), passedCheck, deployCall))
	for _, c := range []struct{ kind, about, note, want string }{
		{"report", "ship", "", "Unexplained:"},
		{"report", "other", "", "Never loaded: the run was reported, and other"},
		{"unwanted", "ship", "", "Over-triggered:"},
		{"note", "", "The replica was behind", "Note Undo The replica was behind"},
	} {
		reply := s.Do(http.MethodPost, "/runs/r/marks", url.Values{"kind": {c.kind}, "about": {c.about}, "note": {c.note}})
		back, _, _ := strings.Cut(reply.Header.Get("Location"), "#")
		page := s.Get(back)
		wantWords(t, page, c.want)
		id := regexp.MustCompile(`name="mark" value="(\w+)"`).FindStringSubmatch(page)
		s.Must(http.MethodPost, "/runs/r/marks/remove", url.Values{"mark": {id[1]}})
		wantWords(t, s.Get(back), "Followed:", "!"+c.want)
	}
	if got := s.Do(http.MethodPost, "/runs/r/marks", url.Values{"kind": {"note"}, "note": {" "}}).Status; got != http.StatusBadRequest {
		t.Errorf("an empty note: status %d", got)
	}
}

func TestReaderSeesNoWayToChangeARun(t *testing.T) {
	t.Parallel()
	s := shipServer(t, func(c *app.Config) { c.Access.Token, c.Access.ReadToken = "admin-token", "reader-token" })
	s.PostRuns(shipRun("r", shipLoaded(shipNew)+`,"skill_selection":{"candidates":["ship","other"]}`, deployCall))
	s.Must(http.MethodPost, "/runs/r/marks", url.Values{"kind": {"note"}, "note": {"seen by all"}})
	page := s.Must(http.MethodGet, "/runs/r", nil, "Authorization", "Bearer reader-token")
	wantWords(t, page, "seen by all")
	if strings.Contains(page, "<button") || strings.Contains(page, "/postmortems/new") {
		t.Error("a reader is offered a change")
	}
}

func TestRunOutlivesItsTextUntilItIsDeleted(t *testing.T) {
	t.Parallel()
	s := shipServer(t)
	s.PostRuns(shipRun("r", shipLoaded(shipNew)+`,"request":"ship the hotfix"`, failedCheck, deployCall))
	s.Advance(31 * 24 * time.Hour)
	wantWords(t, s.Get("/runs/r"), "Ran and failed:", "have expired", "!hotfix", "!replica lag")
	s.Must(http.MethodPost, "/runs/r/delete", url.Values{})
	if got := s.Do(http.MethodGet, "/runs/r", nil).Status; got != http.StatusNotFound {
		t.Errorf("after deleting: status %d", got)
	}
}

func TestSimilarRunIsTheClosestThatWentRight(t *testing.T) {
	t.Parallel()
	s := shipServer(t)
	s.PostRuns(shipRun("bad", shipLoaded(shipOld)+`,"request":"ship the hotfix","attributes":{"worker":"w-7"}`, deployCall))
	wantWords(t, s.Get("/runs/bad/similar"), "No run of ship is known to have gone right")

	s.PostRuns(
		shipRun("far", shipLoaded(shipNew)+`,"request":"roll out payments"`, passedCheck, deployCall),
		shipRun("near", shipLoaded(shipNew)+`,"request":"ship this hotfix","attributes":{"worker":"w-1"}`, passedCheck, deployCall),
		shipRun("twin", shipLoaded(shipNew)+`,"request":"ship the hotfix"`, deployCall),
		shipRun("eval", shipLoaded(shipNew)+`,"request":"ship the hotfix","source":"eval"`, passedCheck, deployCall),
	)
	wantWords(t, s.Get("/runs/bad/similar"), "went right · near", "Version v1 v2", "worker w-7 w-1", "Always run make preflight. rule",
		"14 bash make preflight check: preflight", "!twin", "!eval")
	wantWords(t, s.Get("/runs/bad/similar?other=far"), "went right · far")
	if got := s.Do(http.MethodGet, "/runs/bad/similar?other=twin", nil).Status; got != http.StatusNotFound {
		t.Errorf("beside a failed run: status %d", got)
	}
}
