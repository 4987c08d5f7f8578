package shell

import (
	"hash/maphash"
	"strings"
	"sync/atomic"
)

// maxRepeatedBytes leaves out the long lines, which seldom come twice.
const maxRepeatedBytes = 160

// parsedLines holds lines that were parsed lately, each in the slot that its hash picks.
var (
	parsedLines [1 << 12]atomic.Pointer[parsedLine]
	lineSeed    = maphash.MakeSeed()
)

type parsedLine struct {
	line     string
	commands []Command
}

// Repeated is Parse for a Bash line that may come again and again, as `git status` does. No caller may change the result.
func Repeated(line string) []Command {
	if len(line) > maxRepeatedBytes {
		return Parse(line, Bash)
	}
	slot := &parsedLines[maphash.String(lineSeed, line)%uint64(len(parsedLines))]
	if known := slot.Load(); known != nil && known.line == line {
		return known.commands
	}
	// The words are cut from the line, and would otherwise keep its whole record in memory.
	line = strings.Clone(line)
	commands := Parse(line, Bash)
	slot.Store(&parsedLine{line, commands})
	return commands
}

// ForgetRepeated drops the lines that Repeated has kept. They lie scattered over the heap, and so hold far more of it than they fill.
func ForgetRepeated() {
	for i := range parsedLines {
		parsedLines[i].Store(nil)
	}
}
