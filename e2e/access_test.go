package e2e

import (
	"bytes"
	"fmt"
	"image/png"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/skilltriage/skilltriage/internal/server/app"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
	"github.com/skilltriage/skilltriage/internal/testkit/browsertest"
	"github.com/skilltriage/skilltriage/internal/testkit/demotest"
)

func TestEveryPagePassesAxeAndFitsAPhone(t *testing.T) {
	axe, s := browsertest.FetchAxe(t), demotest.New(t)
	const skill = "/skills/deploy-release"
	firstRun := func(filter string) string {
		var list struct {
			Runs []struct {
				ID string `json:"run_id"`
			}
		}
		s.GetJSON("/api/v1/runs?"+filter, &list)
		return "/runs/" + list.Runs[0].ID
	}
	saved := s.Do(http.MethodPost, "/postmortems", url.Values{"view": {skill}, "title": {"The hotfix"}, "run": {"r-8814f2"}})
	s.PutRules("team/ship", "rules: [{id: check, require: {command: make check}, before: {command: ship}}]")
	threeTurns(s)
	var pages []string
	for _, path := range []string{
		"/", skill, skill + "/rules", skill + "/versions", skill + "/diff", "/runs?bucket=failed",
		"/skills/ui-components/text?line=run-npm-lint&show=uses", firstRun("skill=ui-components&bucket=ran_and_failed"),
		"/runs/r-8814f2", "/runs/r-8814f2/similar", firstRun("bucket=loaded_stale"), firstRun("bucket=never_loaded"), firstRun("mismatch=true"),
		"/rates?skill=deploy-release", "/changes", "/compare?skill=deploy-release", "/audit", "/audit/versions/4102", "/sources",
		"/problems", "/problems?state=regressed", "/problems/df28d934e3ad", "/problems/b010d8abbbc9", "/sessions/s%2F1", "/runs?source=eval&q=r-8814f2",
		"/postmortems", "/postmortems/new?view=/", saved.Header.Get("Location"),
	} {
		s.Get(path)
		pages = append(pages, s.URL+path)
	}
	empty, locked := apptest.New(t), apptest.New(t, func(c *app.Config) { c.Access.Token = "a-token-for-the-test" })
	pages = append(pages, s.URL+"/runs/no-such-run", s.URL+"/runs?tz=nowhere", empty.URL, locked.URL)

	tab := browser.Open(t, s.URL)
	browsertest.Eval[bool](tab, `!!document.querySelector('main').appendChild(document.createElement('button'))`)
	if len(tab.Violations(axe)) == 0 {
		t.Fatal("axe-core passed a button without a name")
	}
	for scheme, width := range map[string]int64{"light": 1440, "dark": 390} {
		tab.Prefer(scheme)
		tab.Resize(width)
		for _, page := range pages {
			tab.Go(page)
			// axe-core does not judge contrast over a gradient, which the shades of a table are.
			browsertest.Eval[int](tab, `[...document.querySelectorAll('.scroll')].map(e => e.style.background = 'none').length`)
			for _, violation := range tab.Violations(axe) {
				t.Errorf("%s, %s: %s", page, scheme, violation)
			}
			if got := browsertest.Eval[int64](tab, "document.documentElement.scrollWidth"); got > width {
				t.Errorf("%s is %d pixels wide on a screen of %d", page, got, width)
			}
		}
	}
}

func TestFromAFilterToANoteByKeyboard(t *testing.T) {
	s := skippedChecks(t, "by-keyboard")
	tab := browser.Open(t, s.URL+"/runs")
	tab.TabTo("#filter-bucket summary")
	tab.Press("\r")
	tab.TabTo(`#filter-bucket a[href*="loaded_disregarded"]`)
	tab.Press("\r")
	tab.Until(`location.search.includes('loaded_disregarded') && !document.querySelector('.htmx-request, .htmx-settling')`)
	tab.TabTo(".run-link")
	tab.Press("\r")
	tab.WaitText("#verdict", "Disregarded")
	tab.TabTo("textarea[name=note]")
	tab.Press("Seen without a mouse\t\r")
	tab.WaitText("main", "Seen without a mouse")
}

func TestAWideTableShadesTheEdgeWithMoreBehindIt(t *testing.T) {
	tab := browser.Open(t, demotest.New(t).URL)
	const table = `document.querySelector('#skills .scroll')`
	// shaded compares the pixels at each edge of the table's head with the panel's colour.
	shaded := func() (edges [2]bool) {
		path := filepath.Join(t.TempDir(), "page.png")
		tab.Screenshot(path)
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		page, err := png.Decode(bytes.NewReader(data))
		if err != nil {
			t.Fatal(err)
		}
		box := browsertest.Eval[[]int](tab, `(b => [b.left + 1, b.right - 2, b.top + scrollY + 1].map(Math.round))(`+table+`.getBoundingClientRect())`)
		panel := page.At((box[0]+box[1])/2, box[2])
		return [2]bool{page.At(box[0], box[2]) != panel, page.At(box[1], box[2]) != panel}
	}
	for _, c := range []struct {
		scheme        string
		width, scroll int64
		want          [2]bool
	}{
		{"light", 1440, 0, [2]bool{false, false}},
		{"light", 390, 0, [2]bool{false, true}},
		{"dark", 390, 100, [2]bool{true, true}},
		{"dark", 390, 9999, [2]bool{true, false}},
	} {
		tab.Prefer(c.scheme)
		tab.Resize(c.width)
		browsertest.Eval[int](tab, fmt.Sprintf("%s.scrollLeft = %d", table, c.scroll))
		if got := shaded(); got != c.want {
			t.Errorf("%+v: the shaded edges are %v", c, got)
		}
	}
}
