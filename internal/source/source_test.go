package source

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
)

func linesOf(t *testing.T, r io.Reader) (lines []string, skipped []Skip) {
	t.Helper()
	file, err := Decode(r)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	var out Output
	err = EachLine(t.Context(), file, &out, func(line []byte, number int) error {
		if line[0] == '!' {
			return ErrMalformed
		}
		lines = append(lines, fmt.Sprintf("%d:%.4s:%d", number, line, len(line)))
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return lines, out.Skipped
}

func TestLinesAsPeopleSaveThem(t *testing.T) {
	text := "é\n\n" + strings.Repeat("x", 300_000) + "\nlast"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	var zipped bytes.Buffer
	zip := gzip.NewWriter(&zipped)
	_, _ = io.WriteString(zip, utf16)
	_ = zip.Close()
	for name, saved := range map[string]string{
		"plain": text, "BOM and CRLF": "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), "UTF-16": utf16,
		"UTF-16 in gzip": zipped.String(), "zstd": string(zstd.EncodeTo(nil, []byte(text))),
		"joined with a mark each": "\ufeff" + strings.Replace(text, "last", "\ufefflast", 1),
	} {
		got, _ := linesOf(t, strings.NewReader(saved))
		if diff := cmp.Diff([]string{"1:é:2", "3:xxxx:300000", "4:last:4"}, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestSkippedLinesAreTallied(t *testing.T) {
	lines, skipped := linesOf(t, strings.NewReader("!a\n"+strings.Repeat("x", MaxLine+1)+"\ngood\n!b\n!half"))
	want := []Skip{{"lines that cannot be parsed", 2, 1}, {"lines longer than 64 MB", 1, 2}, {"half-written last lines", 1, 5}}
	if diff := cmp.Diff([]string{"3:good:4"}, lines) + cmp.Diff(want, skipped); diff != "" {
		t.Error(diff)
	}
}

func TestJoinedLinesAreTakenApart(t *testing.T) {
	var got []string
	var out Output
	err := EachLine(t.Context(), strings.NewReader(`{"a":"}{"}{"b":{}} {}`+"\n"+`{"c":1}{"cut`), &out, func(line []byte, number int) error {
		if !json.Valid(line) {
			return ErrMalformed
		}
		got = append(got, fmt.Sprint(number, string(line)))
		return nil
	})
	diff := cmp.Diff([]string{`1{"a":"}{"}`, `1{"b":{}}`, `1{}`, `2{"c":1}`}, got) + cmp.Diff([]Skip{{"half-written last lines", 1, 2}}, out.Skipped)
	if err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestRevisionsOutrankEarlierImportersAndSurviveJSON(t *testing.T) {
	// An importer with no generation gave a run of a million lines this revision.
	const earlier = 1_000_000 << 32
	if lowest, highest := Revision(0), Revision(math.MaxInt64); lowest <= earlier || Revision(1) <= lowest || highest >= 1<<53 {
		t.Errorf("revisions go from %d to %d", lowest, highest)
	}
}

func TestTallyIsBounded(t *testing.T) {
	var out Output
	for i := range 3 * maxReasons {
		out.Skip(fmt.Sprint("reason ", i), i)
	}
	if diff := cmp.Diff([]Skip{{"other lines", 2 * maxReasons, maxReasons}}, out.Skipped[maxReasons:]); diff != "" {
		t.Error(diff)
	}
}
