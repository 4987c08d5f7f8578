package e2e

import (
	"net/http"
	"testing"

	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

func TestTheSourcesPageExplainsAnEmptyDashboard(t *testing.T) {
	s := apptest.New(t)
	tab := browser.Open(t, s.URL+"/sources")
	tab.WaitText("main", "Nothing has arrived yet")
	tab.WaitText(".recipes", "OTEL_EXPORTER_OTLP_ENDPOINT="+s.URL)

	const runtime = `"attributes":{"runtime":"<b>bot</b>"}`
	s.Must(http.MethodPost, "/api/v1/runs", `{"run_id":"trial-1","ts":1718289667,"source":"eval",`+runtime+"}\n"+`{"run_id":"timeless",`+runtime+"}")
	tab.Go(s.URL + "/sources")
	tab.WaitText("main", "Only eval runs have arrived")
	tab.WaitText(".gaps", "<b>bot</b>: no tool calls")
	tab.WaitText("#rejected", "ts: required")

	tab.Click(`td a[href^="/runs"]`)
	tab.Until(`document.querySelector('a[href^="/runs/trial-1"]') !== null`)
}
