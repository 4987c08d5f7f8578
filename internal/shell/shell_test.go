package shell_test

import (
	"strings"
	"testing"

	"github.com/skilltriage/skilltriage/internal/shell"
)

// describe lists each command from its innermost program on, with = for an exit that is its own and ? for one that is if 0.
func describe(commands []shell.Command) string {
	var parts []string
	for _, c := range commands {
		parts = append(parts, strings.Join(c.Innermost(), " ")+map[shell.Exit]string{shell.Own: "=", shell.IfZero: "?"}[c.Exit])
	}
	return strings.Join(parts, ", ")
}

var bashLines = map[string]string{
	"":                              "",
	"# a":                           "",
	"A=1":                           "",
	"a b # c":                       "a b=",
	`"a" 'b c' d\ e $X "${Y}"z`:     "a b c d e $X ${Y}z=",
	"a \\\n  b":                     "a b=",
	"a\r\nb\r\n":                    "a, b=",
	"a;":                            "a=",
	"a; b":                          "a, b=",
	"a && b && c":                   "a?, b?, c=",
	"a &&\n b":                      "a?, b=",
	"a || b":                        "a, b=",
	"a && b || c":                   "a, b, c=",
	"a && b; c":                     "a, b, c=",
	"a &":                           "a",
	"! a":                           "a",
	"a 2>&1 | b":                    "a, b=",
	"a |& b":                        "a, b=",
	"a > log 2>&1":                  "a=",
	"(cd x && a)":                   "cd x?, a=",
	"{ a; b; } | c":                 "a, b, c=",
	"time a":                        "a=",
	"time (a)":                      "a=",
	"set -o pipefail; a | b":        "set -o pipefail, a=, b=",
	"set -o pipefail && a | b && c": "set -o pipefail?, a?, b?, c=",
	"a | b; set -o pipefail":        "a, b, set -o pipefail=",
	"(set -o pipefail); a | b":      "set -o pipefail, a, b=",
	"set -o pipefail; set +o pipefail; a | b": "set -o pipefail, set +o pipefail, a, b=",
	"set -e; a; b":                       "set -e?, a?, b=",
	"set -e; a | b; c":                   "set -e?, a, b?, c=",
	"set -e; a && b; c":                  "set -e?, a, b?, c=",
	"set -e; a || true; c":               "set -e?, a, true?, c=",
	"set -e; set +e; a; b":               "set -e?, set +e, a, b=",
	"set -euo pipefail\na | b\nc":        "set -euo pipefail?, a?, b?, c=",
	"(set -e; a; b); c":                  "set -e, a, b, c=",
	"(set -e; a; b) && c":                "set -e, a, b?, c=",
	"if a; then b; else c; fi":           "a, b=, c=",
	"while a; do b; done":                "a, b",
	"for x in $(a); do b; done":          "a, b",
	"set -e; for x in 1 2; do b; done":   "set -e?, b=",
	"case $x in y) a;; esac":             "a=",
	"x=$(a)":                             "a=",
	"export x=$(a)":                      "a",
	"echo \"$(a b)\" `c`":                "a b, c, echo $(…) $(…)=",
	"diff <(a) b":                        "a, diff $(…) b=",
	"echo '$(a)'":                        "echo $(a)=",
	"cat <<EOF\na\n$(b)\nEOF\nc":         "b, cat, c=",
	"cat <<'EOF'\n$(b)\nEOF":             "cat=",
	"f() { a; }":                         "",
	"f() { a; b; }; f && c":              "f?, a, b?, c=",
	"A=1 env -u B C=2 nice -n 5 a":       "a=",
	"sudo -Eu root -- timeout -k 5 60 a": "a=",
	"sudo --user root -H a":              "a=",
	"sudo -uroot a":                      "a=",
	"timeout --signal=KILL 1m a":         "a=",
	"/usr/bin/time -v nohup a":           "a=",
	"command -v a":                       "command -v a=",
	"timeout 5":                          "timeout 5=",
	"uv run --with x a":                  "a=",
	"uv sync":                            "uv sync=",
	"bash -x a.sh b":                     "a.sh b=",
	"bash -n a.sh":                       "bash -n a.sh=",
	". ./a.sh":                           "./a.sh=",
	"bash -lc 'a | b'":                   "bash -lc=, a, b=",
	"bash -eo pipefail -c 'a | b; c'":    "bash -eo pipefail -c=, a?, b?, c=",
	"set -o pipefail; sh -c 'a | b'":     "set -o pipefail, sh -c=, a, b=",
	`sudo sh -c "sh -c 'a'" | b`:         "sh -c, sh -c, a, b=",
	"eval 'a && b'":                      "eval=, a?, b=",
	"bash <<EOF\na\nEOF":                 "bash=",
	`.\a.ps1 C:\b`:                       `.\a.ps1 C:\b=`,
	`pwsh -NoProfile -Command "a; b"`:    "pwsh -NoProfile -Command=, a, b=",
	`powershell.exe -File a.ps1 b`:       "a.ps1 b=",
	// Lines that do not parse.
	`a && echo "b; c`:          "a?, echo b; c=",
	"if a; then b":             "a, b=",
	"a; cat <<EOF\nb":          "a, cat=",
	`& .\a.ps1 b 2>&1 | tee x`: `.\a.ps1 b, tee x=`,
}

