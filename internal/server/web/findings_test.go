package web_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

type finding struct {
	Kind, Skill, Sentence, URL string
	Count                      int
	Skills                     []string
}

func findingsOf(s *apptest.Server, filter string) []finding {
	var reply struct{ Findings []finding }
	s.GetJSON("/api/v1/findings?"+filter, &reply)
	return reply.Findings
}

// postMany sends n runs of 13 June that are alike but for their ids.
func postMany(s *apptest.Server, n int, id, fields string) {
	var records []any
	for i := range n {
		records = append(records, fmt.Sprintf(`{"run_id":"%s%d","ts":"2024-06-13T10:%02d:00Z",%s}`, id, i, i, fields))
	}
	s.PostRuns(records...)
}

func TestFindingsNeedNoRule(t *testing.T) {
	t.Parallel()
	s := apptest.New(t)
	s.PostVersion("notes", "n1", "2024-05-01T00:00:00Z", "Write notes.")
	s.PostVersion("notes", "n2", "2024-06-01T00:00:00Z", "Write short notes.")
	// With its name, the entry of the idle skill has 400 bytes.
	listed := `"skill_selection":{"selected":%s,"candidates":[{"name":"protos","description":"Use when editing .proto files."},` +
		`"charts","notes",{"name":"idle","description":"` + strings.Repeat("x", 391) + `"}]},`
	none, edit := fmt.Sprintf(listed, "[]"), `"tool_calls":[{"name":"Edit","path":"api/shop.proto"}]`
	charts := fmt.Sprintf(listed, `["charts"]`) + "\"skills_injected\":[{\"name\":\"charts\",\"body\":\"Draw it with the script `scripts/plot.sh`.\"}],"
	postMany(s, 5, "missed", none+`"skills_injected":[],`+edit)
	postMany(s, 1, "loaded", fmt.Sprintf(listed, `["protos"]`)+`"skills_injected":[{"name":"protos"}],`+edit)
	postMany(s, 4, "denied", charts+`"tool_calls":[{"command":"scripts/plot.sh","exit":126}]`)
	postMany(s, 1, "drawn", charts+`"tool_calls":[{"command":"scripts/plot.sh","exit":0}]`)
	postMany(s, 3, "old", none+`"skills_injected":[{"name":"notes","version":"n1"}],"tool_calls":[]`)
	postMany(s, 1, "new", none+`"skills_injected":[{"name":"notes","version":"n2"}],"tool_calls":[]`)
	postMany(s, 1, "unversioned", none+`"skills_injected":[{"name":"notes"}],"tool_calls":[]`)
	postMany(s, 2, "refused", fmt.Sprintf(listed, `["notes"]`)+`"skills_injected":[],"tool_calls":[]`)
	s.Settle()

	want := []string{
		"protos did not load in 5 of the 6 runs that needed it. Main cause: passed over.",
		"charts could not start plot.sh in 4 of the 5 runs that loaded it.",
		"notes was an old version in 3 of the 4 runs whose version is known.",
		"notes failed to load in 2 of the 7 runs that called for it.",
		"1 of 4 listed skills was never used. Listing the unused costs an average session about 100 tokens.",
	}
	// The second filter cannot use the rollups, and the third is about an outcome.
	for _, filter := range []string{"", "from=2024-06-13T09:59", "bucket=followed"} {
		var got []string
		for _, d := range findingsOf(s, filter) {
			got = append(got, d.Sentence)
			if d.Kind == string(api.NeverUsed) {
				wantWords(t, s.Get(strings.TrimSuffix(d.URL, "#unused")), "4 bytes a token", "idle 18 listed 100 tokens")
			} else if runs := listedIDs(s, "/api/v1"+d.URL); len(runs) != d.Count {
				t.Errorf("%q leads to %v", d.Sentence, runs)
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%q: %s", filter, diff)
		}
	}
	wantWords(t, s.Get("/"), append(want, "Whether 2 skills ran in an old version is not known")...)
	if got := findingsOf(s, "skill=charts"); len(got) != 1 || got[0].URL != "/runs?loaded=true&range=all&result=could_not_start&rule=start-plot-sh&skill=charts" {
		t.Errorf("the findings of one skill are %+v", got)
	}
}

func TestAnotherNameOfAUsedSkillIsNotUnused(t *testing.T) {
	t.Parallel()
	s := apptest.New(t)
	s.PostVersion("ship", "1", "2024-05-01T00:00:00Z", "---\nname: ship-it\ndescription: Ships.\n---\nShip.")
	postMany(s, 1, "a", `"skill_selection":{"candidates":[{"name":"ship-it","description":"Ships."},{"name":"kit:ship","description":"Ships."},`+
		`{"name":"navy:ship","description":"Draws a boat."},"idle"],"selected":[]}`)
	postMany(s, 1, "b", `"skill_selection":{"candidates":[{"name":"ship","description":"Ships."}],"selected":["ship"]}`)
	found := findingsOf(s, "")
	if len(found) != 1 || !cmp.Equal(found[0].Skills, []string{"idle", "navy:ship"}) || !strings.HasPrefix(found[0].Sentence, "2 of 3 listed skills") {
		t.Errorf("got %+v", found)
	}
	wantWords(t, s.Get("/"), "navy:ship 1 listed", "!kit:ship 1 listed", "!ship-it 1 listed")
}

func TestWhatWasNotCheckedIsNotCalledFine(t *testing.T) {
	t.Parallel()
	s := apptest.New(t)
	postMany(s, 3, "r", `"skills_injected":[{"name":"essay","body":"Write well."}],"tool_calls":[{"command":"vale x | tail","exit":0}]`)
	saved := savePostmortem(t, s, url.Values{"view": {"/"}, "title": {"Nothing checked"}})
	for path, phrases := range map[string][]string{
		"/":                   {"essay 3 not checked not known 3", "Not checked", "No run in this period is known to have failed", "!verdicts failed", "what was listed in 100%"},
		"/skills/essay":       {"Nothing shows whether the skill did its job in 3 runs", "Listed not known", "Chosen by the model not known", "!runs failed"},
		"/skills/essay/rules": {"vale x 3 not known"},
		"/rates":              {"No rule applied to 3 (100%)"},
		"/changes":            {"There are no rates to test", "!No changes"},
		"/runs/r0":            {"No line of the text that the agent had is in force", "!has no rules"},
		saved:                 {"Not checked", "essay 3 not checked"},
		saved + "/markdown":   {"| essay | 3 | – | – | 0 | not checked |"},
		"/runs.csv":           {",unchecked,,,,,false,"},
		"/api/v1/runs":        {`"stale":false,"stale_known":false`},
		"/api/v1/runs/r0":     {`"stale_known":false`},
		"/api/v1/rates":       {`"unchecked":3`},
		"/api/v1/findings":    {`"no_listing":3`, `"version_unknown":["essay"]`},
	} {
		wantWords(t, s.Get(path), phrases...)
	}
	var comparison api.Comparison
	s.GetJSON("/api/v1/compare/periods?a_to=2024-06-13T10:01&b_from=2024-06-13T10:01", &comparison)
	for _, m := range comparison.Measures {
		if m.Bucket.Failed() && m.A.N+m.B.N > 0 {
			t.Errorf("%s has a share where nothing was checked: %+v", m.Bucket, m)
		}
	}

	s.PutRules("essay", "rules: [{id: lint, step: {command: vale}, if: {command: git commit}}]")
	postMany(s, 1, "kept", `"skills_injected":[{"name":"essay"}],"tool_calls":[{"command":"git commit","exit":0},{"command":"vale","exit":0}]`)
	wantWords(t, s.Get("/skills/essay"), "0 of 1 checked run failed")
	if got := listedIDs(s, "/api/v1/runs?bucket=checked"); !cmp.Equal(got, []string{"kept0"}) {
		t.Errorf("the checked runs are %v", got)
	}
}

func TestWhatCannotBeKnownIsNotCalledNone(t *testing.T) {
	t.Parallel()
	s := apptest.New(t)
	s.PostVersion("protos", "1", "2024-05-01T00:00:00Z", "---\ndescription: Use when editing .proto files.\n---\nSee the output of `buf lint` for more.")
	postMany(s, 2, "blind", `"skill_selection":{"candidates":["protos","idle"]},"tool_calls":[{"name":"Edit","path":"a.proto"}]`)
	s.Settle()
	if found := findingsOf(s, ""); len(found) > 0 {
		t.Errorf("runs that do not say what they loaded gave %+v", found)
	}
	wantWords(t, s.Get("/"), "what was loaded in 100%", "idle 0 – 2 not known", "!Never used")
	wantWords(t, s.Get("/skills/protos"), "Loaded not known", "None of these runs is known to have loaded the skill")
	wantWords(t, s.Get("/skills/protos/text"), "unknown 2", "!missed", "!loaded 2")

	postMany(s, 2, "no calls", `"skills_injected":[{"name":"protos","version":"1"}]`)
	wantWords(t, s.Get("/skills/protos/text"), "not known in 2 uses", "!run in 0")
	postMany(s, 1, "piped", `"skills_injected":[{"name":"protos","version":"1"}],"tool_calls":[{"command":"buf lint","exit":1},{"command":"buf lint | head -1","exit":0}]`)
	wantWords(t, s.Get("/skills/protos/text"), "run in 1 of 3 uses (2 not known)", "ended in errors 1 of 1 time (1 more not known)")
	if s.Do(http.MethodGet, "/api/v1/findings?limit=5", nil).Status != http.StatusBadRequest {
		t.Error("a parameter that the route does not take was ignored")
	}
}
