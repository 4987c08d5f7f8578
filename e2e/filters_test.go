package e2e

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/skilltriage/skilltriage/internal/server/app"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
	"github.com/skilltriage/skilltriage/internal/testkit/browsertest"
)

// twoSkills adds to skippedChecks a run in which one skill was outranked and another disregarded, and an old eval run.
func twoSkills(t *testing.T) *apptest.Server {
	s := skippedChecks(t, "a")
	s.PutRules("docs", "rules: [{id: build, require: {command: make docs}, before: {command: publish}}]")
	s.PostRuns(`{"run_id": "both", "ts": "2024-06-05T11:00:00Z", "request": "ship the hotfix to prod, naïvely",
		"skill_selection": {"candidates": ["docs", "team/ship"], "selected": ["team/ship"]}, "skills_injected": [{"name": "team/ship", "version": "v2"}],
		"tool_calls": [{"command": "publish", "exit": 0}, {"command": "ship", "exit": 0}]}`,
		`{"run_id": "long-ago", "ts": "2023-01-01T00:00:00Z", "source": "eval", "request": "an old eval"}`)
	return s
}

func pick(tab *browsertest.Tab, menu, option string) {
	tab.Until(`!document.querySelector('.htmx-request, .htmx-settling')`)
	tab.Click("#filter-" + menu + " summary")
	tab.ClickText("#filter-"+menu+" .menu-body", option)
}

func TestFiltersGoAlongOnlyWhereTheyStillMeanSomething(t *testing.T) {
	s := twoSkills(t)
	tab := browser.Open(t, s.URL+"/runs?bucket=never_loaded&cause=outranked&rival=team%2Fship")
	pick(tab, "bucket", "Disregarded")
	tab.WaitText("#runs h2", "4 verdicts")
	tab.Until(`document.activeElement.matches('#filter-bucket summary')`)
	tab.Press("\r")
	tab.TabTo("#filter-cause summary")
	tab.Until(`!document.querySelector('.menu[open]')`)

	tab.ClickText("#runs", "ship the hotfix")
	tab.WaitText("#verdict", "Disregarded")
	rows := s.Get("/runs.csv?bucket=never_loaded")
	if !strings.HasPrefix(rows, "\ufeffrun_id,") || strings.Contains(rows, "disregarded") || !strings.Contains(rows, "/runs/both?skill=docs") {
		t.Errorf("the file has no mark for Excel, or another verdict:\n%s", rows)
	}

	for _, name := range []string{"Problems", "Rates", "Changes", "Compare"} {
		tab.Go(s.URL + "/skills/team%2Fship?version=v2&attr.model=m")
		tab.ClickText(".skill-heading", name)
		tab.Until(`location.pathname === '/` + strings.ToLower(name) + `' && location.search === '?attr.model=m&skill=team%2Fship&version=v2'`)
	}
	tab.Go(s.URL + "/compare?skill=team%2Fship&version=v2&a=v1&b=v2")
	pick(tab, "skill", "docs")
	tab.Until(`location.search === '?skill=docs'`)
}

func TestSearchTakesWordsAndFindsAnIDAnywhere(t *testing.T) {
	tab := browser.Open(t, twoSkills(t).URL+"/runs")
	for _, c := range [][2]string{{"PROD hotfix publish", "ship the hotfix to prod"}, {`"hotfix prod"`, "No runs match"}, {"long-ago", "an old eval"}} {
		tab.Fill("#search", c[0])
		tab.ClickText("#runs form", "Search")
		tab.Until(`new URLSearchParams(location.search).get('q') === '` + c[0] + `' && !document.querySelector('.htmx-request, .htmx-settling')`)
		tab.WaitText("#runs", c[1])
	}
}

