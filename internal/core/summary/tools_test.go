package summary

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/skilltriage/skilltriage/internal/core/shell"
)

// recording is a tool's output, with both streams in one.
type recording struct {
	line, output string
	want         Result
	// unsettled says that the output does not show the result.
	unsettled bool
}

var recordingHead = regexp.MustCompile(`^(.*) # exit (\d+)(, unsettled)?\n`)

// recordings reads testdata, where each starts with "▶ LINE # exit N" and ␛ stands for the escape character.
func recordings(t testing.TB) (all []recording) {
	files, _ := filepath.Glob("testdata/*.txt")
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, entry := range strings.Split(string(text), "▶ ")[1:] {
			head := recordingHead.FindStringSubmatch(entry)
			r := recording{line: head[1], output: strings.ReplaceAll(entry[len(head[0]):], "␛", "\x1b"), want: Failed, unsettled: head[3] != ""}
			if head[2] == "0" {
				r.want = Passed
			}
			all = append(all, r)
		}
	}
	return all
}

// through reads the recording as it would be seen through a filter.
func (r recording) through(filter, output string) Result {
	at := len(shell.Parse(r.line, shell.Bash)) - 1
	line := shell.Parse(r.line+" 2>&1 | "+filter, shell.Bash)
	// Runtimes trim the output.
	output = strings.TrimRight(strings.TrimLeft(output, "\n"), " \n")
	if output == "" && SilentPass(line, at) {
		return Passed
	}
	return Read(line, at, output, false)
}

func TestWholeOutputAgreesWithTheExitCode(t *testing.T) {
	for _, r := range recordings(t) {
		want := r.want
		if r.unsettled {
			want = Unsettled
		}
		if got := r.through("tee log", r.output); got != want {
			t.Errorf("%s: got %d, want %d for\n%s", r.line, got, want, r.output)
		}
	}
}

func TestNoViewContradictsTheExitCode(t *testing.T) {
	for _, r := range recordings(t) {
		lines := slices.Collect(strings.Lines(r.output))
		views := map[string][]string{}
		for n := 1; n <= len(lines); n++ {
			views[fmt.Sprint("head -", n)], views[fmt.Sprint("tail -n ", n)] = lines[:n], lines[len(lines)-n:]
		}
		for _, pattern := range []string{"ok", "pass", "fail", "error", "pass|fail", "warn", "success|finished|done|checked", "test", "[1-9]"} {
			matches := regexp.MustCompile("(?i)" + pattern).MatchString
			kept := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !matches(line) })
			views["grep -iE '"+pattern+"'"], views["grep -iE '"+pattern+"' | tail -1"] = kept, kept[max(0, len(kept)-1):]
			views["grep -viE '"+pattern+"'"] = slices.DeleteFunc(slices.Clone(lines), matches)
		}
		for filter, kept := range views {
			if got := r.through(filter, strings.Join(kept, "")); got != Unsettled && got != r.want {
				t.Errorf("%s | %s: got %d for\n%s", r.line, filter, got, strings.Join(kept, ""))
			}
		}
	}
}

func TestEveryToolHasItsRecordings(t *testing.T) {
	recorded := map[*tool]bool{}
	for _, r := range recordings(t) {
		line := shell.Parse(r.line, shell.Bash)
		recorded[toolOf(&line[len(line)-1])] = true
	}
	for _, tool := range known().Tools {
		if !recorded[tool] {
			t.Errorf("testdata has no output of %s", tool.Name)
		}
		if !slices.Contains([]runner{"", reporting, quiet, opaque}, tool.Runner) {
			t.Errorf("%s is the unknown kind of runner %q", tool.Name, tool.Runner)
		}
	}
}
