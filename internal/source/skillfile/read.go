package skillfile

import (
	"math"
	"regexp"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

// EndOfFile is the last line of a read that has no limit.
const EndOfFile = math.MaxInt32

// Read is a request for lines of a skill's file.
type Read struct {
	// File is the resolved path, and given is the path as the command has it.
	File, given string
	// From and To are the lines asked for. They are zero if the command picks lines in some other way.
	From, To int
	// numbered says that each line comes out after its number and a tab.
	numbered bool
}

var (
	lineNumber  = regexp.MustCompile(`(?m)^(?: *\d+\t| {7}$)`)
	frontmatter = regexp.MustCompile(`(?s)\A\x{feff}?---\r?\n.*?\n---\r?\n`)
	nameField   = regexp.MustCompile(`\A\x{feff}?---\r?\n(?:[^\n]*\n)*?name: *["']?([^"'\r\n]+)`)
)

// peekLines is how far past the frontmatter a peek goes: as far as `head -20` does, if that has only a name and a description.
const peekLines = 16

// IsPeek reports whether the read asks for little more than the frontmatter. Its output, if known, shows how long that is.
func (r Read) IsPeek(output string) bool {
	lines := max(4, strings.Count(frontmatter.FindString(output), "\n"))
	return r.To > 0 && r.To <= lines+peekLines
}

// Text returns a command's output without the line numbers that the read asked for.
func (r Read) Text(output string) string {
	if r.numbered {
		return lineNumber.ReplaceAllString(output, "")
	}
	return output
}

// Succeeded tells from the output whether the file was printed, since the exit code may be unknown or another command's.
func (r Read) Succeeded(call *run.Call, output string) bool {
	given := r.given[strings.LastIndex(r.given, unknownPart)+1:]
	for _, complaint := range [...]string{
		": No such file", "' for reading: ", ": Permission denied", ": Is a directory", ": Operation not permitted", "' because it does not exist",
	} {
		if strings.Contains(output, given+complaint) {
			return false
		}
	}
	switch {
	case call.Status == run.Denied || strings.TrimSpace(output) == "" && r.From == 1:
		return false
	case call.Exit != nil && *call.Exit == 0:
		return true
	case r.From == 1:
		return strings.Contains(output, "name:")
	}
	return call.Exit == nil && call.Status == ""
}

// DeclaredName returns the name in the frontmatter with which a text begins, even if the text is cut short.
func DeclaredName(text string) string {
	if match := nameField.FindStringSubmatch(text); match != nil {
		return strings.TrimSpace(match[1])
	}
	return ""
}
