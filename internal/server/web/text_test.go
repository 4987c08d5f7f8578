package web_test

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/skilltriage/skilltriage/internal/server/app"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

const protosText = "---\nname: protos\ndescription: >\n  Use when editing .proto files.\n---\n\n" +
	"Run `buf lint` before committing. It must pass.\n\nNever run `git push --force`.\n\n" +
	"1. Go through [the checklist](references/checklist.md).\n2. Explain the change in plain words.\n\nThe output of `buf breaking` may be of interest.\n"

// protosServer has a skill with no rules file. Of five runs that needed it, four loaded it, and one of those read the checklist.
func protosServer(t *testing.T, options ...func(*app.Config)) *apptest.Server {
	t.Helper()
	s := apptest.New(t, options...)
	s.PostVersion("protos", "v1", "2024-05-01T00:00:00Z", protosText)
	const (
		listed = `"request":"<b>change</b> the API","skill_selection":{"candidates":["protos"]},`
		loaded = listed + `"skills_injected":[{"name":"protos","version":"v1"}],`
		calls  = `"tool_calls":[{"name":"Edit","path":"a.proto"},%s{"command":"git commit -m x","exit":0}]`
		broken = `{"command":"buf breaking","exit":1},`
	)
	postMany(s, 1, "kept", loaded+fmt.Sprintf(calls, `{"name":"Read","path":"references/checklist.md"},{"command":"buf lint","exit":0},`))
	postMany(s, 2, "skipped", loaded+fmt.Sprintf(calls, broken))
	postMany(s, 1, "failed", loaded+fmt.Sprintf(calls, broken+`{"command":"buf lint","exit":1},`))
	postMany(s, 1, "missed", listed+`"skills_injected":[],`+fmt.Sprintf(calls, ""))
	s.Settle()
	return s
}

func TestTheTextTabCountsEachLine(t *testing.T) {
	t.Parallel()
	s := protosServer(t)
	page := s.Get("/skills/protos/text")
	wantWords(t, page, "4 of 6 instructions can be checked", "needed 5", "loaded 4", "missed 1", "done 1", "skipped 2", "failed 1",
		"not broken in 4 of 4 uses", "would flag 3", "read in 1 of 4 uses", "ended in errors 3 of 3 times", "needs a reader")
	highlights := []string{
		"Line 11 references/checklist.md was read in 1 of 4 uses", "Line 14 buf breaking ended in errors 3 of 3 times",
		"Line 7 buf lint was skipped in 2 of 4 runs", "Line 3 Needed for a write to **/*.proto, the skill was missed in 1 of 5 runs",
	}
	wantWords(t, page, highlights...)
	wantWords(t, s.Must(http.MethodGet, "/skills/protos/text/highlights", nil, "HX-Request-Type", "partial"), highlights...)

	figures := regexp.MustCompile(`<a [^>]*href="(/skills/protos/text\?[^"#]*show=[^"#]*)[^"]*">([^<]*)</a>`).FindAllStringSubmatch(page, -1)
	if len(figures) < 15 {
		t.Fatalf("only %d figures are links", len(figures))
	}
	for _, figure := range figures {
		// A count of uses lists all of them, and any other figure the runs of its first number.
		m := regexp.MustCompile(`(\d+) uses?`).FindStringSubmatch(figure[2])
		if m == nil {
			m = regexp.MustCompile(`(\d+)`).FindStringSubmatch(figure[2])
		}
		list := s.Get(html.UnescapeString(figure[1]))
		if got := strconv.Itoa(strings.Count(list, `href="/runs/`)); got != m[1] || strings.Contains(list, "<b>change") {
			t.Errorf("%q leads to %s runs, or to unescaped text", figure[2], got)
		}
	}
	wantWords(t, s.Get("/runs/failed0"), "The skill's text in this run", "certain failed", "proposed skipped", "observed ended in errors")
	wantWords(t, s.Get("/runs/missed0"), "certain missed", "checked only in runs that are known to have loaded it")
	wantWords(t, s.Get("/skills/protos/rules"), "7 Run `buf lint` before committing. It must pass. certain run-buf-lint")
	wantWords(t, s.Get("/postmortems/new?view=/skills/protos/text"), "View Text")
}

