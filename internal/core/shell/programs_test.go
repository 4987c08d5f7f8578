package shell_test

import (
	"slices"
	"testing"

	"github.com/skilltriage/skilltriage/internal/core/shell"
)

func check(t *testing.T, is func(*shell.Command) bool, lines map[bool][]string) {
	t.Helper()
	for want, lines := range lines {
		for _, line := range lines {
			if got := is(&shell.Parse(line, shell.Bash)[0]); got != want {
				t.Errorf("%q: got %v", line, got)
			}
		}
	}
}

func TestOnlyLooks(t *testing.T) {
	check(t, (*shell.Command).OnlyLooks, map[bool][]string{
		true: {
			"git status -sb", "git -C a --no-pager diff --stat 2>/dev/null", "git diff -- --check", "git branch -a", "git branch --list 'a*'",
			"git stash list", "jj st", "gh pr view 1", "gh -R a/b issue list", "gh api a/b --jq .c", "gh api -X GET a -f b=c",
			"gh api graphql -f query='{ a }'", "ls", "rtk rg -n a", "sed -n 1p a", "find . -name a", "Get-Content a",
		},
		false: {
			"git diff --exit-code", "git diff --check", "git diff --quiet", "git branch a", "git branch -D a", "git stash", "git tag v1",
			"git commit -m status", "git", "grep -rq a", "jq -e .a", "gh pr checks", "gh pr create", "gh run view --exit-status",
			"gh api a -f b=c", "gh api -XDELETE a", "gh api --method=PATCH a", "gh api graphql -f query='mutation { a }'",
			"cat > a", "sed -i s/a/b/ c", "find . -delete", "diff a b", "go test",
		},
	})
}

func TestRunsScript(t *testing.T) {
	check(t, (*shell.Command).RunsScript, map[bool][]string{
		true: {
			"./a.sh", "bash a.sh", "scripts/check", `.\a.ps1`, "uv run python tools/a.py", "/srv/shop/a.sh", "/usr/bin/make test", "just",
			"npm test", "npm --prefix a run b", "pnpm lint", "yarn test", "bun verify", "mise run a", "npx turbo run a", "./gradlew check", "tox",
		},
		false: {
			"go test ./...", "python -m pytest", "/usr/bin/git status", "node_modules/.bin/jest", ".venv/bin/pytest", "npx @a/b",
			"source .venv/bin/activate", ". ./.env", "npm install", "yarn", "pnpm add a", "bun test", "bun -e a", "yarn jest", "mise install",
			"bash -c 'a'",
		},
	})
}

func TestView(t *testing.T) {
	for want, lines := range map[shell.View][]string{
		shell.Whole: {"x", "x 2>/dev/null", "x >&2", "x | tee a | cat", "x > a; cat a", "a | x", "x | Out-String"},
		shell.End: {
			"x 2>&1 | tail -5", "(cd a && x) | tee b | tail -n 1", "bash -c x | tail", "x > a 2>&1; echo $?; tail a",
			"x | Select-Object -Last 3",
		},
		shell.Part: {"x | head", "x | grep a | tail", "x | tail | wc -l", "x | while read a; do b; done", "x | xargs cat", "x &", "diff <(x) a"},
		shell.Hidden: {
			"x > a", "x &>/dev/null", "a=$(x)", "x | tail > a", "x | grep -q a", "{ x; } > a", "exec > a; x", "x >> a; cat a",
			"x > a || cat a", "x > a; y > a; cat a", "x | Out-Null",
		},
	} {
		for _, line := range lines {
			commands := shell.Parse(line, shell.Bash)
			at := slices.IndexFunc(commands, func(c shell.Command) bool { return c.Words[0] == "x" })
			if got := commands[at].View; got != want {
				t.Errorf("%q: view is %d, want %d", line, got, want)
			}
		}
	}
}
