package postmortem_test

import (
	"testing"

	"github.com/skilltriage/skilltriage/internal/api/postmortem"
)

func TestParseView(t *testing.T) {
	type parsed struct {
		kind               postmortem.Kind
		skill, run, string string
	}
	for address, want := range map[string]parsed{
		"/":                             {postmortem.Overview, "", "", "/"},
		"/runs?cursor=abc&skill=a":      {postmortem.Runs, "a", "", "/runs?skill=a"},
		"/runs/a%2Fb%3F":                {postmortem.Run, "", "a/b?", "/runs/a%2Fb%3F"},
		"/runs/-?id=..":                 {postmortem.Run, "", "..", "/runs/-?id=.."},
		"/skills/team%2Fship/diff?b=v2": {postmortem.Diff, "team/ship", "", "/skills/team%2Fship/diff?b=v2&skill=team%2Fship"},
		"/skills/-?skill=.":             {postmortem.Skill, ".", "", "/skills/-?skill=."},
	} {
		v, err := postmortem.ParseView(address)
		if got := (parsed{v.Kind, v.Filter.Skill, v.RunID, v.String()}); err != nil || got != want {
			t.Errorf("%s: got %+v, %v; want %+v", address, got, err, want)
		}
	}
	for _, address := range []string{"", "runs", "//elsewhere.test/", "https://elsewhere.test/", "javascript:x", "/logout", "/runs/%zz", "/?bucket=nope"} {
		if v, err := postmortem.ParseView(address); err == nil {
			t.Errorf("%q was taken for %q", address, v)
		}
	}
}
