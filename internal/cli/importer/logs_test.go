package importer

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source"
	"github.com/skilltriage/skilltriage/internal/source/runtimes"
)

var update = flag.Bool("update", false, "rewrite what the cases in testdata/logs want")

// Each case is the files of a home folder, and then an outline of the runs that they give.
func TestRuntimesLogs(t *testing.T) {
	cases, _ := filepath.Glob("testdata/logs/*.txtar")
	for _, path := range cases {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			logs, want := archive.Files[:len(archive.Files)-1], &archive.Files[len(archive.Files)-1]
			got := outlineOfLogs(t, logs, func(text string) string { return text })
			if *update {
				want.Data = []byte(got)
				if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			fromWindows := outlineOfLogs(t, logs, func(text string) string {
				if !strings.HasPrefix(text, "{") {
					return text
				}
				return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
			})
			if diff := cmp.Diff(string(want.Data), got) + cmp.Diff(got, fromWindows); diff != "" {
				t.Error(diff)
			}
		})
	}
}

// outlineOfLogs imports the runtimes' logs in a new home folder, and any file at its top.
func outlineOfLogs(t *testing.T, files []txtar.File, saved func(text string) string) string {
	t.Helper()
	home := t.TempDir()
	var named []string
	for _, f := range files {
		appendTo(t, filepath.Join(home, f.Name), saved(string(f.Data)))
		if !strings.Contains(f.Name, "/") {
			named = append(named, filepath.Join(home, f.Name))
		}
	}
	var records, text strings.Builder
	summary, err := (&Importer{Print: &records, Logs: runtimes.Logs(source.Home{Dir: home})}).Import(t.Context(), named)
	if err != nil {
		t.Fatal(err)
	}
	summary.Print(&text)
	for line := range strings.Lines(records.String()) {
		entry, err := run.NewReader(strings.NewReader(line)).Next()
		if err != nil || entry.Err != nil {
			t.Fatal(err, entry.Err)
		}
		text.WriteString(outline(&entry.Record))
	}
	return strings.ReplaceAll(text.String(), home, "~")
}

func outline(r *run.Record) string {
	var text strings.Builder
	fmt.Fprintf(&text, "\n%s at %s: %q, %s", r.ID, r.Time.Format(time.TimeOnly+".999"), r.Request, r.Ending())
	if r.Response != nil {
		fmt.Fprintf(&text, " with %q", *r.Response)
	}
	if r.StartsMidway {
		text.WriteString(", starts midway")
	}
	fmt.Fprintf(&text, "\n  in %s %v\n  %s\n", r.Workdir, r.Attributes, compact(r.Selection))
	for _, load := range r.Injected {
		load.BodySHA256, load.BodySeen = "", false
		fmt.Fprintln(&text, "  load", compact(load))
	}
	for _, call := range r.Calls {
		fmt.Fprintln(&text, "  call", compact(call))
	}
	return text.String()
}

func compact(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return strings.TrimSpace(text.String())
}

// However a log is cut short, importing it neither fails nor gives a run that outranks the whole log's.
func TestAShorterLogNeverOutranksALongerOne(t *testing.T) {
	cases, _ := filepath.Glob("testdata/logs/*.txtar")
	for _, path := range cases {
		archive, _ := txtar.ParseFile(path)
		for _, f := range archive.Files {
			if !strings.HasSuffix(f.Name, ".jsonl") || strings.Contains(string(f.Data), `"kind":"subagent"`) {
				continue
			}
			var prefix string
			revisions := map[string]int64{}
			for line := range strings.Lines(string(f.Data)) {
				prefix += line
				var records strings.Builder
				summary, err := (&Importer{Print: &records, Stdin: strings.NewReader(prefix)}).Import(t.Context(), []string{StandardInput})
				if err != nil || summary.Err() != nil {
					t.Fatalf("%s up to %s: %v, %v", path, line, err, summary.Err())
				}
				for record := range strings.Lines(records.String()) {
					entry, _ := run.NewReader(strings.NewReader(record)).Next()
					if r := entry.Record; r.Revision < revisions[r.ID] {
						t.Errorf("%s: the revision of %s falls at %s", path, r.ID, line)
					}
					revisions[entry.Record.ID] = entry.Record.Revision
				}
			}
		}
	}
}
