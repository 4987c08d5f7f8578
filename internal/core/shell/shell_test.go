package shell_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/skilltriage/skilltriage/internal/core/shell"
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
	"set -e; for x in 1 2; do b; done":   "set -e?, b?, b=",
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
	"bash <<EOF\na\nEOF":                 "bash=, a=",
	`.\a.ps1 C:\b`:                       `.\a.ps1 C:\b=`,
	`pwsh -NoProfile -Command "a; b"`:    "pwsh -NoProfile -Command=, a, b=",
	`powershell.exe -File a.ps1 b`:       "a.ps1 b=",
	// A failure that can be only one command's.
	"a && echo ok":                     "a=, echo ok=",
	"cd x && a && b | tail":            "cd x?, a=, b, tail=",
	"a && echo === && b | tail":        "a?, echo ===?, b, tail=",
	"a && git add b":                   "a?, git add b=",
	"a || exit 1":                      "a=, exit 1=",
	"a || { echo no; exit 1; }; b":     "a?, echo no, exit 1, b=",
	"a || exit 0; b":                   "a, exit 0, b=",
	"if ! a; then exit 1; fi; b":       "a?, exit 1, b=",
	"a; code=$?; b; exit $code":        "a=, b, exit $?=",
	"a | tail; exit ${PIPESTATUS[0]}":  "a=, tail, exit ${PIPESTATUS[0]}=",
	"a; [ $? -eq 0 ]":                  "a=, [ $? -eq 0 ]",
	"for x in 1 2; do a || exit; done": "a?, exit, a?, exit",
	// Wrappers.
	"python3.12 -W error -m pytest -q":  "pytest -q=",
	"py -3 -m pytest":                   "pytest=",
	"uv --directory x run python a.py":  "a.py=",
	"python -c a b":                     "python -c a b=",
	"python - a":                        "python - a=",
	"node --import tsx a.ts b":          "a.ts b=",
	"node --test a.js":                  "node --test a.js=",
	"perl -pi -e a b":                   "perl -pi -e a b=",
	"bun run a.ts":                      "a.ts=",
	"bun run lint":                      "bun run lint=",
	"bun test a.test.ts":                "bun test a.test.ts=",
	"bun x tsc":                         "tsc=",
	"deno run -A a.ts":                  "a.ts=",
	"npm exec -- a":                     "a=",
	"npx -y a@2 b":                      "a@2 b=",
	"pnpm --filter x exec a":            "a=",
	"pnpm vitest run":                   "vitest run=",
	"yarn test":                         "yarn test=",
	"go tool -modfile=x a run":          "a run=",
	"go run example.com/a@v1 b":         "example.com/a@v1 b=",
	"go run ./a":                        "go run ./a=",
	"mise exec go@1 -- a":               "a=",
	"direnv exec . rtk a":               "a=",
	"doppler run --config ci -- a":      "a=",
	"docker compose -f x exec -T web a": "a=",
	"docker run --rm -v x:y image a":    "a=",
	"wsl.exe -d x -- bash -lc 'a'":      "bash -lc=, a=",
	`eval "$(a)"; b`:                    "a, eval, b=",
	// A line that starts as PowerShell is read as that.
	`$x = a b\c`: `a b\c=`,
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
		`a; if ($?) { scripts\b.ps1 c }`: `a, echo $?, scripts\b.ps1 c=`,
		"a && b | Select-Object -Last 5": "a?, b, Select-Object -Last 5=",
		"echo @'\nit's\na\n'@ # b":       "echo it's\na=",
		"<# a\n #> b":                    "b=",
	} {
		if got := describe(shell.Parse(line, shell.PowerShell)); got != want {
			t.Errorf("%q\n got %s\nwant %s", line, got, want)
		}
	}
}

