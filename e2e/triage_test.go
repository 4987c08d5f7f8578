package e2e

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
	"github.com/skilltriage/skilltriage/internal/testkit/browsertest"
)

// skippedChecks has three runs that shipped without the check: two under v2, and one with an awkward id under v1.
func skippedChecks(t *testing.T, awkwardID string) *apptest.Server {
	t.Helper()
	s := apptest.New(t)
	s.PostVersion("team/ship", "v1", "2024-05-01T00:00:00Z", "Run make check.")
	s.PostVersion("team/ship", "v2", "2024-06-02T00:00:00Z", "Always run make check.")
	s.PutRules("team/ship", "rules: [{id: check, quote: make check, require: {command: make check}, before: {command: ship}}]")
	record := func(id, day, version, command string) string {
		return fmt.Sprintf(`{"run_id": %q, "ts": "2024-06-%sT10:30:00Z", "request": "ship on day %[2]s", "attributes": {"model": "m"},
			"skills_injected": [{"name": "team/ship", "version": %q}], "tool_calls": [{"command": %q, "exit": 0}]}`, id, day, version, command)
	}
	s.PostRuns(record(awkwardID, "01", "v1", "ship"), record("b", "03", "v2", "ship"), record("c", "04", "v2", "ship"),
		record("d", "05", "v2", "make check && ship"))
	return s
}

func TestFromOverviewToRunAndBack(t *testing.T) {
	s := skippedChecks(t, "..")
	tab := browser.Open(t, s.URL)
	tab.ClickText("#skills", "team/ship")
	tab.WaitText("h1", "team/ship")
	tab.ClickText("#why", "Disregarded")
	tab.WaitText("#runs h2", "3 runs")
	tab.ClickText("#runs", "ship on day 01")
	tab.Until(`location.pathname === "/runs/-"`)
	tab.WaitText("main", "ship on day 01")
	tab.Back()
	tab.WaitText("#runs h2", "3 runs")

	tab.Click("#filter-version summary")
	tab.ClickText("#filter-version", "v2")
	tab.WaitText("#runs h2", "2 runs")
	tab.Click("[data-copy-link]")
	tab.WaitText("#status", "Copied")
	copied := tab.Clipboard()
	if link, err := url.Parse(copied); err != nil || link.Query().Get("to") != "2024-06-05T11:00:00Z" {
		t.Errorf("the copied link %q does not fix the range", copied)
	}

	// A newer run moves the default range away, but not the link's.
	s.PostRuns(`{"run_id": "later", "ts": "2024-09-01T00:00:00Z"}`)
	other := browser.Open(t, copied)
	other.WaitText("#runs h2", "2 runs")
	other.WaitText("#filter-version summary", "v2")
	other.ClickText(".chips", "Disregarded")
	other.WaitText("#runs h2", "3 runs")
	other.Fill("#search", "DAY 04")
	other.ClickText("#runs", "Search")
	other.WaitText("#runs h2", "1 run")
	other.Back()
	other.WaitText("#runs h2", "3 runs")
	other.Back()
	other.WaitText("#runs h2", "2 runs")
}

func TestTimeMenuAndNarrowScreens(t *testing.T) {
	s := skippedChecks(t, strings.Repeat("long/#?%", 30))
	tab := browser.Open(t, s.URL+"/skills/team%2Fship")
	tab.Click("#filter-time summary")
	tab.Fill("#filter-time [name=tz][list]", "Asia/Tokyo")
	tab.ClickText("#filter-time", "Set")
	tab.WaitText("#filter-time summary", "Last 30 days · Asia/Tokyo")
	tab.Click("#filter-time summary")
	tab.Fill("#filter-time [name=from]", "2024-06-04T19:30")
	tab.ClickText("#filter-time", "Apply range")
	tab.WaitText("#why", "of 2 checked runs failed")

	tab.Resize(390)
	for _, path := range []string{"/", "/skills/team%2Fship", "/runs"} {
		tab.Go(s.URL + path)
		tab.Click("#filter-attribute summary")
		if width := browsertest.Eval[int](tab, "document.documentElement.scrollWidth"); width > 390 {
			t.Errorf("%s is %d pixels wide on a screen of 390", path, width)
		}
	}
}
