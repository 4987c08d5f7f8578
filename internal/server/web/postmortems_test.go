package web_test

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/skilltriage/skilltriage/internal/server/app"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

// savePostmortem returns the new postmortem's path.
func savePostmortem(t *testing.T, s *apptest.Server, form url.Values) string {
	t.Helper()
	reply := s.Do(http.MethodPost, "/postmortems", form)
	if reply.Status != http.StatusSeeOther {
		t.Fatalf("saving %v: %d %s", form, reply.Status, readable(reply.Body))
	}
	return reply.Header.Get("Location")
}

// postIncident sends a stale, a failed and a followed run, each with "zebra" in all of its text that expires.
func postIncident(s *apptest.Server) {
	const text = `,"request":"zebra request","response":"zebra reply","attributes":{"worker":"w-7"}`
	s.PostRuns(
		shipRun("stale", shipLoaded(shipOld)+text, deployCall),
		shipRun("failed", shipLoaded(shipNew)+text, strings.Replace(failedCheck, "replica", "zebra", 1), deployCall),
		shipRun("good", shipLoaded(shipNew)+text, passedCheck, deployCall),
	)
}

func TestPostmortemOfEveryViewReadsTheSameForEver(t *testing.T) {
	t.Parallel()
	s := shipServer(t)
	postIncident(s)
	const edit = "Always run make preflight."
	views := map[string][]string{
		"/":                               {"View Overview", "2 of 3 checked verdicts failed"},
		"/skills/ship?tz=Asia%2FKolkata":  {"Asia/Kolkata", "By version"},
		"/runs?q=zebra&bucket=failed":     {"Narrowed by a search", "Any failure"},
		"/runs/stale":                     {"View Run stale", edit},
		"/rates?range=all&step=week":      {"All time"},
		"/changes?skill=ship":             {"View Changes"},
		"/compare?skill=ship&a=v1&b=v2":   {"Two versions", "A: v1", "Two periods"},
		"/skills/ship/rules":              {"View Rules"},
		"/skills/ship/versions":           {"Who runs an old version"},
		"/skills/-/diff?skill=ship&b=v2":  {edit},
		"/audit?attr.worker=w-7&cursor=x": {"worker w-7"},
	}
	saved := map[string]string{}
	for view, want := range views {
		wantWords(t, s.Get("/postmortems/new?view="+url.QueryEscape(view)), "Save for postmortem", "make preflight exited 2")
		path := savePostmortem(t, s, url.Values{"view": {view}, "title": {"The hotfix"}, "notes": {"It shipped."}, "run": {"failed"}, "more_runs": {" stale\r\nfailed"}})
		saved[path], saved[path+"/markdown"] = s.Get(path), s.Get(path+"/markdown")
		wantWords(t, saved[path], append(want, "It shipped.", "Ran and failed: make preflight exited 2 at call 14", "Loaded stale: v2 was current")...)
		wantWords(t, saved[path+"/markdown"], "# The hotfix", "- Ran and failed: make preflight exited 2", "| Compliance | 33% (1/3,")
		live := regexp.MustCompile(`href="([^"]*)">Open the live view`).FindStringSubmatch(saved[path])
		s.Get(readable(live[1]))
	}
	rows, err := clickhouse.Column[string](t.Context(), s.DB, `SELECT formatRow('JSONEachRow', *) FROM postmortems`, nil)
	if err != nil || len(rows) != len(views) || strings.Contains(strings.Join(rows, ""), "zebra") {
		t.Errorf("want %d rows without request, reply, output or search text; got %v, %v", len(views), rows, err)
	}

	s.PutRules("ship", "rules:\n  - {id: other, forbid: {command: ls}}\n")
	s.PostVersion("ship", "v3", "2024-06-10T00:00:00Z", "Do as you like.")
	s.Advance(400 * 24 * time.Hour)
	for path, before := range saved {
		if after := s.Get(path); after != before {
			t.Errorf("%s changed from\n%s\nto\n%s", path, readable(before), readable(after))
		}
	}
}

func TestPostmortemDrawsWhatTheLiveViewDrew(t *testing.T) {
	t.Parallel()
	s := shipServer(t)
	postIncident(s)
	// The range crosses the start of daylight saving, and JSON keeps only a time's offset.
	const view = "/skills/ship?tz=Europe%2FBerlin&from=2024-03-20&to=2024-06-20"
	live, frozen := s.Get(view), s.Get(savePostmortem(t, s, url.Values{"view": {view}, "title": {"t"}}))
	for _, id := range []string{"why", "activation", "compliance", "failures", "versions-in-use"} {
		panel := regexp.MustCompile(`(?s)id="` + id + `".*?</section>`)
		if want, got := panel.FindString(live), panel.FindString(frozen); want == "" || got != want {
			t.Errorf("panel %s is\n%s\nwant\n%s", id, got, want)
		}
	}
}

func TestPostmortemFormKeepsTheNotesAfterAMistake(t *testing.T) {
	t.Parallel()
	s := shipServer(t, func(c *app.Config) { c.Access.Token, c.Access.ReadToken = "admin-token", "reader-token" })
	var many []string
	for i := range 101 {
		many = append(many, fmt.Sprint(i))
	}
	for want, form := range map[string]url.Values{
		"give the postmortem a title":   {"title": {" "}},
		"up to 200 characters":          {"title": {strings.Repeat("é", 201)}},
		`there is no run "nobody-sent"`: {"title": {"t"}, "more_runs": {"nobody-sent"}},
		"up to 100 runs":                {"title": {"t"}, "run": many},
	} {
		form.Set("view", "/")
		form.Set("notes", "an hour of writing")
		reply := s.Do(http.MethodPost, "/postmortems", form)
		wantWords(t, reply.Body, want, "an hour of writing")
		if reply.Status != http.StatusBadRequest {
			t.Errorf("%s: status %d", want, reply.Status)
		}
	}
	wantWords(t, s.Get("/postmortems"), "No postmortem has been saved")
	if got := s.Do(http.MethodGet, "/postmortems/new", nil, "Authorization", "Bearer reader-token").Status; got != http.StatusForbidden {
		t.Errorf("the form for a reader: status %d", got)
	}
}

func TestPostmortemTextIsRedactedStaysTextAndCanBeDeleted(t *testing.T) {
	t.Parallel()
	s := apptest.New(t)
	path := savePostmortem(t, s, url.Values{
		"view": {"/?attr.x=%3Cimg+src%3Dx%3E"}, "title": {"<img src=x> DB_PASSWORD=hunter2hunter2"}, "notes": {"# <img src=x>\npostgres://app:hunter2hunter2@db/shop"},
	})
	for _, page := range []string{"/postmortems", path, path + "/markdown"} {
		if text := s.Get(page); strings.Contains(text, "<img src=x>") || strings.Contains(text, "hunter2") || !strings.Contains(text, "img src=x") {
			t.Errorf("%s shows a secret, or text as markup:\n%s", page, text)
		}
	}
	s.Must(http.MethodPost, path+"/delete", url.Values{})
	if got := s.Do(http.MethodGet, path, nil).Status; got != http.StatusNotFound {
		t.Errorf("after deleting: status %d", got)
	}
}
