package opencode

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source"
)

const began = 1782900000000

// writer stands for a running OpenCode.
type writer struct {
	*sql.DB
	t    *testing.T
	path string
	now  int64
}

func newWriter(t *testing.T) *writer {
	t.Helper()
	w := &writer{t: t, path: filepath.Join(t.TempDir(), "my data #1", "opencode.db"), now: began}
	if err := os.MkdirAll(filepath.Join(filepath.Dir(w.path), "tool-output"), 0o755); err != nil {
		t.Fatal(err)
	}
	var err error
	w.DB, err = sql.Open("sqlite", w.path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = w.Close() })
	w.SetMaxOpenConns(1)
	w.exec(`PRAGMA journal_mode = WAL;
		CREATE TABLE session (id text PRIMARY KEY, parent_id text, directory text, version text, time_created integer);
		CREATE TABLE message (id text PRIMARY KEY, session_id text, time_created integer, time_updated integer, data text);
		CREATE TABLE part (id text PRIMARY KEY, message_id text, session_id text, time_updated integer, data text)`)
	return w
}

func (w *writer) exec(statement string, args ...any) {
	w.t.Helper()
	if _, err := w.Exec(statement, args...); err != nil {
		w.t.Fatal(err)
	}
}

func (w *writer) session(id string, parent any) {
	w.exec(`INSERT INTO session VALUES (?, ?, '/home/dev/shop', '1.19.5', ?)`, id, parent, w.now)
}

func (w *writer) message(session, role, part string) {
	w.now += 1000
	id := fmt.Sprint("msg_", (w.now-began)/1000)
	w.exec(`INSERT INTO message VALUES (?1, ?2, ?3, ?3, ?4)`, id, session, w.now, fmt.Sprintf(`{"role":%q,"finish":"stop","time":{"created":%d}}`, role, w.now))
	w.exec(`INSERT INTO part VALUES (?1, ?1, ?2, ?3, ?4)`, id, session, w.now, part)
}

func text(words string) string { return fmt.Sprintf(`{"type":"text","text":%q}`, words) }

func bash(command, metadata string) string {
	return fmt.Sprintf(`{"type":"tool","tool":"bash","state":{"status":"completed","input":{"command":%q},"output":"end","metadata":{%s}}}`, command, metadata)
}

// runsIn outlines each run as its request and its calls.
func runsIn(t *testing.T, path string, since time.Time) (runs []string) {
	t.Helper()
	out := &source.Output{Emit: func(r *run.Record, _ int) error {
		outline := r.Request
		for _, c := range r.Calls {
			outline += fmt.Sprintf(", %s %s %s %s", c.Agent, c.Name, c.Command, c.Output)
			if c.CallsMissing || c.OutputCut {
				outline += " incomplete"
			}
		}
		runs = append(runs, strings.Join(strings.Fields(outline), " "))
		return nil
	}}
	if err := readDatabase(t.Context(), source.Input{Path: path, Since: since}, out); err != nil || out.Skipped != nil {
		t.Fatal(err, out.Skipped)
	}
	return runs
}

func TestADatabaseInUseIsReadAsItWasLastCommitted(t *testing.T) {
	w := newWriter(t)
	w.session("ses_1", nil)
	w.message("ses_1", "user", text("ship"))
	w.message("ses_1", "assistant", `{"type":"tool","tool":"task","state":{"status":"completed","input":{},"metadata":{"sessionId":"ses_2"}}}`)
	w.session("ses_2", "ses_1")
	w.message("ses_2", "user", text("check"))
	w.message("ses_2", "assistant", bash("make check", `"exit":0,"truncated":true,"outputPath":"C:\\elsewhere\\tool_1"`))
	w.message("ses_1", "assistant", bash("./deploy.sh", `"exit":0`))
	if err := os.WriteFile(filepath.Join(filepath.Dir(w.path), "tool-output", "tool_1"), []byte("start and end"), 0o644); err != nil {
		t.Fatal(err)
	}
	w.exec("BEGIN IMMEDIATE")
	w.message("ses_1", "user", text("not yet committed"))

	want := []string{"ship, task , ses_2 bash make check start and end, bash ./deploy.sh end"}
	if diff := cmp.Diff(want, runsIn(t, w.path, time.Time{})); diff != "" {
		t.Error(diff)
	}
	w.exec("COMMIT")
	if got := runsIn(t, w.path, time.Time{}); len(got) != 2 {
		t.Errorf("after the commit: %q", got)
	}
}

func TestOnlySessionsThatChangedAreReadAgain(t *testing.T) {
	w := newWriter(t)
	for _, id := range []string{"ses_1", "ses_2", "ses_3"} {
		w.session(id, nil)
		w.message(id, "user", text(id))
	}
	w.session("ses_4", "ses_1")
	w.message("ses_4", "user", text("a subagent's"))
	if diff := cmp.Diff([]string{"ses_1", "ses_3"}, runsIn(t, w.path, time.UnixMilli(began+3000))); diff != "" {
		t.Error(diff)
	}
}

func TestReadingLeavesNothingBehind(t *testing.T) {
	w := newWriter(t)
	w.session("ses_1", nil)
	w.message("ses_1", "user", text("ship"))
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	state := func() string {
		entries, _ := os.ReadDir(filepath.Dir(w.path))
		data, _ := os.ReadFile(w.path)
		return fmt.Sprint(entries) + string(data)
	}
	before := state()
	if runs := runsIn(t, w.path, time.Time{}); len(runs) != 1 || state() != before {
		t.Errorf("got %q, and the folder changed: %v", runs, state() != before)
	}
}

func TestAnotherProgramsDatabaseIsInNoKnownFormat(t *testing.T) {
	w := newWriter(t)
	w.exec("DROP TABLE part")
	err := readDatabase(t.Context(), source.Input{Path: w.path}, &source.Output{})
	if _, unknown := errors.AsType[source.UnknownFormat](err); !unknown {
		t.Errorf("got %v", err)
	}
}
