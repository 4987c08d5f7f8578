package run_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

// outline gives each entry as LINE:ID, or LINE:! for a bad one.
func outline(t testing.TB, src io.Reader) string {
	t.Helper()
	var entries []string
	for reader := run.NewReader(src); ; {
		entry, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return strings.Join(entries, " ")
		} else if err != nil {
			t.Fatal(err)
		}
		if entry.Err != nil {
			entry.Record.ID = "!"
		}
		entries = append(entries, fmt.Sprintf("%d:%s", entry.Line, entry.Record.ID))
	}
}

func TestReader(t *testing.T) {
	expand := strings.NewReplacer(
		"A", `{"run_id":"a","ts":0,"request":"}\"\\"}`,
		"B", `{"run_id":"b","ts":0,"tool_calls":[{"i":1}]}`,
		"C", `{"ts":0,"run_id":"c"}`,
	)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(expand.Replace("A\r\nB\r\n"))
	for _, c := range []struct{ name, in, want string }{
		{"nothing", " \n[]", ""},
		{"lines", "A\nB", "1:a 2:b"},
		{"as Windows saves it", "\ufeffA\r\n\r\n\ufeffB\r\n", "1:a 3:b"},
		{"UTF-16", utf16, "1:a 2:b"},
		{"pretty", example + "\n" + example, "1:r-8814f2 18:r-8814f2"},
		{"pretty array", "[\n" + example + ",\nB\n]\n", "2:r-8814f2 19:b"},
		{"array on one line", `[A,{"ts":"x"},B]`, "1:a 2:! 3:b"},
		{"array with a scalar", `[A,7,B]`, "1:a 2:! 3:b"},
		{"array with a brace missing", `[A,{"run_id":"x",B]`, "1:a 2:! 3:b"},
		{"array with a quote missing", `[A,{"run_id":"x,"ts":0},B]`, "1:a 2:! 3:b"},
		{"array cut off", `[A,B`, "1:a 2:b 3:!"},
		{"array cut off in a record", `[A,{"run`, "1:a 2:!"},
		{"not JSON", "A\nwarning: x {y}\nC", "1:a 2:! 3:c"},
		{"a log line in brackets", "A\n[warn] x\nB\nC", "1:a 2:! 3:b 4:c"},
		{"bad syntax", "{run_id:1}\nB", "1:! 2:b"},
		{"written over a cut-off line", `{"run_id":"x","reqA` + "\nB", "1:! 1:a 2:b"},
		{"pretty and broken", strings.Replace(example, `],`, `,`, 1) + "\n" + example, "1:! 18:r-8814f2"},
		{"too deep", `{"x":` + strings.Repeat("[", 1000) + "\nC", "1:! 2:c"},
	} {
		t.Run(c.name, func(t *testing.T) {
			in := expand.Replace(c.in)
			for _, src := range []io.Reader{strings.NewReader(in), iotest.OneByteReader(strings.NewReader(in))} {
				if got := outline(t, src); got != c.want {
					t.Errorf("got %s, want %s", got, c.want)
				}
			}
		})
	}
}

func TestALineCutAnywhereCostsNoNeighbour(t *testing.T) {
	line := strings.ReplaceAll(example, "\n", "")
	for cut := 1; cut < len(line); cut++ {
		for after, want := range map[string]string{"\n" + line: " 3:r-8814f2", "\n" + line + "\n" + line: " 3:r-8814f2 4:r-8814f2", "": ""} {
			if got := outline(t, strings.NewReader(line+"\n"+line[:cut]+after)); got != "1:r-8814f2 2:!"+want {
				t.Fatalf("cut after %q: got %s", line[:cut], got)
			}
		}
	}
}

func TestReaderPassesOverAHugeRecord(t *testing.T) {
	in := `{"run_id":"a","ts":0,"request":"` + strings.Repeat("x", run.MaxRecordBytes) + "\"}\n" + `{"run_id":"b","ts":0}`
	if got := outline(t, strings.NewReader(in)); got != "1:! 2:b" {
		t.Error(got)
	}
}

func TestReaderReportsAFailedRead(t *testing.T) {
	broken := errors.New("disk on fire")
	reader := run.NewReader(io.MultiReader(strings.NewReader(example+example[:40]), iotest.ErrReader(broken)))
	if entry, err := reader.Next(); err != nil || entry.Err != nil {
		t.Fatal(entry.Err, err)
	}
	if _, err := reader.Next(); !errors.Is(err, broken) {
		t.Error(err)
	}
}

func BenchmarkReader(b *testing.B) {
	calls := strings.Repeat(`{"name":"bash","command":"go test ./internal/...","exit":0,"ms":1200},`, 29)
	record, _, _ := run.Decode([]byte(strings.Replace(example, `{"i": 16, `, calls+"{", 1)))
	line := string(record.AppendJSON(nil)) + "\n"
	in := strings.Repeat(line, 1000)
	b.SetBytes(int64(len(line)))
	b.ReportAllocs()
	reader := run.NewReader(strings.NewReader(in))
	for b.Loop() {
		if _, err := reader.Next(); err != nil {
			reader = run.NewReader(strings.NewReader(in))
		}
	}
}
