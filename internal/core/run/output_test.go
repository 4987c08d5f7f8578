package run_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/skilltriage/skilltriage/internal/core/redact"
	"github.com/skilltriage/skilltriage/internal/core/run"
)

const (
	quietLine = "compiling a pkg\n"
	endBytes  = run.MaxOutputBytes / 2
)

// quiet returns whole lines that mention no failure, of size bytes in all.
func quiet(size int) string {
	return strings.Repeat(quietLine, size/len(quietLine)) + strings.Repeat("\n", size%len(quietLine))
}

func TestSetOutput(t *testing.T) {
	long, giant := quiet(2*run.MaxOutputBytes), strings.Repeat("a", 2*run.MaxOutputBytes)
	end := "…\n" + quiet(endBytes)
	for _, c := range []struct {
		name   string
		before run.Call
		output string
		want   run.Call
	}{
		{"short", run.Call{}, "FAIL a\n", run.Call{Output: "FAIL a\n"}},
		{"long and quiet", run.Call{}, long, run.Call{Output: end, OutputCut: true, FailuresKept: true}},
		{
			"early failures", run.Call{}, "a\n--- FAIL: TestA\nb\n✗ adds\nTypeError\n" + long,
			run.Call{Output: "--- FAIL: TestA\n✗ adds\nTypeError\n" + end, OutputCut: true, FailuresKept: true},
		},
		{"cut by the runtime", run.Call{OutputCut: true}, long, run.Call{Output: end, OutputCut: true}},
		{
			"a failure line too long to keep", run.Call{}, "error " + giant + "\npanic: b\n" + long,
			run.Call{Output: "panic: b\n" + end, OutputCut: true},
		},
		{
			"a giant line before a short last one", run.Call{}, giant + "\nok\n",
			run.Call{Output: "…\n" + giant[:endBytes-4] + "\nok\n", OutputCut: true, FailuresKept: true},
		},
		{
			"a giant line that starts with a failure", run.Call{}, "error" + giant,
			run.Call{Output: "…\n" + giant[:endBytes], OutputCut: true},
		},
		{
			"a failure word inside a secret", run.Call{}, "API_KEY=a1fail2b\n" + long,
			run.Call{Output: "API_KEY=[redacted]\n" + end, OutputCut: true, FailuresKept: true},
		},
	} {
		got := c.before
		got.SetOutput(c.output)
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}

func TestSetOutputKeepsItsContract(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"\n", quietLine, "é", "FAIL", "Error: a\n", "not ok 1\n", "✘", "pw=1 ", "DB_PW=a "})
	rapid.Check(t, func(t *rapid.T) {
		var output string
		for range rapid.IntRange(1, 8).Draw(t, "runs") {
			output += strings.Repeat(pieces.Draw(t, "piece"), rapid.IntRange(1, 3000).Draw(t, "times"))
		}
		var c run.Call
		c.SetOutput(output)
		if len(c.Output) > run.MaxOutputBytes || !utf8.ValidString(c.Output) || c.OutputCut != (len(output) > run.MaxOutputBytes) {
			t.Fatalf("kept %d of %d bytes, cut %v", len(c.Output), len(output), c.OutputCut)
		}
		for line := range strings.Lines(output) {
			if c.FailuresKept && run.MentionsFailure(line) && !strings.Contains(c.Output, redact.Text(line)) {
				t.Fatalf("lost %q", line)
			}
		}
		again := c
		again.SetOutput(c.Output)
		if again != c {
			t.Fatalf("a second time gave %+v", again)
		}
	})
}

func TestMentionsFailure(t *testing.T) {
	for text, want := range map[string]bool{"": false, "all passed": false, "fai l": false, "fail": true, "1 Error": true, "NOT OK": true, "❌": true} {
		if got := run.MentionsFailure(text); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

// The made-up secret mentions a failure, so that its line is lifted out of a long output.
const secret = "Zq7errorZq7Zq7Zq7Zq7Zq7"

var leaks = []string{
	"DATABASE_PASSWORD=" + secret + "\n",
	"- name: API_TOKEN\n  value: " + secret + "\n",
	"postgres://app:" + secret + "@db/shop\n",
	"echo " + secret + " | docker login --password-stdin\n",
	"-----BEGIN PRIVATE" + " KEY-----\n" + strings.Repeat(secret+secret+"\n", 3) + "-----END PRIVATE" + " KEY-----\n",
}

func checkNoSecret(t *testing.T, where, stored string) {
	t.Helper()
	if at := strings.Index(stored, "Zq7"); at >= 0 {
		t.Fatalf("%s kept %q", where, stored[max(0, at-40):min(len(stored), at+40)])
	}
}

func TestNoCutOfACallLetsASecretThrough(t *testing.T) {
	for _, leak := range leaks {
		for at := range len(leak) + 1 {
			var lines, oneLine, atHead, atTail run.Call
			lines.SetOutput(quiet(run.MaxOutputBytes) + leak + quiet(endBytes-at))
			oneLine.SetOutput(quiet(run.MaxOutputBytes) + strings.TrimSpace(leak) + strings.Repeat(" ", endBytes-at))
			atHead.SetInput(quiet(run.MaxInputBytes/2-at) + leak + quiet(run.MaxInputBytes))
			atTail.SetInput(quiet(run.MaxInputBytes) + leak + quiet(run.MaxInputBytes/2-at))
			for _, c := range []run.Call{lines, oneLine, atHead, atTail} {
				c.Redact()
				checkNoSecret(t, fmt.Sprintf("a cut at %d", at), c.Output+c.Input)
			}
		}
	}
}

func TestNoCutOfARecordLetsASecretThrough(t *testing.T) {
	long := quiet(run.MaxTextBytes) + leaks[0] + quiet(run.MaxTextBytes/2-len(secret)-8)
	r := everywhere("")
	r.Request, r.Calls[0].Command = long, long
	if _, err := r.Normalize(); err != nil {
		t.Fatal(err)
	}
	r.Redact()
	checkNoSecret(t, "a long request or command", r.Request+r.Calls[0].Command)

	r.Source = run.Source(strings.Repeat("a ", 40) + "password=" + secret + " a b")
	_, err := r.Normalize()
	if err == nil || !strings.HasSuffix(err.Error(), `[redacted] a b"`) {
		t.Errorf("the reason is %v", err)
	}
}

func BenchmarkSetOutput(b *testing.B) {
	output := strings.Repeat(quiet(64<<10)+"--- FAIL: TestA\n", 128)
	b.SetBytes(int64(len(output)))
	for b.Loop() {
		new(run.Call).SetOutput(output)
	}
}
