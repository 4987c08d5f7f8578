package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/testkit/demotest"
)

func TestFromTheDemosDropsToTheirComparisons(t *testing.T) {
	s := demotest.New(t)
	var reply struct{ Changes []api.Change }
	s.GetJSON("/api/v1/changes", &reply)
	var found []string
	for _, c := range reply.Changes {
		found = append(found, fmt.Sprint(c.Skill, " ", c.Metric, " ", c.At.Format(time.DateOnly), " ", c.Suspects[0].Trait))
	}
	want := []string{"deploy-release compliance 2024-07-02 {version git:e91a6f2}", "deploy-release activation 2024-06-25 {rival release-notes}"}
	if diff := cmp.Diff(want, found); diff != "" {
		t.Fatalf("changes (-want +got):\n%s", diff)
	}

	tab := browser.Open(t, s.URL+"/changes")
	tab.WaitText(".change-list", "Activation fell from 88% to 61% on 25 June. From then on release-notes won 75% of the misses.")
	tab.ClickText(".change-card", "Compare")
	tab.WaitText("#apart", "of these runs had version git:e91a6f2")
	tab.WaitText("#periods", "B is worse")

	tab.ClickText("#apart", "Loaded stale")
	tab.WaitText("#apart", "Loaded stale: ")
	tab.WaitText(".trait-card.apart", "100%")

	tab.Fill("select[name=a]", "git:e91a6f2")
	tab.Fill("select[name=b]", "git:c03b5d8")
	tab.ClickText("#versions", "Compare versions")
	tab.WaitText("#versions", "B is better")
	if url := tab.URL(); !strings.Contains(url, "bucket=loaded_stale") || !strings.Contains(url, "a_from=") {
		t.Errorf("picking versions lost the page's other choices: %s", url)
	}
}