func TestWhatIsClearIsAcceptedAndTheRestIsSaidBesideItsField(t *testing.T) {
	s := skippedChecks(t, "a")
	tab := browser.Open(t, s.URL)
	for query, want := range map[string]string{
		"tz=utc": "· UTC", "tz=europe/berlin": "Europe/Berlin", "tz=america/new york": "America/New_York", "from=2024-06-05&to=2024-06-03": "3 Jun – 4 Jun 2024",
	} {
		tab.Go(s.URL + "/runs?" + query)
		tab.WaitText("#filter-time summary", want)
	}
	tab.Go(s.URL + "/runs?tz=Mars/Olympus&bucket=failed")
	tab.WaitText("#filter-time[open] .field-mistake", "is not a time zone")
	tab.WaitText("#runs h2", "3 verdicts")

	tab.Go(s.URL + "/runs/b")
	tab.Fill("textarea[name=note]", "  ")
	tab.ClickText("#marks", "Add note")
	tab.WaitText("#marks .field-mistake", "the note is empty")
}

// inFrontOf returns the address of a proxy of s, which first asks intercept whether to go on.
func inFrontOf(t *testing.T, s *apptest.Server, intercept func(http.ResponseWriter, *http.Request) bool) string {
	target, _ := url.Parse(s.URL)
	forward := httputil.NewSingleHostReverseProxy(target)
	forward.ErrorLog = log.New(io.Discard, "", 0)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if intercept(w, r) {
			forward.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(proxy.Close)
	return proxy.URL
}

func TestALaterClickWinsOverASlowOne(t *testing.T) {
	dropped := make(chan struct{})
	tab := browser.Open(t, inFrontOf(t, skippedChecks(t, "a"), func(_ http.ResponseWriter, r *http.Request) bool {
		if r.URL.Query().Get("bucket") != "followed" {
			return true
		}
		<-r.Context().Done()
		close(dropped)
		return false
	})+"/runs")
	pick(tab, "bucket", "Followed")
	tab.ClickText("#filter-bucket .menu-body", "Disregarded")
	tab.WaitText("#runs h2", "3 verdicts")
	select {
	case <-dropped:
	case <-time.After(time.Minute):
		t.Error("the earlier request is still open, and would replace the page")
	}
}

func TestAServerThatIsAwayIsSaidToBe(t *testing.T) {
	var status atomic.Int64
	address := inFrontOf(t, skippedChecks(t, "a"), func(w http.ResponseWriter, _ *http.Request) bool {
		switch status.Load() {
		case 0:
			return true
		case -1:
			panic(http.ErrAbortHandler)
		}
		http.Error(w, "no upstream", int(status.Load()))
		return false
	})
	tab := browser.Open(t, address)
	const away = `document.querySelector('#away').checkVisibility()`
	for path, act := range map[string]func(){
		"/runs":                     func() { tab.Click("#filter-reported") },
		"/runs?q=ship":              func() { tab.ClickText("#runs form", "Search") },
		"/skills/team%2Fship/rules": func() { tab.Fill("textarea[name=draft]", "rules: []") },
	} {
		for _, failure := range []int64{-1, http.StatusBadGateway} {
			tab.Go(address + path)
			tab.Until(`!document.querySelector('.htmx-request, .htmx-settling') && !` + away)
			status.Store(failure)
			act()
			tab.Until(away + ` && !document.querySelector('.htmx-request')`)
			status.Store(0)
			act()
			tab.Until("!" + away)
		}
	}
}

func TestALinkToACallSurvivesSignInCopyingAndALongRun(t *testing.T) {
	s := apptest.New(t, func(c *app.Config) { c.Access.Token = "a-token-for-the-test" })
	s.PostRuns(`{"run_id": "long", "ts": "2024-06-05T11:00:00Z", "tool_calls": [` + strings.Repeat(`{"command": "ls"},`, 3999) + `{"command": "ls"}]}`)
	tab := browser.Open(t, s.URL+"/runs/long#call-3500")
	tab.Fill("input[name=token]", "a-token-for-the-test")
	tab.ClickText("main", "Sign in")
	tab.Until(`document.querySelector('#call-3500:target')?.checkVisibility()`)
	// Over plain HTTP a page has no clipboard API.
	browsertest.Eval[bool](tab, `Object.defineProperty(navigator, 'clipboard', {value: undefined}),
		addEventListener('copy', event => { window.copied = event.target.value }), true`)
	tab.ClickText(".share", "Copy link")
	tab.Until(`window.copied === location.origin + '/runs/long#call-3500'`)
}
