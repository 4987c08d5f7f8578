package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
	"github.com/skilltriage/skilltriage/internal/testkit/browsertest"
)

func TestWriteBacktestSaveAndRestoreRules(t *testing.T) {
	s := apptest.New(t)
	s.PostVersion("ship", "1", "2024-06-01T00:00:00Z", "Run `make test` before you push.")
	for i, line := range []string{"make test && git push", "make test && git push", "git push"} {
		s.PostRuns(fmt.Sprintf(`{"run_id":"r%d","ts":"2024-06-13T10:00:00Z","skills_injected":[{"name":"ship"}],"tool_calls":[{"command":%q,"exit":0}]}`, i, line))
	}
	const editor = `document.querySelector("textarea").value`
	tab := browser.Open(t, s.URL+"/skills/ship/rules")
	tab.Click(`[aria-label="Require make test"]`)
	tab.Until(editor + `.includes("quote: make test")`)
	tab.Click(`[aria-label="Before git push"]`)
	tab.Until(editor + `.includes("before: {command: git push}")`)
	tab.WaitText("#changed", "git push ran at call 1 without make test before it")
	first := browsertest.Eval[string](tab, editor)
	tab.ClickText("#editor", "Save")
	tab.WaitText("#rejudging", "every past run is judged by them")
	if got := s.Get("/api/v1/buckets"); !strings.Contains(got, `"loaded_disregarded":1`) {
		t.Errorf("buckets after saving: %s", got)
	}

	tab.Fill("textarea", "rules:\n  - id: x\n    forbid: git push")
	tab.WaitText("#backtest", "Line 3, column 13")
	tab.Fill("textarea", "rules: [{id: x, quote: never said, forbid: {command: git psuh}}]")
	tab.WaitText("#backtest", "No version contains the quote")
	tab.WaitText("#backtest", "git psuh} never matched")
	tab.Until(`document.querySelector("[data-copy-link]").href.includes("psuh")`)
	tab.Go(tab.URL())
	tab.WaitText("#backtest", "3 of 3 verdicts would change")
	tab.ClickText("#editor", "Save")
	tab.ClickText("#history", "Restore")
	tab.Until(fmt.Sprintf(`%s === %q && document.querySelectorAll("#history tbody tr").length === 3`, editor, first))
}
