package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

func TestLabelsImportJoinsPastAndFutureRuns(t *testing.T) {
	s := apptest.New(t)
	s.PostRuns(`{"run_id":"past","ts":1718289667,"request":"Ship the  hotfix","skills_injected":[]}`)

	path := filepath.Join(t.TempDir(), "deploy.prompts.csv")
	saved, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(
		"Deploy triggers\r\nPrompt;Should_Trigger\r\nship the hotfix;TRUE\r\nwrite the café notes;FALSE\r\n")
	if err := os.WriteFile(path, []byte(saved), 0o600); err != nil {
		t.Fatal(err)
	}
	out, err := outputOf(t, "labels", "import", path, "--server", s.URL)
	if err != nil || !strings.HasPrefix(out, "deploy: 1 should load it, 1 should not.") {
		t.Fatalf("got %q, %v", out, err)
	}

	s.PostRuns(`{"run_id":"future","ts":1718289668,"request":"write the café notes","skills_injected":[{"name":"deploy"}]}`)
	s.Settle()
	if got := s.Get("/api/v1/buckets"); !strings.Contains(got, `"never_loaded":1`) || !strings.Contains(got, `"over_triggered":1`) {
		t.Errorf("the buckets are %s", got)
	}
}
