package api

import (
	"net/url"
	"testing"
)

func TestRouteGivesBackTheNameThatItWasGiven(t *testing.T) {
	for name, want := range map[string]string{
		"deploy":      "/skills/deploy/rules?tz=UTC",
		"team/a b?#%": "/skills/team%2Fa%20b%3F%23%25/rules?tz=UTC",
		"..":          "/skills/-/rules?skill=..&tz=UTC",
		"-":           "/skills/-/rules?skill=-&tz=UTC",
	} {
		got := RulesPage.URL(url.Values{"skill": {"other"}, "tz": {"UTC"}}, name)
		u, err := url.Parse(got)
		if err != nil || got != want {
			t.Fatalf("%q: got %s, %v; want %s", name, got, err, want)
		}
		if back, ok := RulesPage.Match(u); !ok || back != name {
			t.Errorf("%s: got %q back, %v", got, back, ok)
		}
		if _, ok := SkillPage.Match(u); ok {
			t.Errorf("%s passes for a skill's page", got)
		}
	}
}
