package summary

import (
	"slices"
	"strings"
	"testing"

	"github.com/skilltriage/skilltriage/internal/core/shell"
)

const (
	goOK     = "ok  \tshop/cart\t0.012s\n"
	goFail   = "--- FAIL: TestSum (0.00s)\nFAIL\nFAIL\tshop/cart\t0.012s\nFAIL\n"
	goError  = "# shop/cart\ncart/a.go:3:9: undefined: b\n"
	pyOK     = "12 passed in 0.29s\n"
	pyFail   = "1 failed, 11 passed in 0.31s\n"
	jestOK   = "Test Suites: 1 passed, 1 total\nTests:       2 passed, 2 total\nTime:        0.794 s\n"
	lintFail = "cart/a.go:5:6: func a is unused (unused)\n1 issues:\n* unused: 1\n"
	commit   = "[main 1a2b3c4] Add a cart\n"
)

// readAll gives a letter for each known tool in the line, and for each command named check: + passed, - failed, ? neither.
func readAll(text, output string, cut bool, exit *int) string {
	line := shell.Parse(text, shell.Bash)
	var results strings.Builder
	for i := range line {
		if toolOf(&line[i]) == nil && line[i].Innermost()[0] != "check" {
			continue
		}
		result := ReadWithExit(line, i, output, cut, exit)
		if output == "" && SilentPass(line, i) {
			result = Passed
		}
		results.WriteByte("?+-"[result])
	}
	return results.String()
}

type example struct{ line, output, want string }

