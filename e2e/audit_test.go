package e2e

import (
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/hub"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/server/app"
	"github.com/skilltriage/skilltriage/internal/skillhub/standin"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

func TestAnAuditGoesFromARunToItsSnapshotAndBack(t *testing.T) {
	published := time.Date(2024, 6, 1, 0, 0, 0, 0, time.UTC)
	hub := standin.New(standin.Version{
		Namespace: "platform", Slug: "ship-it", Label: "1.4.0", PublishedAt: published,
		Files: map[string]string{"SKILL.md": "Run preflight first.", "references/cc8.md": "Preflight is mandatory."},
		Controls: []hub.Control{{
			Standard: "soc2", Edition: "2017", ID: "CC8.1", Title: "Change control",
			Evidence: []hub.Evidence{{Type: "packaged-file", Path: "references/cc8.md"}},
		}},
	})
	registry := httptest.NewServer(hub)
	t.Cleanup(registry.Close)
	s := apptest.New(t, func(c *app.Config) { c.Registry.URLs = []string{registry.URL} })

	pin := hub.Pin(registry.URL, "platform", "ship-it", "1.4.0")
	patched := pin
	patched.PackageDigest = skill.Sum("patched on the worker")
	s.PostRuns(
		run.Record{ID: "as-published", Time: published.Add(time.Hour), Registry: pin},
		run.Record{ID: "patched", Time: published.Add(time.Hour), Registry: patched},
	)
	for deadline := time.Now().Add(time.Minute); !strings.Contains(s.Get("/api/v1/audit"), `"mismatches":1`); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the registry was never read")
		}
	}

	tab := browser.Open(t, s.URL+"/runs/patched")
	tab.WaitText(".registry-findings li:nth-child(1)", "Matches")
	tab.WaitText(".registry-findings li:nth-child(3)", "Differs")
	tab.WaitText(".registry-record", "not a certification")
	tab.ClickText("main", "Snapshot and its runs")

	tab.WaitText("h1", "@platform/ship-it 1.4.0")
	tab.WaitText("#declared", "references/cc8.md")
	tab.WaitText("#executed", "2 runs")
	tab.ClickText("#declared", "CC8.1")

	tab.WaitText("#find", "Found 2 runs")
	tab.Fill(`[name="digest"]`, patched.PackageDigest[:12])
	tab.ClickText("#find", "Find")
	tab.WaitText("#find", "Found 1 run")
	tab.ClickText("#find", "differs")

	tab.WaitText(".run-list", "patched")
	if list := tab.Text(".run-list"); strings.Contains(list, "as-published") {
		t.Errorf("the runs that differ are %s", list)
	}
	tab.Click(".run-link")
	tab.WaitText(".registry-findings", patched.PackageDigest)
}
