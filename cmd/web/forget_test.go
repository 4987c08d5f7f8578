package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/skilltriage/skilltriage/internal/server/app"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
	"github.com/skilltriage/skilltriage/internal/testkit/chtest"
)

// turnOf returns a run of a person, in which each @ stands for that person's name.
func turnOf(person, id string, revision int) string {
	return strings.ReplaceAll(fmt.Sprintf(`{"run_id":"@-run-%s","session_id":"@-session","revision":%d,"ts":1718272800,
		"request":"@-request","response":"@-reply","workdir":"/home/@-workdir","attributes":{"user":"@-user","project":"@-project","team":"shared-team"},
		"skill_selection":{"candidates":[{"name":"ship","description":"@-description"},{"name":"notes","description":"shared-description"}]},
		"skills_injected":[{"name":"ship","body":"@-body %[2]d","arguments":"@-arguments"},{"name":"notes","body":"@-filled","has_arguments":true}],
		"tool_calls":[{"command":"./deploy.sh prod @-command","exit":0,"output":"@-output","input":"@-input"}]}`, id, revision), "@", person)
}

func spanOf(trace, id string, attributes ...string) string {
	var pairs []string
	for pair := range slices.Chunk(attributes, 2) {
		pairs = append(pairs, stringAttribute(pair[0], pair[1]))
	}
	return strings.Replace(keptSpan("000000000000000"+id, strings.Join(pairs, ",")), keptTrace, strings.Repeat(trace, 16), 1)
}

func chatOf(trace, text string, attributes ...string) string {
	return spanOf(trace, "1", append(attributes, "gen_ai.operation.name", "chat",
		"gen_ai.input.messages", `[{"role":"user","parts":[{"type":"text","content":"`+text+`"}]}]`)...)
}

func marksOf(person string) (marks []string) {
	for _, kind := range strings.Fields(`run session request reply workdir user project key description skill body filled arguments command
		output input report rejected span chat loose`) {
		marks = append(marks, person+"-"+kind)
	}
	return marks
}

// sendAllOf sends something of a person by every way in.
func sendAllOf(s *apptest.Server, person, trace string) {
	s.PostRuns(turnOf(person, "1", 1), turnOf(person, "2", 1))
	s.PostRuns(turnOf(person, "2", 2), strings.ReplaceAll(`{"run_id":"@-run-own","session_id":"@-session","ts":1718272700,"source":"eval",
		"attributes":{"user":"@-user","@-key":"x"},"skills_injected":[{"name":"@-skill","body":"shared-body","tokens":3}]}`, "@", person))
	s.Do(http.MethodPost, "/api/v1/reports", map[string]string{"run_id": person + "-run-1", "note": person + "-report"})
	s.Must(http.MethodPost, "/v1/traces", spanOf(trace+"1", "1", "gen_ai.operation.name", "execute_tool", "gen_ai.tool.name", person+"-span",
		"session.id", person+"-session", "skilltriage.attr.user", person+"-user"))
	s.Must(http.MethodPost, "/v1/traces", chatOf(trace+"2", person+"-chat", "session.id", person+"-session"))
	s.Must(http.MethodPost, "/v1/traces", chatOf(trace+"3", person+"-loose", "skilltriage.attr.user", person+"-user", "session.id", person+"-session"))
}