var examples = map[string][]example{
	"views": {
		{"go test ./... 2>&1 | tail -1", goOK, "+"},
		{"go test ./... 2>&1 | tail -1", "\x1b[31mFAIL\x1b[0m\r\n", "-"},
		{"go test ./... | head -1", goOK, "?"},
		{"go test ./... | head -20", goOK, "+"},
		{"go test ./... | head -20 | grep -E 'ok|FAIL'", goOK, "?"},
		{"go test ./... | grep ok", goOK, "?"},
		{`go test ./... | grep "^ok\|^FAIL" | head`, goOK, "+"},
		{`go test ./... | grep "ok|FAIL"`, goOK, "?"},
		{`go test ./... | grep -E "$P|FAIL"`, goOK, "?"},
		{"go test ./... | sort | tail -1", goOK, "?"},
		{"go test ./... | grep FAIL", "", "?"},
		{"go test ./... 2>&1 | grep -v '^ok'", "", "+"},
		{"pytest | grep passed", pyOK, "+"},
		{"pytest | grep -oE '[0-9]+ passed.*'", pyOK, "?"},
		{"pytest | tail -c 19", pyOK, "?"},
		{"pytest > log 2>&1; tail -n 3 log", pyFail, "-"},
		{"pytest >> log 2>&1; tail -n 3 log", pyOK, "?"},
		{"pytest > /dev/null 2>&1; cat old.log", pyOK, "?"},
		{"go test ./... & sleep 1", goOK, "?"},
		{"timeout 60 go test ./... | tail", goOK, "?"},
		{"timeout 60 pytest | tail", pyOK, "+"},
		{"Set-Location a; go test ./... 2>&1 | Select-Object -Last 3", goOK, "+"},
		{"Set-Location a; go test ./... 2>&1 | Select-String ok", goOK, "?"},
		{"go test ./... | tail", "<persisted-output>\n" + goOK, "?"},
	},
	"silence": {
		{"go vet ./... 2>&1 | tail -5", "", "+"},
		{"go build ./... && go vet ./... | head", "", "++"},
		{"check && go vet ./... | head", "", "??"},
		{"go vet ./... 2>/dev/null | tail", "", "?"},
		{"tsc | grep cart", "", "?"},
		{"tsc > log; true", "", "?"},
		{"timeout 9 tsc | tail", "", "?"},
		{"pytest | tail", "", "?"},
		{"go vet ./... | tail", "Shell cwd was reset to /shop", "+"},
		{"go vet ./... | tail", "something unheard of", "?"},
		{"go vet ./... 2>&1 | head; go test ./... | tail", goOK, "++"},
		{"go vet ./...; echo done", "done\n", "+"},
		{"go vet ./...; echo done; ls", "done\na.go\n" + goError, "?"},
	},
	"other commands": {
		{"go test ./a | tail; golangci-lint run | tail", goOK + lintFail, "+-"},
		{"go test ./a | tail; go test ./b | tail", goOK + goOK, "++"},
		{"go test ./a | tail; go test ./b | tail", goOK + "something unheard of\n", "??"},
		{"go test ./a 2>&1 | tail; go test ./b 2>&1 | tail", goFail + goOK, "?+"},
		{"go test ./a 2>&1 | tail; go test ./b 2>&1 | tail", goOK + goFail, "?-"},
		{"go test ./a | tail; echo ---; go test ./b | tail", goFail + "---\n" + goOK, "-+"},
		{"for p in a b; do echo $p; pytest $p | tail -1; done", "a\n" + pyOK + "b\n" + pyFail, "+-"},
		{"go build ./... 2>&1 | head; go test ./... 2>&1 | tail", goError + "FAIL\n", "?-"},
		{"go build ./... && go test ./... | tail", goFail, "+-"},
		{"check && pytest | tail", "no\n", "??"},
		{"pytest | tail; cat old.log", pyOK + pyFail, "?"},
		{"pytest | tail; ./more.sh", "crashed\n" + pyOK, "?"},
		{"cat old.log; pytest 2>&1 | tail", pyFail + pyOK, "+"},
		{"pytest | tail; make lint", pyOK + "make: *** [lint] Error 1\n", "+-"},
		{"pytest | tail && git commit -m a", pyOK + commit, "+"},
		{"pytest | tail && git commit -m a", pyFail + commit, "-"},
		{"pytest a | tail && git commit -m a", pyOK + pyFail, "?"},
		{"git stash; pytest | tail; git stash pop; pytest 2>&1 | tail", pyFail + pyOK, "?+"},
		{"ruff check | tail", "bash: line 1: ruff: command not found\n", "-"},
		{"ruff check | tail", "bash: line 1: tail: command not found\n", "?"},
	},
	"echoes": {
		{`check; echo "exit=$?"`, "exit=0\n", "+"},
		{`check; echo $?`, "no\n2\n", "-"},
		{`check; echo $?`, "0\n2\n", "?"},
		{`check | tail; echo "exit=$?"`, "exit=0\n", "?"},
		{`check | tail; echo "exit ${PIPESTATUS[0]}"`, "exit 1\n", "-"},
		{`check | head; echo "exit ${PIPESTATUS[0]}"`, "exit 141\n", "?"},
		{`check | tail; echo "exit ${pipestatus[1]}"`, "exit 0\n", "+"},
		{`cd a && check > log; code=$?; tail log; printf 'exit %d\n' $code`, "a\nexit 3\n", "-"},
		{`check a && check b; echo "exit=$?"`, "exit=0\n", "++"},
		{`check a && check b; echo "exit=$?"`, "exit=1\n", "??"},
		{`$a = 1; check | Select-Object -Last 1; "exit: $LASTEXITCODE"`, "exit: 1\r\n", "-"},
		{"check && echo OK || echo FAILED", "OK\n", "+"},
		{"check && echo OK || echo FAILED", "FAILED\n", "-"},
		{"check && echo OK || echo FAILED", "OK\nFAILED\n", "-"},
		{"check && echo OK; true", "OK\nand then it broke\n", "?"},
		{"check | tail && echo OK", "OK\n", "?"},
		{"if check; then echo good; else echo bad; fi", "bad\n", "-"},
		{"if [ -f a ]; then check; fi && echo OK", "OK\n", "?"},
		{"pytest | tail && echo OK", pyFail + "OK\n", "-"},
	},
	"runners": {
		{"make test 2>&1 | tail", goOK, "+"},
		{"make test 2>&1 | tail", "all good\n", "?"},
		{"make test 2>/dev/null | tail", goOK, "?"},
		{"make test 2>&1 | head -1", goOK, "?"},
		{"make test 2>&1 | tail", goFail + "done\n", "?"},
		{"make lint | tail; go test ./... | tail", goOK, "?+"},
		{"npm test 2>&1 | tail", jestOK, "+"},
		{"npm test 2>&1 | tail", jestOK + "the build broke\n", "?"},
		{"npm test 2>&1 | tail", pyFail + jestOK, "?"},
		{"bun run check 2>&1 | tail", jestOK + "a.ts(1,14): error TS2322: no\n", "-"},
		{"npm install 2>&1 | tail", jestOK, ""},
	},
}