func TestAcceptingAProposalKeepsTheCertainRules(t *testing.T) {
	t.Parallel()
	s := protosServer(t, withTokens)
	press := func(button, id string, headers ...string) int {
		status := s.Do(http.MethodPost, "/skills/protos/text", url.Values{button: {id}}, headers...).Status
		s.Settle()
		return status
	}
	wantRuns := func(want map[string]int) {
		t.Helper()
		for filter, n := range want {
			if got := listedIDs(s, "/api/v1/runs?"+filter); len(got) != n {
				t.Errorf("%s picks %v, want %d", filter, got, n)
			}
		}
	}
	const lint, checklist, missed = "rule=run-buf-lint&result=skipped&loaded=true", "rule=read-checklist&result=skipped", "bucket=never_loaded"

	reader := []string{"Authorization", "Bearer read"}
	wantWords(t, s.Must(http.MethodGet, "/skills/protos/text", nil, reader...), "would flag 3", "!Accept", "!Turn off")
	if got := [3]int{press("accept", "read-checklist", reader...), press("accept", "nonsense"), press("accept", "named-buf-breaking")}; got != [3]int{403, 404, 404} {
		t.Errorf("a reader, an unknown line and an observed one got %v", got)
	}
	wantRuns(map[string]int{lint: 2, checklist: 0, missed: 1})

	// A second click changes nothing more.
	press("accept", "read-checklist")
	press("accept", "read-checklist")
	wantRuns(map[string]int{lint: 2, checklist: 3, missed: 1})
	wantWords(t, s.Get("/skills/protos/text"), "(references/checklist.md). own rule", "!would flag")

	press("off", "run-buf-lint")
	press("off", "needed_when")
	wantRuns(map[string]int{lint: 0, checklist: 3, missed: 0})
	wantWords(t, s.Get("/skills/protos/text"), "turned off", "Turn on", "would flag 3")

	press("accept", "run-buf-lint")
	wantRuns(map[string]int{lint: 2, checklist: 3, missed: 0})
}

func TestEachProjectHasItsOwnTextAndVersions(t *testing.T) {
	t.Parallel()
	s := apptest.New(t)
	publish := func(project, body string) {
		s.Must(http.MethodPost, "/api/v1/skills/ship/versions", map[string]string{"version": "v-" + project[:1], "published_at": "2024-05-01T00:00:00Z", "project": project, "body": body})
	}
	publish("blog", "Never run `hugo deploy`.")
	wantWords(t, s.Get("/skills/ship/versions"), "!Project")
	publish("shop", "Never run `git push --force`.")
	wantWords(t, s.Get("/skills/ship/versions"), "Version Project Published", "v-b current blog", "v-s current shop")
	wantWords(t, s.Get("/skills/ship/text"), "hugo deploy", "!git push")

	s.Must(http.MethodPost, "/skills/ship/text?attr.project=shop", url.Values{"off": {"no-git-push-force"}})
	wantWords(t, s.Get("/skills/ship/text?attr.project=shop"), "git push", "turned off")
	wantWords(t, s.Get("/skills/ship/text"), "!turned off")
}

func TestAHugeTextMakesASmallPage(t *testing.T) {
	t.Parallel()
	s := apptest.New(t)
	s.PostVersion("long", "1", "2024-05-01T00:00:00Z", strings.Repeat("it\n", 6000)+"\nNever run `git push --force`.\n"+strings.Repeat(".\n", 500_000))
	page := s.Get("/skills/long/text")
	if len(page) > 2<<20 || !strings.Contains(page, "501,002 more lines") || !strings.Contains(page, `id="rule-no-git-push-force"`) {
		t.Errorf("the page has %d bytes, and ends in %s", len(page), page[len(page)-2000:])
	}
}
