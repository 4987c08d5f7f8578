package shell_test

import (
	"strings"
	"testing"

	"github.com/skilltriage/skilltriage/internal/core/shell"
)

// argumentsOf lists the arguments of each command named x. A ‹ marks where a word stops being known.
func argumentsOf(commands []shell.Command) string {
	var calls []string
	for _, c := range commands {
		if c.Innermost()[0] != "x" {
			continue
		}
		var words []string
		for i := len(c.Words) - len(c.Innermost()) + 1; i < len(c.Words); i++ {
			prefix, whole := c.Known(i)
			if !whole {
				prefix += "‹" + c.Words[i][len(prefix):]
			}
			words = append(words, prefix)
		}
		calls = append(calls, strings.Join(words, ","))
	}
	return strings.Join(calls, "; ")
}

var filledLines = map[string]string{
	`T=prod; x $T "${T}1" '$T'`:                    "prod,prod1,$T",
	`export T=prod && x --to=$T`:                   "--to=prod",
	`x $T --to=$T "a $(b)"`:                        "‹$T,--to=‹$T,a ‹$(…)",
	`T=prod x $T`:                                  "‹$T",
	`T=$(a); x $T`:                                 "‹$T",
	`T=v$N; x $T`:                                  "v‹$N",
	`T="a b"; E=; x $T "$T" $E`:                    "a,b,a b",
	`T=(a "b c"); x "${T[@]}" ${T[0]}`:             "a,b c,‹${T[0]}",
	`T=a; E=; x ${T:-b} ${E:-b} ${U:-b}`:           "a,b,‹${U:-b}",
	`T=a.md; x ${T%.md} ${T%.*}`:                   "a,‹${T%.*}",
	`(T=a); x $T`:                                  "‹$T",
	`T=a; T=b | c; x $T`:                           "a",
	`T=a; if b; then T=c; x $T; else x $T; fi`:     "c; ‹$T",
	`T=a; if b; then T=c; fi; x $T`:                "‹$T",
	`T=a; b && T=c && x $T; x $T`:                  "c; ‹$T",
	`T=a; b || T=c; x $T`:                          "‹$T",
	`T=a; read T; x $T`:                            "‹$T",
	`T=a; T+=b; x $T`:                              "‹$T",
	`T=1; ((T++)); x $T`:                           "‹$T",
	`T=1; while a; do x $T; T=2; done`:             "‹$T",
	`T=a; bash -c 'x $T'; bash -c "x $T"`:          "‹$T; a",
	`for f in a "b c"; do x "$f"; done`:            "a; b c",
	`f=a; for f in $(b); do x $f; done`:            "‹$f",
	`for f in src/*.go; do x $f; done`:             "src/‹*.go",
	`f() { x "$1" "$@"; }; f a b`:                  "a,a,b",
	`f() { shift; x $1; }; f a b`:                  "‹$1",
	"x -m \"$(cat <<'E'\nfix: $a\n\nb\\$\nE\n)\"":  "-m,fix: $a\n\nb\\$",
	"T=a; x \"$(cat <<E\n$T \"b\" \\$ $U\nE\n)\"":  "a \"b\" $ ‹$U",
	`x "$(printf '%s\n' a b)" $'c\td' "$(cat e)"`:  "a\nb,c\td,‹$(…)",
	`x "$(echo a | tr a b)" "$(echo a; echo b)"`:   "‹$(…),‹$(…)",
	`x "$(echo a > b)" "$(echo a >&2)"`:            "‹$(…),‹$(…)",
	`T=a; x $T "b`:                                 "a,b",
	`$t = 'a b'; $u = y; x $t "$t/c" '$t' $u`:      "a b,a b/c,$t,‹$u",
	"$m = @'\nfix: a\n'@; x -m $m":                 "-m,fix: a",
	`$t = 'a'; if ($b) { $t = 'c' }; x $t $env:CI`: "‹$t,‹$env:CI",
}

func TestWhatTheLineSetsIsFilledIn(t *testing.T) {
	for line, want := range filledLines {
		if got := argumentsOf(shell.Parse(line, shell.Bash)); got != want {
			t.Errorf("%q\n got %q\nwant %q", line, got, want)
		}
	}
}

func TestInput(t *testing.T) {
	for line, want := range map[string]string{
		"x <<E\na\nE":               "a\n",
		"x <<-E\n\ta\n\tE":          "a\n",
		"T=a; x <<< $T":             "a\n",
		"cat <<'E' | x\n$a\nE":      "$a\n",
		"echo a b | tee c | x":      "a b\n",
		"printf 'a\\n%s' b | x":     "a\nb",
		"echo a | sed s/a/b/ | x":   "",
		"echo a > b | x":            "",
		"cat a | x":                 "",
		"@'\nfix: a\n'@ | x -F -":   "fix: a\n",
		"echo a | { read b; x; }":   "",
		"echo a | x $(echo b >&2) ": "a\n",
	} {
		commands := shell.Parse(line, shell.Bash)
		if got := commands[len(commands)-1].Input; got != want {
			t.Errorf("%q: input is %q, want %q", line, got, want)
		}
	}
}

func TestBaseName(t *testing.T) {
	for program, want := range map[string]string{
		"/usr/bin/make": "make", `C:\bin\go.EXE`: "go", "eslint@9.1.0": "eslint", "@biomejs/biome@latest": "biome", "@": "@",
	} {
		if got := shell.BaseName(program); got != want {
			t.Errorf("%q: got %q, want %q", program, got, want)
		}
	}
}