func TestRead(t *testing.T) {
	for topic, examples := range examples {
		for _, e := range examples {
			if got := readAll(e.line, e.output, false, nil); got != e.want {
				t.Errorf("%s: %s\nprinting %q: got %s, want %s", topic, e.line, e.output, got, e.want)
			}
		}
	}
}

func TestReadCutOutput(t *testing.T) {
	for _, e := range []example{
		{"go test -v ./... | cat", "error: expected\n…\n" + goOK, "+"},
		{"go test -v ./... | cat", "--- FAIL: TestSum (0.00s)\n…\n" + goOK, "-"},
		{"go test -v ./... | cat", "…\n" + goOK + "=== RUN   TestSu", "?"},
		{"go test -v ./... | cat", goOK, "?"},
		{"go test -v ./... | head -5000", "…\n" + goOK, "?"},
		{"make test | cat", "…\n" + goOK + "and so o", "?"},
		{"bun test | cat", " 0 fail\n…\nmore\n", "?"},
		{"pre-commit run | cat", "…\nlint.....Passed\n", "?"},
	} {
		if got := readAll(e.line, e.output, true, nil); got != e.want {
			t.Errorf("%s\nprinting %q: got %s, want %s", e.line, e.output, got, e.want)
		}
	}
}

func TestAZeroExitShowsWhoseFailureItIs(t *testing.T) {
	for _, e := range []example{
		{"go build ./... && go vet ./... 2>&1 | head", goError, "?-"},
		{"go test ./... | tail && git commit -m a", goOK + goFail + commit, "-"},
	} {
		if got := readAll(e.line, e.output, false, new(0)); got != e.want {
			t.Errorf("%s: got %s, want %s", e.line, got, e.want)
		}
		if got := readAll(e.line, e.output, false, nil); strings.Trim(got, "?") != "" {
			t.Errorf("%s: got %s without the exit code", e.line, got)
		}
	}
}

func TestShows(t *testing.T) {
	for _, e := range []struct {
		words, output string
		want          bool
	}{
		{"pytest", "Running tests\n" + pyOK + "Done\n", true},
		{"CI=1 python -m pytest tests/*", pyFail, true},
		{"go test ./...", goOK, true},
		{"go test", pyOK, false},
		{"check", pyOK, false},
		{"", pyOK, false},
	} {
		if got := Shows(strings.Fields(e.words), e.output); got != e.want {
			t.Errorf("%q in %q: got %v", e.words, e.output, got)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, examples := range examples {
		for _, e := range examples {
			f.Add(e.line, e.output, false)
		}
	}
	f.Fuzz(func(t *testing.T, text, output string, cut bool) {
		line := shell.Parse(text, shell.Bash)
		for i := range line {
			if got := ReadWithExit(line, i, output, cut, new(0)); !slices.Contains([]Result{Unsettled, Passed, Failed}, got) {
				t.Fatalf("got %d", got)
			}
		}
	})
}
