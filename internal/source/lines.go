package source

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-faster/jx"
)

// MaxLine is the length of the longest line that is read. A longer one is skipped without being held in memory.
const MaxLine = 64 << 20

// ErrMalformed is what the callback of EachLine returns for a line that it cannot parse.
var ErrMalformed = errors.New("malformed line")

// EachLine calls visit with every line of r that is not blank, trimmed, and its number from 1. The bytes are
// valid only during the call. When visit returns ErrMalformed the line is tallied in out, as half-written if the
// input ends in it, and reading goes on. Any other error stops it. A malformed line that is several JSON objects
// end to end, as some archiving tools write, is visited again as each of them.
func EachLine(ctx context.Context, r io.Reader, out *Output, visit func(line []byte, number int) error) error {
	lines := lineReader{in: bufio.NewReaderSize(r, 64<<10)}
	for number := 1; ctx.Err() == nil; number++ {
		line, tooLong, err := lines.next()
		last := errors.Is(err, io.EOF)
		if err != nil && !last {
			return fmt.Errorf("line %d: %w", number, err)
		}
		// Files joined with cat keep each one's byte order mark.
		line, err = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))), nil
		if tooLong {
			out.Skip(fmt.Sprintf("lines longer than %d MB", MaxLine>>20), number)
		} else if len(line) > 0 {
			err = visit(line, number)
		}
		if errors.Is(err, ErrMalformed) {
			err = visitJoined(line, number, visit)
		}
		switch {
		case errors.Is(err, ErrMalformed) && last:
			out.Skip("half-written last lines", number)
		case errors.Is(err, ErrMalformed):
			out.Skip("lines that cannot be parsed", number)
		case err != nil:
			return err
		}
		if last {
			return nil
		}
	}
	return ctx.Err()
}

// visitJoined visits the objects that were joined into a line. It returns ErrMalformed if anything is left over.
func visitJoined(line []byte, number int, visit func(line []byte, number int) error) error {
	for rest := line; len(rest) > 0; {
		object, err := jx.DecodeBytes(rest).Raw()
		if err != nil || rest[0] != '{' || len(object) == len(line) {
			return ErrMalformed
		}
		if err := visit(object, number); err != nil {
			return err
		}
		rest = bytes.TrimPrefix(bytes.TrimSpace(rest[len(object):]), []byte("\ufeff"))
	}
	return nil
}

type lineReader struct {
	in *bufio.Reader
	// long is reused for lines that do not fit in the buffer of in.
	long []byte
}

// next returns a line with its line end, or with io.EOF if it has none.
func (l *lineReader) next() (line []byte, tooLong bool, err error) {
	line, err = l.in.ReadSlice('\n')
	if !errors.Is(err, bufio.ErrBufferFull) {
		return line, false, err
	}
	l.long = append(l.long[:0], line...)
	for errors.Is(err, bufio.ErrBufferFull) {
		line, err = l.in.ReadSlice('\n')
		tooLong = tooLong || len(l.long)+len(line) > MaxLine
		if !tooLong {
			l.long = append(l.long, line...)
		}
	}
	return l.long, tooLong, err
}

// FirstLines returns enough of a file's head to tell its format by, even if the first line is damaged.
func FirstLines(head []byte) []byte {
	lines := bytes.SplitAfterN(bytes.TrimSpace(head), []byte("\n"), 4)
	return bytes.Join(lines[:min(len(lines), 3)], nil)
}

// LastLines returns the last n lines of a text, where a runtime puts its remarks, with the line end before them.
func LastLines(text string, n int) string {
	start := len(text)
	for ; n > 0 && start > 0; n-- {
		start = max(0, strings.LastIndexByte(text[:start], '\n'))
	}
	return text[start:]
}
