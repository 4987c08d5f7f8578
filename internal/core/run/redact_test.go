package run_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

// everywhere returns a record with text in each field of free text.
func everywhere(text string) run.Record {
	registry := run.Registry{URL: text}
	return run.Record{
		ID: "r1", Time: time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC),
		Request: text, Response: new(text), Workdir: text, RenderedPrompt: text, Registry: registry,
		Attributes: map[string]string{"remote": text},
		Selection:  &run.Selection{Candidates: []run.Candidate{{Name: "deploy", Description: text}}},
		Calls:      []run.Call{{Command: text, Path: text, Dir: text, Input: text, Output: text}},
		Injected:   []run.Injection{{Name: "deploy", Body: text, Arguments: text, Dir: text, Registry: registry}},
	}
}

func TestRedactReachesAllFreeText(t *testing.T) {
	got, want := everywhere("https://ci:hunter@example.com"), everywhere("https://ci:[redacted]@example.com")
	got.Attributes["api_key"], want.Attributes["api_key"] = "hunter", "[redacted]"
	got.Redact()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// BenchmarkRedact has, as its baseline, the decoding of the same record, which ingest cannot do without.
func BenchmarkRedact(b *testing.B) {
	r := everywhere("")
	r.Request = "ship the 4.2.1 hotfix to prod"
	for range 8 {
		r.Calls = append(r.Calls, run.Call{Command: "go test ./internal/orders/..."}, run.Call{Path: "/srv/shop/src/auth/session.go"},
			run.Call{Command: "git status --short"}, run.Call{Command: "make preflight", Output: "all checks passed"})
		r.Selection.Candidates = append(r.Selection.Candidates,
			run.Candidate{Name: "rotate", Description: strings.Repeat("Use when a token or a password is to be rotated. ", 6)})
	}
	b.Run("redact", func(b *testing.B) {
		for b.Loop() {
			r.Redact()
		}
	})
	line := r.AppendJSON(nil)
	b.Run("baseline", func(b *testing.B) {
		for b.Loop() {
			if _, _, err := run.Decode(line); err != nil {
				b.Fatal(err)
			}
		}
	})
}