func TestGates(t *testing.T) {
	for line, want := range map[string]bool{
		"check && act":                                   true,
		"check && x && act | tee":                        true,
		"(cd x && check) && sudo act":                    true,
		"check && { x; act; }":                           true,
		"check && act || x":                              true,
		"bash -c 'check' && act":                         true,
		"set -o pipefail; check | tee && act":            true,
		"set -e\ncheck\nx\nact":                          true,
		"check || exit 1; act":                           true,
		"if check; then act; fi":                         true,
		"if ! check; then exit 2; fi; act":               true,
		"check; if [[ $? -ne 0 ]]; then exit 1; fi; act": true,
		"check && x || exit 1; act":                      true,
		"check && x || { act; exit 1; }; y":              false,
		"if check; then x; else act; fi":                 false,
		"if ! check; then act; fi":                       false,
		"check | tee && act":                             false,
		"check; act":                                     false,
		"check && x; act":                                false,
		"check || act":                                   false,
		"check && x || act":                              false,
		"check || true && act":                           false,
		"! check && act":                                 false,
		"check & act":                                    false,
		"(check; x) && act":                              false,
		"set -o pipefail; check | act":                   false,
		"set -e; check && x; act":                        false,
		"set -e; echo $(check); act":                     false,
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
	lines = append(lines, strings.Repeat("for x in 1 2 3 4 5 6 7 8; do ", 50)+"a $x"+strings.Repeat("; done", 50)+"\nlast",
		"if a; then b; "+strings.Repeat("elif a; then x=1; ", size/16)+"fi\nlast", "x=(a b)\n"+strings.Repeat(`x=("${x[@]}" "${x[@]}");`, 100)+"last")
	for _, unit := range []string{"(", "$(", "a&&", "a|", "set -e;", "eval ", "if ", "env ", "! ",
		"x=$x$x.;", "cd a;cat b;", "a||", "a&&x=1||", "a||exit 1;", "for x in 1 2 3;do ", "if a;then b;el", "x=$?;a $x;", "a>b;cat b;"} {
		lines = append(lines, strings.Repeat(unit, size/len(unit))+"a\nlast")
	}
	for _, line := range lines {
		if commands := shell.Parse(line, shell.Bash); commands[len(commands)-1].Words[0] != "last" {
			t.Errorf("%.20q lost its last command", line)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, lines := range []map[string]string{bashLines, filledLines, fileLines} {
		for line := range lines {
			f.Add(line, false)
		}
	}
	for line := range powerShellFileLines {
		f.Add(line, true)
	}
	f.Fuzz(func(t *testing.T, line string, windows bool) {
		dialect := shell.Bash
		if windows {
			dialect = shell.PowerShell
		}
		commands := shell.Parse(line, dialect)
		for i, c := range commands {
			readsBack := func(s shell.Stream) bool { return s > 0 && int(s) <= i || int(s) >= len(commands) }
			if len(c.Innermost()) == 0 || c.Gates(i) || c.FallsBackTo(i) || readsBack(c.Stdout) || readsBack(c.Stderr) {
				t.Fatalf("command %d is %+v", i, c)
			}
			for at, word := range c.Words {
				if prefix, whole := c.Known(at); !strings.HasPrefix(word, prefix) || whole && prefix != word {
					t.Fatalf("word %q is known as %q", word, prefix)
				}
			}
			c.RanIf(func(before int) bool {
				if before >= i {
					t.Fatalf("command %d needs the later %d", i, before)
				}
				return true
			})
			c.OnlyLooks()
			c.RunsScript()
		}
	})
}

func BenchmarkParse(b *testing.B) {
	for name, line := range map[string]string{
		"plain": "go test -race ./internal/cart",
		"piped": `cd src && go build ./... && echo "built" && go test ./... 2>&1 | tail -20`,
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				shell.Parse(line, shell.Bash)
			}
		})
	}
}

func TestRepeatedGivesEachLineItsOwnCommands(t *testing.T) {
	// There are more lines than slots, so many share one.
	for round := range 2 {
		for i := range 5000 {
			line := fmt.Sprintf("make check%d | tail -n 1", i)
			if got, want := shell.Repeated(line), shell.Parse(line, shell.Bash); !reflect.DeepEqual(got, want) {
				t.Fatalf("round %d, %s: got %+v, want %+v", round, line, got, want)
			}
		}
	}
}