func unpackedBackup(t *testing.T, s *apptest.Server) string {
	t.Helper()
	in, err := zstd.NewReader(strings.NewReader(s.Get("/api/v1/backup")))
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	text, err := io.ReadAll(in)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func forget(t *testing.T, s *apptest.Server, answer string, filter ...string) (string, error) {
	var out bytes.Buffer
	err := execute(t.Context(), append([]string{"forget", "--server", s.URL}, filter...), streams{strings.NewReader(answer), &out, t.Output()})
	return out.String(), err
}

func TestAForgottenPersonLeavesTheDisk(t *testing.T) {
	data := t.TempDir()
	s := apptest.New(t, inFolder(data))
	s.PutRules("ship", shipRules)
	sendAllOf(s, "alice", "a")
	sendAllOf(s, "bobby", "b")
	s.Do(http.MethodPost, "/api/v1/runs", `{"run_id":"x","ts":"alice-rejected"}{"run_id":"y","ts":"bobby-rejected"}`)
	s.Settle()
	for _, view := range []string{"/runs/alice-run-1?skill=ship", "/compare?skill=ship", "/skills/ship/versions?by=user", "/runs?skill=ship&session=alice-session&attr.user=alice-user"} {
		s.Must(http.MethodPost, "/postmortems", url.Values{
			"view": {view}, "title": {"On alice-run-1"}, "notes": {"Ask alice-user, alice-user and bobby-user."}, "run": {"alice-run-1", "bobby-run-1"},
		})
	}
	alice := marksOf("alice")
	kept := append(slices.DeleteFunc(marksOf("bobby"), func(mark string) bool { return mark == "bobby-rejected" }), "shared-team", "shared-description", "shared-body")
	wantOnDisk := func(marks []string) {
		t.Helper()
		found := chtest.FilesHolding(t, data, marks...)
		for _, mark := range marks {
			if found[mark] == "" {
				t.Errorf("%s is in no file", mark)
			}
		}
	}
	wantOnDisk(slices.Concat(alice, kept))

	out, err := forget(t, s, "n\n", "attr.user=alice-user")
	for _, want := range []string{"4 runs, from 2024-06-13 09:58 to 2024-06-13 14:00 UTC", "1 session whole", "1 trace without", `postmortem "On alice-run-1"`, "Erase? [y/N]"} {
		if err == nil || !strings.Contains(out, want) {
			t.Errorf("got %v, and want %q in:\n%s", err, want, out)
		}
	}
	s.Get("/api/v1/runs/alice-run-1")
	if out, err := forget(t, s, "y\n", "attr.user=alice-user"); err != nil || !strings.Contains(out, "Erased 4 runs") {
		t.Fatalf("got %v:\n%s", err, out)
	}
	wantGone := func(when string) {
		t.Helper()
		if found := chtest.FilesHolding(t, data, "alice"); len(found) > 0 {
			t.Errorf("%s, the disk has %v", when, chtest.FilesHolding(t, data, append(alice, "alice")...))
		}
		if found := regexp.MustCompile(`.*alice.*`).FindString(unpackedBackup(t, s)); found != "" {
			t.Errorf("%s, a backup has %.500s", when, found)
		}
	}
	wantGone("once forgotten")
	wantOnDisk(kept)
	page := s.Get(regexp.MustCompile(`/postmortems/\w{8,}`).FindString(s.Get("/postmortems")))
	for _, want := range []string{"Ask [erased], [erased] and bobby-user.", "1 chosen run erased since", "bobby-run-1"} {
		if !strings.Contains(page, want) {
			t.Errorf("the postmortem lacks %q", want)
		}
	}

	// A watcher or a hook sends it all again, with a new turn, a new trace, and a span that does not name its session.
	s.Restart()
	sendAllOf(s, "alice", "a")
	sendAllOf(s, "alice", "c")
	s.PostRuns(turnOf("alice", "3", 1), strings.Replace(turnOf("alice", "1", 9), "alice-session", "fork", 1))
	s.Restart()
	s.Must(http.MethodPost, "/v1/traces", spanOf("c1", "2", "gen_ai.operation.name", "execute_tool", "gen_ai.tool.name", "alice-span"))
	wantGone("after a resend")

	restored := apptest.New(t)
	restored.Must(http.MethodPost, "/api/v1/restore", s.Get("/api/v1/backup"))
	sendAllOf(restored, "alice", "a")
	if status := restored.Get("/api/v1/status"); !strings.Contains(status, `"runs":4`) {
		t.Errorf("a restored server took the runs again: %s", status)
	}
}

func TestErasingASession(t *testing.T) {
	s := apptest.New(t)
	sendAllOf(s, "alice", "a")
	sendAllOf(s, "bobby", "b")
	if got := s.Get("/api/v1/runs?session=alice-session"); strings.Count(got, `"run_id"`) != 3 || strings.Contains(got, "bobby") {
		t.Errorf("the session's runs are %s", got)
	}
	// This trace has made a run, and names its session only later.
	s.Must(http.MethodPost, "/v1/traces", spanOf("d1", "2", "gen_ai.operation.name", "execute_tool", "gen_ai.tool.name", "alice-early"))
	for _, c := range []struct {
		id   string
		want int
	}{{"alice-session", 204}, {"alice-session", 204}, {"nobody", 404}} {
		if reply := s.Do(http.MethodDelete, "/api/v1/sessions/"+c.id, nil); reply.Status != c.want {
			t.Errorf("%s: got %d %s, want %d", c.id, reply.Status, reply.Body, c.want)
		}
	}
	s.Must(http.MethodPost, "/v1/traces", spanOf("d1", "1", "gen_ai.operation.name", "invoke_agent", "session.id", "alice-session"))
	if got := s.Get("/api/v1/runs") + unpackedBackup(t, s); strings.Contains(got, "alice") || !strings.Contains(got, "bobby-chat") {
		t.Errorf("left are %s", regexp.MustCompile(`alice\S*`).FindAllString(got, -1))
	}
}

func TestForgettingReachesAPostmortemsCopyOfAnExpiredRun(t *testing.T) {
	for _, filter := range []string{"attr.user=alice-user", "session=alice-session"} {
		s := apptest.New(t)
		s.PostRuns(turnOf("alice", "1", 1), turnOf("bobby", "1", 1))
		s.Must(http.MethodPost, "/postmortems", url.Values{"view": {"/skills/ship"}, "title": {"Old"}, "run": {"alice-run-1", "bobby-run-1"}})
		s.Advance(400 * 24 * time.Hour)
		if out, err := forget(t, s, "", filter, "--yes"); err != nil {
			t.Fatalf("got %v:\n%s", err, out)
		}
		if got := unpackedBackup(t, s); strings.Contains(got, "alice") || !strings.Contains(got, "bobby-run-1") {
			t.Errorf("%s left %s", filter, regexp.MustCompile(`alice\S*`).FindAllString(got, -1))
		}
	}
}

func TestForgetRefusesAFilterThatMayBeASlip(t *testing.T) {
	s := apptest.New(t)
	s.PostRuns(turnOf("alice", "1", 1))
	for filter, want := range map[string]string{
		"session=": "parameter session", "attr.user=": "parameter attr.user", "sesion=x": "parameter sesion", "q=\t": "parameter q",
		"source=all": "say whose runs", "reported=false": "parameter reported", "range=30d": "parameter range", "alice": "is not a filter",
	} {
		if _, err := forget(t, s, "y\n", filter); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q in it", filter, err, want)
		}
	}
	if _, err := forget(t, s, "", "session=alice-session"); err == nil {
		t.Error("no answer counted as yes")
	}
	s.Get("/api/v1/runs/alice-run-1")
}

func TestABackupHoldsNoExpiredText(t *testing.T) {
	var skew atomic.Int64
	s := apptest.New(t, func(c *app.Config) { c.Now = func() time.Time { return time.Now().Add(time.Duration(skew.Load())) } })
	sendAllOf(s, "alice", "a")
	s.Do(http.MethodPost, "/api/v1/runs", `{"run_id":"x","ts":"alice-rejected"}`)
	s.Settle()
	text := regexp.MustCompile(`alice-(request|reply|output|input|arguments|filled|chat|rejected)`)
	wantText := func(kinds int, when string) {
		t.Helper()
		found := text.FindAllString(unpackedBackup(t, s)+s.Get("/api/v1/sources"), -1)
		slices.Sort(found)
		if len(slices.Compact(found)) != kinds {
			t.Errorf("%s, there is %s", when, found)
		}
	}
	wantText(8, "at first")
	skew.Store(int64(31 * 24 * time.Hour))
	wantText(0, "before the sweep")
	s.Advance(0)
	skew.Store(0)
	wantText(0, "after the sweep")
	if got := s.Get("/api/v1/sources"); !regexp.MustCompile(`"rejected":[1-9]`).MatchString(got) {
		t.Errorf("the rejection is no longer counted: %s", got)
	}
}
