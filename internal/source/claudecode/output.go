package claudecode

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/skilltriage/skilltriage/internal/run"
)

var (
	// savedOutput matches the notice that stands for a long output, and the name of the file that has all of it.
	savedOutput = regexp.MustCompile(`\A(?:(?:Error: )?Exit code -?\d+\n)?(?:<persisted-output>\n|Error: result \([\d,]+ characters[^\n]*?\) exceeds)` +
		`(?:[^\n]*?saved to[^\n]*[/\\]([\w-]+\.\w+))?`)
	cutMark = regexp.MustCompile(`(?m)^(?:\.\.\. \[(?:\d+ (?:characters|lines) truncated|output truncated)|\[Truncated\. Full output: |\[OUTPUT TRUNCATED)`)
)

// unseenEnd ends an output of which only the start is known, so that its last lines are not taken for the command's.
const unseenEnd = "\n…\n"

// keepsOutput is false where the output is the user's files, or just an acknowledgement.
func (c *call) keepsOutput() bool {
	return c.failed || !c.showsFiles() && !c.writes() && c.Skill == ""
}

func pastLimit(what string, size int) string {
	return fmt.Sprintf("%s past the first %d MB of a run", what, size>>20)
}

// keepOutput gives a call the text of its result, in place of any that it had. For an output that the runtime saved
// apart, start may have more of its beginning than the text does.
func (s *session) keepOutput(c *call, text, start string, line int) {
	c.Output, c.OutputCut, c.FailuresKept = "", false, false
	saved := savedOutput.FindStringSubmatch(text)
	switch {
	case c.turn.outputSize > maxOutputSize:
		c.OutputCut = text != ""
		s.out.Skip(pastLimit("tool outputs", maxOutputSize), line)
	case saved == nil:
		c.OutputCut = (strings.Contains(text, "runcated") || strings.Contains(text, "TRUNCATED")) && cutMark.MatchString(text)
		c.SetOutput(text)
	case s.readSideFile(&c.Call, saved[1]):
		c.turn.progress++
	default:
		if start == "" {
			start = text
		}
		c.OutputCut, c.FailuresKept = true, false
		c.SetOutput(strings.TrimSuffix(start, "\n") + unseenEnd)
	}
	c.turn.outputSize += len(c.Output)
}

const (
	// maxSideFile is how much of the end of a side file is read, and sidePiece how much of that at a time.
	maxSideFile = 64 << 20
	sidePiece   = 512 << 10
)

// readSideFile takes a call's output from the session's own folder, and reports whether it could. The folder that the
// transcript names is not looked at: it may be anywhere, and anything that a command printed can name one.
func (s *session) readSideFile(c *run.Call, name string) bool {
	for _, folder := range s.folders() {
		path := filepath.Join(folder, "tool-results", name)
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
			return readOutput(c, path, max(0, info.Size()-maxSideFile)) == nil
		}
	}
	return false
}

func readOutput(c *run.Call, path string, from int64) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	c.OutputCut = from > 0
	text := bufio.NewReaderSize(io.NewSectionReader(file, from, maxSideFile), 64<<10)
	for {
		// A piece ends with a line, since what is kept of it is redacted, and half a secret would not be recognised.
		piece := bytes.NewBufferString(c.Output)
		_, err := io.CopyN(piece, text, sidePiece)
		rest, _ := text.ReadSlice('\n')
		piece.Write(rest)
		c.SetOutput(piece.String())
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}
