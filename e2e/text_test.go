package e2e

import (
	"strings"
	"testing"

	"github.com/skilltriage/skilltriage/internal/server/app"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
	"github.com/skilltriage/skilltriage/internal/testkit/browsertest"
	"github.com/skilltriage/skilltriage/internal/testkit/demotest"
)

func TestFromTheOverviewToALineOfASkillWithNoRules(t *testing.T) {
	s := demotest.New(t)
	tab := browser.Open(t, s.URL)
	tab.WaitText("#findings", "listed skills were never used")
	tab.ClickText("#skills", "ui-components")
	tab.WaitText("#highlights", "references/accessibility.md was read in")
	tab.ClickText("#highlights", "read in")
	tab.WaitText(".line-runs", "Not read in")
	tab.Click(".line-runs > :nth-child(2) a")
	tab.WaitText("#rule-read-accessibility", "skipped")

	tab.Go(s.URL)
	tab.ClickText("#texts", "deploy-release")
	tab.WaitText("#rule-preflight-before-release", "own rule")
	tab.Go(s.URL + "/skills/ui-components/text")
	tab.Click(`[aria-label="Accept read-accessibility"]`)
	tab.WaitText("#rule-read-accessibility", "own rule")
	tab.WaitText("#rule-run-npm-lint", "certain")
	s.Settle()
	for _, rule := range []string{"read-accessibility", "run-npm-lint"} {
		if !strings.Contains(s.Get("/api/v1/runs?skill=ui-components&result=met&rule="+rule), "run_id") {
			t.Errorf("%s judges no run", rule)
		}
	}

	tab.Go(s.URL + "/skills/ui-components/text")
	tab.Click(`[aria-label="Turn off run-npm-lint"]`)
	tab.WaitText("#rule-run-npm-lint", "turned off")
	s.Settle()
	tab.Go(s.URL + "/skills/ui-components/text")
	tab.ClickText("#text", "Open the editor")
	tab.Until(`/off:.*run-npm-lint/s.test(document.querySelector("textarea").value)`)
	tab.WaitText("#skill-text", "Run `npm run lint` before committing.")
}

func TestAReaderSeesAHostileTextAsText(t *testing.T) {
	const attack = `"><img src=x onerror=alert(1)><script>alert(1)</script>`
	s := apptest.New(t, func(c *app.Config) { c.Access.Token, c.Access.ReadToken = "the-owner's-token", "the-reader's-token" })
	s.PostVersion("a/<b>", "1", "2024-06-01T00:00:00Z", "---\ndescription: Use when editing .go files. "+attack+"\n---\n# "+attack+
		"\n\nRun `make test` before committing. "+attack+"\n\nNever run `rm '"+attack+"'`.\n\n"+strings.Repeat("wide", 500))
	s.PostRuns(map[string]any{
		"run_id": "r", "ts": "2024-06-13T10:00:00Z", "request": attack, "skills_injected": []any{map[string]string{"name": "a/<b>", "version": "1"}},
		"tool_calls": []any{map[string]any{"command": "git commit -m '" + attack + "'", "exit": 0}},
	})
	const skill = "/skills/a%2F%3Cb%3E"
	tab := browser.Open(t, s.URL+skill+"/text")
	tab.Fill("[name=token]", "the-reader's-token")
	tab.ClickText("main", "Sign in")
	tab.WaitText("#text", "can be checked")
	tab.Resize(390)
	for _, path := range []string{skill + "/text?show=uses", skill + "/rules", "/runs/r"} {
		tab.Go(s.URL + path)
		tab.WaitText(".listing", attack)
		if n := browsertest.Eval[int](tab, `document.querySelectorAll("main img, main script, .listing button").length`); n > 0 {
			t.Errorf("%s has %d elements from the text, or buttons that a reader may not press", path, n)
		}
		if width := browsertest.Eval[int](tab, "document.documentElement.scrollWidth"); width > 390 {
			t.Errorf("%s is %d pixels wide on a screen of 390", path, width)
		}
	}
}
