package importer

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// inFolder makes the files the content of the test's working directory.
func inFolder(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		appendTo(t, name, text)
	}
}

func appendTo(t *testing.T, name, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		t.Fatal(err)
	}
	file, err := os.OpenFile(name, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if _, err := file.WriteString(text); err != nil {
		t.Fatal(err)
	}
}

func printAll(t *testing.T, paths ...string) (records, report string, verdict error) {
	t.Helper()
	var out, log strings.Builder
	summary, err := (&Importer{Print: &out}).Import(t.Context(), paths)
	if err != nil {
		t.Fatal(err)
	}
	summary.Print(&log)
	return out.String(), log.String(), summary.Err()
}

func idsIn(records string) (ids []string) {
	for _, m := range regexp.MustCompile(`"run_id":"(\w+)"`).FindAllStringSubmatch(records, -1) {
		ids = append(ids, m[1])
	}
	return ids
}

func promptLine(session, id string) string {
	return fmt.Sprintf(`{"type":"user","uuid":%q,"sessionId":%q,"timestamp":"2026-07-01T10:00:00Z","message":{"content":"go"}}`+"\n", id, session)
}

func callLine(id string) string {
	return fmt.Sprintf(`{"type":"assistant","message":{"content":[{"type":"tool_use","id":%q,"name":"Bash","input":{"command":"ls"}}]}}`+"\n", id)
}

const subagentStart = `{"type":"user","isSidechain":true,"agentId":"a1","sessionId":"s1","message":{"content":"check"}}` + "\n"

func recordLine(id string) string { return `{"run_id":"` + id + `","ts":1718289667}` + "\n" }

func gzipped(text string) string {
	var data bytes.Buffer
	zip := gzip.NewWriter(&data)
	fmt.Fprint(zip, text)
	_ = zip.Close()
	return data.String()
}

func TestSummaryOfAMixedFolder(t *testing.T) {
	inFolder(t, map[string]string{
		"a/s1.jsonl":                    promptLine("s1", "u1") + callLine("t1") + "{broken\n",
		"a/s1/subagents/agent-a1.jsonl": subagentStart + callLine("t2"),
		"a/s1/tool-results/big.txt":     recordLine("printed"),
		"exec.txt":                      `{"type":"thread.started","thread_id":"x"}`,
		"notes.md":                      "A record looks like " + recordLine("quoted"),
		"own\x1b[2J.gz":                 gzipped(`{"run_id":"r1","ts":1718289667,"tool_calls":[{"status":"odd"}]}` + "\n" + `{"run_id":"r2"}`),
	})
	records, report, verdict := printAll(t, ".", "a/s1.jsonl", "gone")
	const want = `Printed 2 runs with 3 tool calls from 3 files.
  Claude Code transcript: 1 run in 2 files
  run records: 1 run in 1 file
Skipped:
  lines that cannot be parsed: 1 (first: a/s1.jsonl:3)
  files in no known format: 1 (first: notes.md)
Warnings:
  "own\x1b[2J.gz:1: tool_calls[].status: ignored \"odd\", want one of [\"denied\" \"timeout\" \"interrupted\" \"running\"]"
Rejected:
  "own\x1b[2J.gz:2: ts: required"
Could not use:
  gone: no such file or directory
  exec.txt: this is the output of`
	if !strings.HasPrefix(report, want) || !slices.Equal(idsIn(records), []string{"u1", "r1"}) {
		t.Errorf("got %v and\n%s", idsIn(records), report)
	}
	if verdict == nil || verdict.Error() != "2 files could not be used; 1 record rejected" {
		t.Errorf("got %v", verdict)
	}
}

func TestCopiedSessionCountsOnceInAnyOrder(t *testing.T) {
	inFolder(t, map[string]string{
		"first":     promptLine("s1", "u1") + callLine("t1") + promptLine("s1", "u2"),
		"continued": promptLine("s2", "u1") + callLine("t1") + promptLine("s2", "u2") + callLine("t2") + promptLine("s2", "u3"),
	})
	var results [2][]string
	for i, paths := range [][]string{{"first", "continued"}, {"continued", "first"}} {
		records, report, verdict := printAll(t, paths...)
		if !strings.HasPrefix(report, "Printed 3 runs with 2 tool calls") || !strings.Contains(report, "2 copies") || verdict != nil || len(idsIn(records)) != 3 {
			t.Errorf("%v: got %v, %v and\n%s", paths, idsIn(records), verdict, report)
		}
		results[i] = slices.Sorted(strings.Lines(records))
	}
	if diff := cmp.Diff(results[0], results[1]); diff != "" {
		t.Error(diff)
	}
}

