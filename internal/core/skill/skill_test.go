package skill_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/core/skill"
)

func day(n int) time.Time { return time.Date(2024, 6, n, 0, 0, 0, 0, time.UTC) }

func TestCanonicalSum(t *testing.T) {
	const want = "88b72f9802eaefb356fec77051f62d35147dd4c55e2f017ab67a540e73ea9d0a"
	for _, text := range []string{
		"# Deploy\n\nRun `make preflight` first.",
		"\ufeff---\r\nname: deploy\r\n---\r\n\r\n# Deploy\r\n\r\nRun `make preflight` first.\r\n",
		"Base directory for this skill: C:\\deploy\n\n# Deploy\n\nRun `make preflight` first.\n",
		"---\n---\n# Deploy\n\nRun `make preflight` first.\n\n",
	} {
		if got := skill.CanonicalSum(text); got != want {
			t.Errorf("%q hashes to %s", text, got)
		}
	}
}

func TestReadFrontmatter(t *testing.T) {
	for file, want := range map[string]skill.Frontmatter{
		"# No frontmatter\nname: x\n": {},
		"\ufeff---\r\nname: \"a\" # b\r\ndescription: >\r\n  Two\r\n  lines.\r\nmetadata:\r\n  sentinel: zx-1\r\n---\r\n": {
			Name: "a", Description: "Two lines.", Sentinel: "zx-1",
		},
		"---\nname: 42\ndescription: Use when: shipping\narguments: env tag\n---": {
			Name: "42", Description: "Use when: shipping", Arguments: []string{"env", "tag"},
		},
		"---\narguments:\n- env\nmetadata: none\n---\nname: x": {Arguments: []string{"env"}},
	} {
		got := skill.ReadFrontmatter(file)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%q: %s", file, diff)
		}
	}
}

func TestVersionsPublishedAtOnceHaveOneOrder(t *testing.T) {
	versions := []skill.Version{skill.NewVersion("s", "1.10", day(1), "b"), skill.NewVersion("s", "1.9", day(1), "a")}
	for range 2 {
		if got := skill.NewHistory(versions).Current(day(1)).Label; got != "1.10" {
			t.Errorf("current is %s", got)
		}
		slices.Reverse(versions)
	}
}

func TestFilledIn(t *testing.T) {
	for _, tc := range []struct {
		file, body string
		want       bool
	}{
		{"Ship $ARGUMENTS now.", "Ship 4.2 now.", true},
		{"Ship $ARGUMENTS now.", "Ship 4.2 later.", false},
		{"$0 is the tag.\nSay: $ARGUMENTS[1]", "is the tag.\r\nSay:", true},
		{"awk '{print $1}' costs \\$5", "awk '{print }' costs $5", true},
		{"In ${CLAUDE_SKILL_DIR}: !`ls` end", "In /s: a b end", true},
		{"!`date`\nA\n```!\nls\n```\nB", "Monday\nA\nx\nB", true},
		{"Wow!`ls` end", "Wow x end", false},
		{"---\narguments: [env]\n---\nTo $env, not $envy.", "To prod, not $envy.", true},
		{"To $env.", "To prod.", false},
		{"Ship it.\n", "Base directory for this skill: /s\n\nShip it.\n\n\nARGUMENTS: 4.2", true},
		{"Ship it.\n", "Ship it.\nAnd more.", false},
		{"ab $1 ab", "ab", false},
		{"$ARGUMENTS", "anything", false},
	} {
		history := skill.NewHistory([]skill.Version{skill.NewVersion("s", "1", day(1), tc.file)})
		if got := history.FilledIn(tc.body, day(2)) != nil; got != tc.want {
			t.Errorf("%q from %q: %v", tc.body, tc.file, got)
		}
	}
}

func TestTheVersionWithMostTextWins(t *testing.T) {
	history := skill.NewHistory([]skill.Version{
		skill.NewVersion("s", "long", day(1), "Ship $ARGUMENTS\nCheck first."),
		skill.NewVersion("s", "short", day(2), "Ship $ARGUMENTS"),
	})
	for body, want := range map[string]string{"Ship 4.2\nCheck first.": "long", "Ship 4.2": "short"} {
		if filled, within := history.FilledIn(body, day(3)), history.Within("Hi.\n"+body+"\nBye.", day(3)); filled.Label != want || within.Label != want {
			t.Errorf("%q is %s, and in a prompt %s", body, filled.Label, within.Label)
		}
	}
}

func TestFindQuotes(t *testing.T) {
	body := strings.Join([]string{"# Déploy", "", "First RUN", "  `make preflight`.", "Never force-push. Run `make preflight`"}, "\r\n")
	got := skill.FindQuotes(body, []string{"run `make preflight`", "absent", " ", "DÉPLOY"})
	if diff := cmp.Diff([]skill.Lines{{3, 4}, {5, 5}, {1, 1}}, got); diff != "" {
		t.Error(diff)
	}
}
