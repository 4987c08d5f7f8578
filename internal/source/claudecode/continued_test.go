package claudecode

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/source"
)

func TestAContinuedCopyLeavesTheEndOfATurnToTheFileThatHasAllOfIt(t *testing.T) {
	whole := jsonl("u", user("ship"), bash("t1", "make a"), returns("t1", ""), compaction(), bash("t2", "make b"), returns("t2", ""), says("Done."),
		user("again"), says("Done."))
	_, tail, _ := strings.Cut(whole, `"uuid":"u2","version":"2.1.217"}`+"\n")
	folder := t.TempDir()
	runsOfCopy := func(files map[string]string) (runs []string) {
		t.Helper()
		for name, text := range files {
			if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		got, err := importInput(t, Format(), source.Input{Reader: strings.NewReader(tail), Path: filepath.Join(folder, "copy.jsonl")})
		if err != nil || got.skipped != nil || !got.runs[0].StartsMidway {
			t.Fatal(err, got)
		}
		for _, r := range got.runs {
			runs = append(runs, r.ID)
		}
		return runs
	}
	alone := runsOfCopy(map[string]string{"copy.jsonl": tail, "another-copy.jsonl": tail})
	beside := runsOfCopy(map[string]string{"original.jsonl": whole})
	if diff := cmp.Diff([]string{"u4", "u7"}, alone) + cmp.Diff([]string{"u7"}, beside); diff != "" {
		t.Error(diff)
	}
}

func TestTimesInOtherSpellings(t *testing.T) {
	for _, spelling := range []any{"2026-07-01 12:00:05+02:00", "2026-07-01T10:00:05", 1782900005000, "1782900005"} {
		if got := importLines(t, user("ship").with("timestamp", spelling))[0].Time.Unix(); got != 1782900005 {
			t.Errorf("%v is read as %d", spelling, got)
		}
	}
}