func TestNamedFileIsExplained(t *testing.T) {
	for content, want := range map[string]string{
		"":                        "is empty",
		"PK\x03\x04":              "archive",
		"\x0a\x90\x01\x12\x00":    "protobuf",
		"---\nname: x\n---\n":     "skilltriage sync",
		"a,b\n1,2\n":              "not JSON",
		`{"name":"x"}`:            "has no run_id",
		`{"ts":1718289667}`:       "f:1: run_id: required",
		`{"type":"result"}`:       "stream-json",
		"{\n \"parentUuid\":1}":   "jq -c",
		"\x1f\x8bnot gzip at all": "decompress",
		subagentStart:             "subagent's transcript",
	} {
		inFolder(t, map[string]string{"f": content})
		if _, report, verdict := printAll(t, "f"); verdict == nil || !strings.Contains(report, want) {
			t.Errorf("%q: got %v and\n%s", content, verdict, report)
		}
	}
}

func TestFolderWithoutRunsIsAFailure(t *testing.T) {
	inFolder(t, map[string]string{"notes.md": "text"})
	if _, _, verdict := printAll(t, "."); verdict == nil {
		t.Error("an import of nothing succeeded")
	}
}

func TestCutOffArchiveKeepsWhatCameBefore(t *testing.T) {
	whole := gzipped(promptLine("s1", "u1") + promptLine("s1", "u2"))
	inFolder(t, map[string]string{"f.gz": whole[:len(whole)-4]})
	records, report, verdict := printAll(t, "f.gz")
	if len(idsIn(records)) != 2 || verdict == nil || !strings.Contains(report, "cut off") {
		t.Errorf("got %v, %v and\n%s", idsIn(records), verdict, report)
	}
}

func TestProgressIsShownAndCleared(t *testing.T) {
	inFolder(t, map[string]string{"f": recordLine("r1")})
	var out, terminal strings.Builder
	if _, err := (&Importer{Print: &out, Terminal: &terminal}).Import(t.Context(), []string{"f"}); err != nil {
		t.Fatal(err)
	}
	if shown := terminal.String(); !strings.Contains(shown, "Importing") || !strings.HasSuffix(shown, " \r") {
		t.Errorf("the terminal got %q", shown)
	}
}

func TestATraceInSeveralFilesKeepsAllItsCalls(t *testing.T) {
	export := func(id int, parent, operation string) string {
		return fmt.Sprintf(`{"resourceSpans":[{"scopeSpans":[{"spans":[{"traceId":"%032d","spanId":"%016d","parentSpanId":%q,`+
			`"startTimeUnixNano":"179000000%d000000000","attributes":[{"key":"gen_ai.operation.name","value":{"stringValue":%q}}]}]}]}]}`+"\n",
			1, id, parent, id, operation)
	}
	const root = "0000000000000001"
	inFolder(t, map[string]string{
		"1.jsonl": export(2, root, "chat"),
		"2.jsonl": export(3, root, "execute_tool"),
		"3.jsonl": export(3, root, "execute_tool") + export(4, root, "execute_tool") + export(1, "", "invoke_agent"),
	})
	want, report, verdict := printAll(t, ".")
	if !strings.HasPrefix(report, "Printed 1 run with 2 tool calls from 3 files.") || verdict != nil {
		t.Errorf("got %v and\n%s", verdict, report)
	}
	if got, _, _ := printAll(t, "3.jsonl", "2.jsonl", "1.jsonl"); got != want {
		t.Errorf("in another order: got %s, want %s", got, want)
	}
}

func TestSideFilesDoNotFailAnImport(t *testing.T) {
	inFolder(t, map[string]string{
		"s1.jsonl": promptLine("s1", "u1"),
		"s1/subagents/model-calls/calls.jsonl.record": subagentStart,
		"deleted/subagents/agent-a1.jsonl":            subagentStart,
	})
	_, report, verdict := printAll(t, ".")
	if verdict != nil || !strings.Contains(report, "subagents' transcripts without their session's: 1 (") {
		t.Errorf("got %v and\n%s", verdict, report)
	}
}

func TestProjectReplacesThatOfEveryRun(t *testing.T) {
	inFolder(t, map[string]string{"s1.jsonl": strings.Replace(promptLine("s1", "u1"), "{", `{"cwd":"/a/old",`, 1), "own.jsonl": recordLine("r1")})
	var out strings.Builder
	_, err := (&Importer{Print: &out, Project: "shop"}).Import(t.Context(), []string{"."})
	if err != nil || strings.Count(out.String(), `"project":"shop"`) != 2 {
		t.Errorf("got %v and %s", err, &out)
	}
}
