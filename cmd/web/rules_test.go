package main

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"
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
