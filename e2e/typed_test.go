package e2e

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/skilltriage/skilltriage/internal/server/app"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
	"github.com/skilltriage/skilltriage/internal/testkit/browsertest"
	"github.com/skilltriage/skilltriage/internal/testkit/demotest"
)

func TestARulesDraftOutlivesOtherTabsAndAReload(t *testing.T) {
	s := skippedChecks(t, "a")
	tab := browser.Open(t, s.URL+"/skills/team%2Fship/rules")
	tab.Fill("textarea[name=draft]", "rules: [{id: ships, step: {command: ship}}]")
	tab.ClickText("#editor", "Save and judge")
	tab.WaitText("#rules-saving", "The rules are saved")

	tab.Fill("textarea[name=draft]", "rules: []\n"+strings.Repeat("# a long comment\n", 600))
	const kept = `document.querySelector('textarea[name=draft]')?.value.length > 10000 && document.querySelector('#rules-saving').innerText.startsWith('Not saved yet')`
	tab.Until(kept)
	tab.Go(tab.URL())
	tab.Until(kept)
	tab.ClickText(".skill-heading", "Versions")
	tab.WaitText("main", "History")
	tab.ClickText(".skill-heading", "Rules")
	tab.Until(kept)
	tab.ClickText("#editor", "Discard changes")
	tab.Until(`document.querySelector('textarea[name=draft]').value.includes('ships')`)
}

func TestAPostmortemOutlivesItsSessionIsSavedOnceAndCanBeCorrected(t *testing.T) {
	s := apptest.New(t, func(c *app.Config) { c.Access.Token = "a-token-for-the-test" })
	tab := browser.Open(t, s.URL+"/postmortems/new")
	signIn := func() {
		tab.Fill("input[name=token]", "a-token-for-the-test")
		tab.ClickText("main", "Sign in")
	}
	signIn()
	tab.Fill("input[name=title]", "The hotfx")
	tab.Fill("textarea[name=notes]", "An hour of typing")
	form := browsertest.Eval[string](tab, `new URLSearchParams(new FormData(document.querySelector('.postmortem-form'))).toString()`)
	browsertest.Eval[int](tab, `fetch('/logout', {method: 'POST'}).then(r => r.status)`)
	tab.ClickText("main", "Save postmortem")
	tab.WaitText("main", "Your session has ended")
	signIn()
	tab.WaitText("#notes", "An hour of typing")

	again, _ := url.ParseQuery(form)
	if reply := s.Do(http.MethodPost, "/postmortems", again); s.URL+reply.Header.Get("Location") != tab.URL() {
		t.Errorf("the same form again led to %s, and not to %s", reply.Header.Get("Location"), tab.URL())
	}
	tab.ClickText("main", "Correct the title")
	tab.Fill("input[name=title]", "The hotfix")
	tab.ClickText("#correct", "Save the correction")
	tab.WaitText("h1", "The hotfix")
	tab.WaitText("#notes", "An hour of typing")
	if list := s.Get("/postmortems"); strings.Count(list, "The hotf") != 1 {
		t.Errorf("the list does not have it once:\n%s", list)
	}
}

func TestWhatTheDemosPagesFreezeAndHowTheyFit(t *testing.T) {
	s := demotest.New(t)
	const skill = "/skills/deploy-release"
	tab := browser.Open(t, s.URL+"/problems")
	for _, state := range []string{"Regressed 1", "Resolved 1", "Ignored 1"} {
		tab.WaitText("#problems nav", state)
	}

	tab.Resize(1280)
	for _, path := range []string{"/", "/problems", skill, skill + "/versions", "/compare?skill=deploy-release&tz=Asia/Kolkata", "/rates?skill=deploy-release", "/sources"} {
		tab.Go(s.URL + path)
		for _, table := range browsertest.Eval[[]string](tab, `[...document.querySelectorAll('.scroll')].filter(e => e.scrollWidth > e.clientWidth).map(e => e.ariaLabel)`) {
			t.Errorf("%s: %s is cut off", path, table)
		}
	}

	// The range ends ten hours into its last day.
	tab.Go(s.URL + "/?from=2024-06-20&to=2024-07-11T10:00")
	if widths := browsertest.Eval[int](tab, `new Set([...document.querySelectorAll('#failures .segment')].map(e => e.getAttribute('width'))).size`); widths != 1 {
		t.Errorf("the bars have %d widths", widths)
	}

	freeze := func(view string) string {
		return s.Do(http.MethodPost, "/postmortems", url.Values{"view": {view}, "title": {"Frozen"}}).Header.Get("Location")
	}
	for view, want := range map[string]string{"/audit": "soc2", skill + "/rules": "no-force-push", "/skills/ui-components/text": "accessibility.md"} {
		tab.Go(s.URL + freeze(view))
		tab.Until(`[...document.querySelectorAll('.frozen-rows')].some(e => e.innerText.includes('` + want + `'))`)
	}
	if text := s.Get(freeze(skill+"?from=2024-01-01&to=2024-07-11") + "/markdown"); !strings.Contains(text, "| 8 Jul – 10 Jul 2024 |") || strings.Contains(text, "14 Jul") {
		t.Errorf("the last part of a week is not named as that:\n%s", text)
	}

	// The figures of a postmortem that is saved at once after a change of rules are those of the new rules.
	s.Must(http.MethodPut, "/api/v1/skills/deploy-release/rules", "rules: [{id: never, forbid: {command: ./deploy.sh}}]")
	saved := s.Get(freeze(skill) + "/markdown")
	s.Settle()
	table := regexp.MustCompile(`(?s)## Why it failed.*?\n\n## `)
	if got, want := table.FindString(saved), table.FindString(s.Get(freeze(skill)+"/markdown")); got != want || !strings.Contains(got, "forbidden") {
		t.Errorf("saved while judging:\n%s\nsaved after:\n%s", got, want)
	}
}
