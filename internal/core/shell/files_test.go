package shell_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skilltriage/skilltriage/internal/core/shell"
)

// filesOf lists reads as <path and writes as >path, with ? after a path that is not whole, and with any known text.
// A command that may write more adds a *.
func filesOf(commands []shell.Command) string {
	var parts []string
	add := func(sign string, files []shell.File) {
		for _, f := range files {
			part := sign + f.Path
			if !f.Whole {
				part += "?"
			}
			if f.TextKnown {
				part += fmt.Sprintf("=%q", f.Text)
			}
			parts = append(parts, part)
		}
	}
	for _, c := range commands {
		add("<", c.Reads)
		add(">", c.Writes)
		if c.MayWrite {
			parts = append(parts, "*")
		}
	}
	return strings.Join(parts, " ")
}

var fileLines = map[string]string{
	"cat -n a ./b":                          "<a <b",
	"head -n 5 a; tail -20 b":               "<a <b",
	"nl -ba a | sed -n 1,9p":                "<a",
	"sed -n -e 1p -e 2p a":                  "<a",
	"awk -F, -v n=1 '{print}' m=2 a":        "<a",
	"jq -r --arg n 1 .x a":                  "<a",
	"x < a; while read l; do :; done < b":   "<a <b",
	"grep x a; rg x b; ls c; wc d; type go": "",
	`type docs/a.md`:                        "<docs/a.md",
	`true; Get-Content -Raw docs\a.md`:      "<docs/a.md",

	"cd a && cat b ../c /d ~/e":           "<a/b <c </d <~/e",
	"cd /a; (cd b); cat c; cd ..; cat d":  "</a/c </d",
	"cd a; cd b; cd -; cat c":             "<a/c",
	"pushd a; cd b; cat c; popd; cat d":   "<a/b/c <d",
	"cd ~/a; cat ../b; cd; cat ../c":      "<~/b <~/../c",
	`cd "$D" && cat a ../b`:               "<$D/a? <$D/../b?",
	"if x; then cd a; fi; cat b":          "<$(…)/b?",
	`cd a; cat "$F" b/*.md '[c].md'`:      "<$F? <a/b/*.md? <a/[c].md",
	`D=$(pwd); cd a; cat $D/b "$PWD/c"`:   "<b <a/c",
	`cat $HOME/a "$TMPDIR/b" $HOME/$X`:    "<~/a </tmp/b <~/$X?",
	`d=$(mktemp -d); cd $d; x > a`:        ">/tmp/$(…)/a?",
	`cd C:\shop; cat a`:                   "<C:/shop/a",
	"cat > a <<'E'\nb\nE":                 `>a="b\n"`,
	"cat <<E >> a\n$b\nE":                 ">a",
	"echo b > a 2> c":                     `>a="b\n" >c`,
	"echo b | sudo tee -a c d >/dev/null": `>c="b\n" >d="b\n"`,
	"x 2>&1 >&2 2>/dev/null > >(y)":       "",
	"x &> a; cat b > /tmp/c":              ">a <b >/tmp/c",
	"> a; { x; y; } >> b":                 `>a="" >b`,

	"sed -i s/a/b/ c d":                      ">c >d",
	"sed -i '' -E 's/a/b/' c":                ">c",
	"sed -Ei.bak -e s/a/b/ c":                ">c",
	"perl -0pi -e s/a/b/ c; perl -ne x d":    ">c",
	"yq -i .a=1 b":                           ">b",
	"cp a.go b.go; cp a.go c; cp a b d/":     ">b.go >c/a.go >d/a >d/b",
	"cp -t d a; cp -r e f; cp g/*.md .":      ">d/a >f >*.md?",
	"mv a b":                                 `>a="" >b`,
	"install -m 755 a bin/b":                 ">bin/b",
	"rm -rf -- -a; touch -t 1 b":             `>-a="" >b=""`,
	"git -C a mv b c; git rm --cached d":     `>a/b="" >a/c`,
	"curl -sSLo a https://example.com/b":     ">a",
	"docker exec web rm a":                   "",
	"git stash; git checkout a; git pull":    "",
	"x | xargs sed -i s/a/b/":                "*",
	"x | xargs cat":                          "",
	`find . -exec sed -i s/a/b/ {} \;`:       "*",
	`find . -exec grep -i a {} +`:            "",
	"gofmt -w a.go":                          "*",
	"gofmt -l .; black --check .":            "",
	"npx eslint --fix src":                   "*",
	"npm run lint:fix":                       "*",
	"npm run format:check; rg -- --fix":      "",
	"python3 - <<E\nopen(p, 'w')\nE":         "*",
	"python3 -c \"print(open('a').read())\"": "",
	`node -e "fs.writeFileSync(a, b)"`:       "*",
}

var powerShellFileLines = map[string]string{
	`Get-Content -Raw -Encoding UTF8 'C:\shop\a.md'`:   "<C:/shop/a.md",
	`Set-Location src; gc -Path a,b -Tail 5; type c\d`: "<src/a <src/b <src/c/d",
	`$text = (Get-Content a); cat b -TotalCount 3`:     "<a <b",
	`Set-Content -Path a -Value 'b' -Encoding utf8`:    `>a="b"`,
	`Add-Content a "b"`:                                  `>a="b"`,
	"@'\nb\n'@ | Set-Content a":                          `>a="b\n"`,
	`x 2>&1 | Out-File -Encoding utf8 "$env:TEMP\a.txt"`: ">/tmp/a.txt",
	`x > a 2>$null; y *>> "b c"`:                         ">a >b c",
	`Remove-Item -Recurse -Force a, b; ri Env:\C`:        `>a="" >b=""`,
	`Copy-Item a.md -Destination docs`:                   ">docs/a.md",
	`New-Item -ItemType Directory a; New-Item b`:         ">b",
	`[IO.File]::WriteAllText($a, $b)`:                    "*",
}

func TestReadsAndWrites(t *testing.T) {
	for dialect, lines := range map[shell.Dialect]map[string]string{shell.Bash: fileLines, shell.PowerShell: powerShellFileLines} {
		for line, want := range lines {
			if got := filesOf(shell.Parse(line, dialect)); got != want {
				t.Errorf("%q\n got %s\nwant %s", line, got, want)
			}
		}
	}
}