func TestParse(t *testing.T) {
	for line, want := range bashLines {
		if got := describe(shell.Parse(line, shell.Bash)); got != want {
			t.Errorf("%q\n got %s\nwant %s", line, got, want)
		}
	}
}

func TestParsePowerShell(t *testing.T) {
	for line, want := range map[string]string{
		`cd C:\shop\; & "C:\Program Files\a.exe" b`: `cd C:\shop\, C:\Program Files\a.exe b=`,
		"a `\n b *> log":                 "a b=",
		`$out = a 2>&1`:                  "a=",
		`a; if ($?) { scripts\b.ps1 c }`: `a, $?, scripts\b.ps1 c=`,
		"a && b | Select-Object -Last 5": "a?, b, Select-Object -Last 5=",
		"echo @'\nit's\na\n'@ # b":       "echo @\nits\na\n@=",
		"<# a\n #> b":                    "b=",
	} {
		if got := describe(shell.Parse(line, shell.PowerShell)); got != want {
			t.Errorf("%q\n got %s\nwant %s", line, got, want)
		}
	}
}

func TestGates(t *testing.T) {
	for line, want := range map[string]bool{
		"check && act":                        true,
		"check && x && act | tee":             true,
		"(cd x && check) && sudo act":         true,
		"check && { x; act; }":                true,
		"check && act || x":                   true,
		"bash -c 'check' && act":              true,
		"set -o pipefail; check | tee && act": true,
		"set -e\ncheck\nx\nact":               true,
		"check | tee && act":                  false,
		"check; act":                          false,
		"check && x; act":                     false,
		"check || act":                        false,
		"check && x || act":                   false,
		"check || true && act":                false,
		"! check && act":                      false,
		"check & act":                         false,
		"(check; x) && act":                   false,
		"set -o pipefail; check | act":        false,
		"set -e; check && x; act":             false,
		"set -e; echo $(check); act":          false,
	} {
		commands, at := shell.Parse(line, shell.Bash), map[string]int{}
		for i, c := range commands {
			at[c.Innermost()[0]] = i
		}
		if got := commands[at["check"]].Gates(at["act"]); got != want {
			t.Errorf("%q: gates = %v", line, got)
		}
	}
}

func TestHugeLinesStillEndInTheirLastCommand(t *testing.T) {
	const size = 1 << 16
	lines := []string{"f() { f; f; f; f; f; f; f; f; f; f; }; f\nlast", "cat <<EOF\n" + strings.Repeat("(", size) + "\nEOF\nlast"}
	for _, unit := range []string{"(", "$(", "a&&", "a|", "set -e;", "eval ", "if ", "env ", "! "} {
		lines = append(lines, strings.Repeat(unit, size/len(unit))+"a\nlast")
	}
	for _, line := range lines {
		if commands := shell.Parse(line, shell.Bash); commands[len(commands)-1].Words[0] != "last" {
			t.Errorf("%.20q lost its last command", line)
		}
	}
}

func FuzzParse(f *testing.F) {
	for line := range bashLines {
		f.Add(line, false)
	}
	f.Fuzz(func(t *testing.T, line string, windows bool) {
		dialect := shell.Bash
		if windows {
			dialect = shell.PowerShell
		}
		for i, c := range shell.Parse(line, dialect) {
			if len(c.Innermost()) == 0 || c.Gates(i) {
				t.Fatalf("command %d is %+v", i, c)
			}
		}
	})
}
