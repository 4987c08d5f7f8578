package main

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

func TestRulesCheck(t *testing.T) {
	dir := skillFolder(t, map[string]string{
		"good.yaml": "rules:\n  - {id: a, forbid: {command: \"git \\e[0mpush\"}}\n",
		"bad.yaml":  "rules:\n  - id: a\n    forbid: {cmd: x}\n    since: {tool: x}\n",
	})
	t.Chdir(dir)
	if out, err := outputOf(t, "rules", "check", "good.yaml"); err != nil || !strings.HasPrefix(out, "good.yaml: 1 rule, no mistakes\n  a: ") || strings.Contains(out, "\x1b") {
		t.Errorf("got %q, %v", out, err)
	}
	var out, stderr bytes.Buffer
	missing := filepath.Join(dir, "missing.yaml")
	err := execute(t.Context(), []string{"rules", "check", "bad.yaml", missing, "good.yaml"}, streams{nil, &out, &stderr})
	if err == nil || err.Error() != "2 files failed the check" || !strings.Contains(out.String(), "good.yaml: 1 rule") {
		t.Errorf("got %q, %v", &out, err)
	}
	for _, want := range []string{`bad.yaml:3:14: rule "a": unknown key "cmd"`, `bad.yaml:4:5: rule "a": since goes with require`, missing} {
		if !strings.Contains(stderr.String(), want) {
			t.Errorf("%q lacks %q", &stderr, want)
		}
	}
}

const releaseText = "---\nname: release\ndescription: Use when editing .proto files.\n---\n\n" +
	"Run `make lint` before committing. It must pass.\n\nAvoid running `git push --force`.\n"

func TestRulesSuggest(t *testing.T) {
	dir := skillFolder(t, map[string]string{
		"release/SKILL.md": releaseText, "windows/SKILL.md": "\ufeff" + strings.ReplaceAll(releaseText, "\n", "\r\n"), "prose/SKILL.md": "Sei freundlich.",
	})
	t.Chdir(dir)
	check := func(rules string) string {
		t.Helper()
		out, err := outputOf(t, "rules", "check", filepath.Join(skillFolder(t, map[string]string{"triage.yaml": rules}), "triage.yaml"))
		if err != nil {
			t.Errorf("%v:\n%s", err, rules)
		}
		return out
	}
	suggested, err := outputOf(t, "rules", "suggest", "release")
	if err != nil {
		t.Fatal(err)
	}
	if got := check(suggested); !strings.Contains(got, "1 rule,") || !strings.Contains(got, "**/*.proto") || !strings.Contains(got, "Requires make lint before git commit") {
		t.Errorf("the suggestion reads as %s", got)
	}
	if got := check(strings.ReplaceAll(suggested, "\n#  ", "\n  ")); !strings.Contains(got, "2 rules,") || !strings.Contains(got, "Forbids git push --force") {
		t.Errorf("with its proposals the suggestion reads as %s", got)
	}
	for _, path := range []string{"release/SKILL.md", "windows"} {
		if got, err := outputOf(t, "rules", "suggest", path); err != nil || got != suggested {
			t.Errorf("%s gave %q, %v", path, got, err)
		}
	}
	if got, err := outputOf(t, "rules", "suggest", "prose"); err != nil || !strings.Contains(check(got), "0 rules") {
		t.Errorf("a text without instructions gave %q, %v", got, err)
	}
	if _, err := outputOf(t, "rules", "suggest", "."); err == nil || !strings.Contains(err.Error(), "SKILL.md") {
		t.Errorf("a folder without a skill gave %v", err)
	}
}

func TestRulesTestSavesNothing(t *testing.T) {
	s := apptest.New(t)
	for i, line := range []string{"make test && git push", "git push"} {
		s.PostRuns(fmt.Sprintf(`{"run_id":"r%d","ts":"2024-06-13T10:00:00Z","skills_injected":[{"name":"team/ship"}],"tool_calls":[{"command":%q,"exit":0}]}`, i, line))
	}
	t.Chdir(skillFolder(t, map[string]string{
		"good.yaml": "rules: [{id: test, require: {command: make test}, before: {command: git push}}]", "bad.yaml": "rules: [{id: test}]",
	}))
	before := s.Get("/api/v1/buckets")
	for args, texts := range map[string][]string{
		"good.yaml --skill team/ship":           {"2 of 2 verdicts would change", "loaded_disregarded 0 1", "1 skipped r1: ", noError},
		"good.yaml --skill team/ship --runs 1":  {"1 of 1 verdict", "Older runs were left out"},
		"good.yaml --skill team/ship --range x": {"parameter range"},
		"good.yaml --skill other --project p":   {noError},
		"bad.yaml --skill team/ship":            {"bad.yaml failed the check"},
	} {
		out, err := outputOf(t, append([]string{"rules", "test", "--server", s.URL}, strings.Fields(args)...)...)
		got := strings.Join(strings.Fields(fmt.Sprint(out, "error: ", err)), " ")
		for _, text := range texts {
			if !strings.Contains(got, text) {
				t.Errorf("%s lacks %q: %s", args, text, got)
			}
		}
	}
	s.Settle()
	if s.Get("/api/v1/buckets") != before {
		t.Error("the verdicts changed")
	}
}
