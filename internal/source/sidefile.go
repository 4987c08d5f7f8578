package source

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

// UnseenEnd ends an output of which only the start is known, so that its last lines are not taken for the command's.
const UnseenEnd = "\n…\n"

const (
	// maxSideFile is how much of the end of a side file is read, and sidePiece how much of that at a time.
	maxSideFile = 64 << 20
	sidePiece   = 512 << 10
)

// ReadSideFile gives a call its output from the file in which the runtime kept all of it, and reports whether it could.
// The caller chooses the folder, never the transcript: anything that a command printed can name a file.
func ReadSideFile(c *run.Call, path string) bool {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	from := max(0, info.Size()-maxSideFile)
	read := run.Call{OutputCut: from > 0}
	text := bufio.NewReaderSize(io.NewSectionReader(file, from, maxSideFile), 64<<10)
	for err == nil {
		// A piece ends with a line, since what is kept of it is redacted, and half a secret would not be recognised.
		piece := bytes.NewBufferString(read.Output)
		_, err = io.CopyN(piece, text, sidePiece)
		rest, _ := text.ReadSlice('\n')
		piece.Write(rest)
		read.SetOutput(piece.String())
	}
	if !errors.Is(err, io.EOF) {
		return false
	}
	c.Output, c.OutputCut, c.FailuresKept = read.Output, read.OutputCut, read.FailuresKept
	return true
}
