package triage_test

import (
	"testing"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

func TestAnotherProjectsCommitDoesNotMakeAReleaseStale(t *testing.T) {
	june := func(day int) time.Time { return time.Date(2024, 6, day, 0, 0, 0, 0, time.UTC) }
	version := func(label string, day int, project, text string) skill.Version {
		v := skill.NewVersion("ship", label, june(day), text)
		v.Project, v.Origin = project, skill.FromAPI
		if project != "" {
			v.Origin = skill.FromGit
		}
		return v
	}
	first, draft := version("1", 3, "", "Ship it."), version("git:a", 1, "shop", "Ship.")
	versions := []skill.Version{
		draft, version("git:b", 2, "shop", "Ship it."), first, version("git:c", 4, "shop", "Ship it soon."), version("2", 10, "", "Ship it now."),
	}
	catalog := triage.NewCatalog([]triage.Skill{{Name: "ship", History: skill.NewHistory(versions)}})
	for _, c := range []struct {
		name, project string
		day           int
		load          run.Injection
		stale         bool
		current       string
	}{
		{"the latest release, by its label", "blog", 6, run.Injection{Version: "1"}, false, "1"},
		{"the latest release, by its text", "blog", 6, run.Injection{BodySHA256: first.CanonicalHash}, false, "1"},
		{"an old release", "blog", 12, run.Injection{Version: "1"}, true, "2"},
		{"a text that was never released", "blog", 6, run.Injection{BodySHA256: draft.CanonicalHash}, true, "git:c"},
		{"the release in the project that has moved on", "shop", 6, run.Injection{Version: "1"}, true, "git:c"},
	} {
		c.load.Name = "ship"
		r := &run.Record{ID: "r", Time: june(c.day), Attributes: map[string]string{"project": c.project}, Injected: []run.Injection{c.load}}
		v := triage.Judge(triage.Input{Run: r}, catalog)[0]
		if v.Stale != c.stale || v.CurrentLabel() != c.current {
			t.Errorf("%s: got stale %v against %s, want %v against %s", c.name, v.Stale, v.CurrentLabel(), c.stale, c.current)
		}
	}
}
