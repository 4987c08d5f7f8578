package web_test

import (
	"fmt"
	"html"
	"maps"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

// mixedServer has two rounds of every way in which team/ship can fail, a day apart, and a skill without rules.
func mixedServer(t *testing.T) *apptest.Server {
	t.Helper()
	s := apptest.New(t)
	s.PostVersion("team/ship", "v1", "2024-05-01T00:00:00Z", "Ship it.")
	s.PostVersion("team/ship", "v2", "2024-05-20T00:00:00Z", "Run make check, then ship it.")
	s.PutRules("team/ship", "rules: [{id: check, quote: make check, require: {command: make check}, before: {command: ship}}]")
	const (
		listed  = `"skill_selection": {"candidates": ["team/ship", "notes", {"name": "idle", "listing": "name_only"}], "selected": ["%s"]}, `
		ship    = `{"command": "ship", "exit": 0}`
		current = `"skills_injected": [{"name": "team/ship", "version": "v2", "via": "model"}], `
	)
	chosen := fmt.Sprintf(listed, "team/ship")
	kinds := []string{
		chosen + current + `"tool_calls": [{"command": "make check", "exit": 0}, ` + ship + `]`,
		chosen + current + `"tool_calls": [{"command": "make check", "exit": 2}, ` + ship + `], "reported_failure": true`,
		chosen + current + `"tool_calls": [{"command": "make check"}, ` + ship + `]`,
		chosen + current + `"tool_calls": [` + ship + `]`,
		chosen + `"skills_injected": [{"name": "team/ship", "version": "v1", "via": "user"}], "tool_calls": [` + ship + `]`,
		chosen + `"skills_injected": [], "tool_calls": []`,
		fmt.Sprintf(listed, "notes") + `"skills_injected": [{"name": "notes", "body": "Notes DAY", "via": "model"}], "tool_calls": [` + ship + `]`,
		`"skill_selection": {"candidates": ["idle"], "selected": []}`,
		chosen + current + `"source": "eval", "tool_calls": [` + ship + `]`,
	}
	var records []any
	for day := range 2 {
		for i, kind := range kinds {
			at := time.Date(2024, 6, 1+day, 22, 15+i*5, 0, 0, time.UTC).Format(time.RFC3339)
			records = append(records, fmt.Sprintf(`{"run_id": "r%d-%d", "ts": %q, "request": "<b>job</b> %d", "attributes": {"model": "m%d"}, %s}`,
				day, i, at, i, day%2, strings.ReplaceAll(kind, "DAY", strconv.Itoa(day))))
		}
	}
	s.PostRuns(records...)
	return s
}

var (
	runsLink = regexp.MustCompile(`(?s)<a [^>]*href="(/runs(?:\?[^"]*)?)"[^>]*>(.*?)</a>`)
	anyTag   = regexp.MustCompile(`<[^>]*>`)
	// A link's count is a rate's denominator, a finding's first number, a number of runs, or a number that stands alone or ends the text.
	shownCount = regexp.MustCompile(`^(\d+) of the |\d/(\d+),|(\d+) runs?\b|^(\d+)(?: [a-z ]+)?$| (\d+)$`)
)

func TestEveryNumberLinksToItsRuns(t *testing.T) {
	t.Parallel()
	s := mixedServer(t)
	listed := map[string]int{}
	for _, page := range []string{
		"/", "/?attr.model=m1&source=all", "/skills/team%2Fship", "/skills/notes",
		"/skills/team%2Fship?version=v2&tz=Asia/Kolkata&from=2024-06-02T04:00", "/skills/team%2Fship?bucket=never_loaded",
		"/skills/team%2Fship?cause=skipped", "/skills/team%2Fship?via=user",
	} {
		body := s.Get(page)
		if strings.Contains(body, "could not be loaded") || strings.Contains(body, "<b>job") {
			t.Errorf("%s has a failed panel or unescaped text", page)
		}
		for _, link := range runsLink.FindAllStringSubmatch(body, -1) {
			href, text := html.UnescapeString(link[1]), strings.Join(strings.Fields(anyTag.ReplaceAllString(link[2], " ")), " ")
			count := shownCount.FindStringSubmatch(text)
			// Without a skill, a bucket counts verdicts.
			if count == nil || strings.Contains(href, "bucket=") && !strings.Contains(href, "skill=") {
				continue
			}
			if _, ok := listed[href]; !ok {
				listed[href] = len(listedIDs(s, "/api/v1"+href))
			}
			if got, want := strconv.Itoa(listed[href]), strings.Join(count[1:], ""); got != want {
				t.Errorf("%s: %q leads to %s runs at %s", page, text, got, href)
			}
		}
	}
	if len(listed) < 100 {
		t.Errorf("only %d numbers were checked", len(listed))
	}
}

func TestBucketsFollowTheFilters(t *testing.T) {
	t.Parallel()
	s := mixedServer(t)
	for filter, want := range map[string]map[string]int{
		"skill=team/ship": {"never_loaded": 4, "loaded_stale": 2, "loaded_disregarded": 2, "ran_and_failed": 2, "unknown": 2, "followed": 2},

		"skill=notes":                 {"unchecked": 2},
		"skill=nobody":                {},
		"version=v1":                  {"loaded_stale": 2},
		"version=v2&rival=notes":      {"never_loaded": 2},
		"reported=true&attr.model=m0": {"ran_and_failed": 1},
		"attr.absent=x":               {},
		"source=eval":                 {"loaded_disregarded": 2},
		"rule=check&result=met":       {"followed": 2},
		"result=carried_on":           {"ran_and_failed": 2},
		"with=notes":                  {"never_loaded": 2},
		"q=JOB</b>+3":                 {"loaded_disregarded": 2},

		"bucket=failed&name_only=idle&from=2024-06-01T22:20&to=2024-06-01T22:35": {"ran_and_failed": 1, "loaded_disregarded": 1},
	} {
		var got struct{ Buckets map[string]int }
		s.GetJSON("/api/v1/buckets?"+filter, &got)
		maps.DeleteFunc(got.Buckets, func(_ string, n int) bool { return n == 0 })
		if diff := cmp.Diff(want, got.Buckets); diff != "" {
			t.Errorf("%s: %s", filter, diff)
		}
	}
}

func TestPagesSayWhatIsKnownWithoutRules(t *testing.T) {
	t.Parallel()
	s := apptest.New(t)
	expect := func(path string, status int, texts ...string) {
		t.Helper()
		reply := s.Do(http.MethodGet, path, nil)
		for _, text := range texts {
			if reply.Status != status || !strings.Contains(reply.Body, text) {
				t.Errorf("%s: status %d, want %d and %q", path, reply.Status, status, text)
			}
		}
	}
	expect("/", 200, "No runs yet", "skilltriage import --all --server "+s.URL)
	expect("/runs?range=all", 200, "No runs yet")
	expect("/skills/pdf", 404, "pdf")
	expect("/runs?from=soon", 400, "parameter from")

	s.PostRuns(
		`{"run_id": "a", "ts": "2024-06-01T10:00:00Z", "skill_selection": {"candidates": ["pdf", ".."]}, "skills_injected": [{"name": "pdf", "body": "One"}]}`,
		`{"run_id": "b", "ts": "2024-06-02T10:00:00Z", "skills_injected": [{"name": "pdf", "body": "Two"}]}`,
		`{"run_id": "wrong clock", "ts": "2150-01-01T00:00:00Z"}`,
	)
	expect("/", 200, "2 runs", "Never used", `href="/skills/-?skill=.."`)
	expect("/skills/-?skill=..", 200, "<h1>..</h1>", "/runs?listed=..")
	expect("/skills/pdf", 200, "/skills/pdf/diff?a=seen")
	expect("/skills/pdf?to=2020-01-01", 200, "No runs match")
}
