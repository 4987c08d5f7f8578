package shell_test

import (
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/skilltriage/skilltriage/internal/core/shell"
)

func TestRan(t *testing.T) {
	// The answers are for an exit code of 0, of 1, and for none.
	type answers [3]shell.Certainty
	always, never := answers{shell.Yes, shell.Yes, shell.Yes}, answers{shell.No, shell.No, shell.No}
	ifZero, maybe := answers{shell.Yes, shell.Maybe, shell.Maybe}, answers{shell.Maybe, shell.Maybe, shell.Maybe}
	for want, lines := range map[answers][]string{
		always: {
			"x", "a; x", "a | x", "x && a", "cd a && export B=1 && git add -A && x", "source .env && x", "a 2>&1 | tail -5 && x",
			"a || true && x", "cd a || exit 1; x", "set -e; cd a; x", "if x; then a; fi", "if a; then b; fi; x", "for a in $(b); do x; done",
			"(a || exit 1); x", "f() { a || return; }; f; x", "while a; do break; done; x", "cat > a <<E && x\nb\nE",
			`$a = 1; foreach ($b in $c) { x }`, `$a = 1; if ($b) { c } else { d }; x`,
		},
		ifZero: {
			"a && x", "a && x | tail", "[[ -f a ]] && x", "(a || b) && x && c", "set -e; a; x; b", "a || exit 1; x", "bash -c 'a && x'",
			"if ! a; then exit 1; fi; x", "set -e; { a; x; }; b", "set -o pipefail; a | tail && x", "cat a && x",
		},
		maybe: {
			"a || x", "a && x; b", "a && x || b", "if a; then x; fi", "if a; then b; else x; fi", "case $a in b) x;; esac",
			"while a; do x; done", "a || exit 0; x", "for a in $b; do c || continue; x; done", "(a && x) | tail",
			`if a; then x "b`, `$a = 1; if ($b) { c } else { x }`, `$a = 1; try { b } catch { x }`,
		},
		never: {"exit 0; x", "f() { return; x; }; f"},
	} {
		for _, line := range lines {
			commands := shell.Parse(line, shell.Bash)
			c := commands[slices.IndexFunc(commands, func(c shell.Command) bool { return c.Words[0] == "x" })]
			if got := (answers{c.Ran(new(0)), c.Ran(new(1)), c.Ran(nil)}); got != want {
				t.Errorf("%q: got %v, want %v", line, got, want)
			}
		}
	}
}

// drawLine draws a line of the commands "c N EXIT", each with a number of its own.
func drawLine(t *rapid.T, depth int, count *int) string {
	forms := []string{"c", "c", "c", "true", "exit 1", "exit 0", "exit", "[ $? -eq 0 ]", "[ $? -ne 0 ]"}
	if depth > 0 {
		forms = []string{
			"c", "_; _", "_; _; _", "{ _; } && { _; }", "{ _; } || { _; }", "c && c && { _; }", "c && { _; } || { _; }", "c || { _; } && c",
			"( _ )", "{ _; } | { _; }", "c | tail", "! { _; }", "if _; then _; fi", "if _; then _; else _; fi", "if ! c; then _; fi",
			"if c; then _; elif c; then _; else _; fi", "for i in 1; do _; done", "v=$( _ )", "c || exit 1; _",
		}
	}
	var line strings.Builder
	for word := range strings.FieldsSeq(rapid.SampledFrom(forms).Draw(t, "form")) {
		switch bare := strings.TrimSuffix(word, ";"); bare {
		case "_":
			word = drawLine(t, depth-1, count) + word[1:]
		case "c":
			*count++
			word = fmt.Sprintf("c %d %d%s", *count, rapid.IntRange(0, 1).Draw(t, "exit"), word[1:])
		}
		line.WriteString(" " + word)
	}
	return line.String()
}

func TestClaimsHoldInBash(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Skip("there is no bash")
	}
	rapid.Check(t, func(t *rapid.T) {
		line := rapid.SampledFrom([]string{"", "set -e;", "set -o pipefail;", "set -eo pipefail;"}).Draw(t, "options") + drawLine(t, 3, new(0))
		trace, err := exec.Command(bash, "-c", `exec 9>&1; c() { echo "<$1>" >&9; return $2; };`+line).Output()
		exit := 0
		if failure, ok := errors.AsType[*exec.ExitError](err); ok {
			exit = failure.ExitCode()
		}
		commands := shell.Parse(line, shell.Bash)
		drawn := func(i int) bool { return commands[i].Words[0] == "c" }
		ran := func(i int) bool { return drawn(i) && strings.Contains(string(trace), "<"+commands[i].Words[1]+">") }
		passed := func(i int) bool { return ran(i) && commands[i].Words[2] == "0" }
		for i, c := range commands {
			if !drawn(i) {
				continue
			}
			failed, sure := ran(i) && !passed(i), c.Ran(&exit) == shell.Yes
			switch {
			case (sure || c.RanIf(passed)) && !ran(i), c.Ran(&exit) == shell.No && ran(i):
				t.Fatalf("%s\nexit %d: wrong about whether %v ran", line, exit, c.Words)
			case c.Exit != shell.Masked && exit == 0 && sure && failed:
				t.Fatalf("%s\nexit 0 is taken for a pass of %v", line, c.Words)
			case c.Exit == shell.Own && exit != 0 && sure && !failed && !strings.Contains(line, "pipefail"):
				t.Fatalf("%s\nexit %d is taken for a failure of %v", line, exit, c.Words)
			}
			for other := range commands {
				if ran(other) && (c.Gates(other) && failed || c.FallsBackTo(other) && passed(i)) {
					t.Fatalf("%s\n%v does not decide whether %v runs", line, c.Words, commands[other].Words)
				}
			}
		}
	})
}
