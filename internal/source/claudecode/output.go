package claudecode

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source"
)

var (
	// savedOutput matches the notice that stands for a long output, and the name of the file that has all of it.
	savedOutput = regexp.MustCompile(`\A(?:(?:Error: )?Exit code -?\d+\n)?(?:<persisted-output>\n|Error: result \([\d,]+ characters[^\n]*?\) exceeds)` +
		`(?:[^\n]*?saved to[^\n]*[/\\]([\w-]+\.\w+))?`)
	cutMark = regexp.MustCompile(`(?m)^(?:\.\.\. \[(?:\d+ (?:characters|lines) truncated|output truncated)|\[Truncated\. Full output: |\[OUTPUT TRUNCATED)`)
)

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
		c.SetOutput(strings.TrimSuffix(start, "\n") + source.UnseenEnd)
	}
	c.turn.outputSize += len(c.Output)
}

// readSideFile takes a call's output from the session's own folder, and reports whether it could.
func (s *session) readSideFile(c *run.Call, name string) bool {
	return slices.ContainsFunc(s.folders(), func(folder string) bool {
		return source.ReadSideFile(c, filepath.Join(folder, "tool-results", name))
	})
}
