package session

import (
	"cmp"
	"context"
	"io"

	"github.com/skilltriage/skilltriage/internal/source"
)

// ReadLines decodes each line of a log as a T, has take tell the Builder of it, and then closes the Builder.
// A log that breaks off, as a cut archive does, still gives its runs up to there.
func ReadLines[T any](ctx context.Context, b *Builder, log io.Reader, take func(line *T)) error {
	return cmp.Or(EachLine(ctx, b, log, take), b.Close())
}

// EachLine is ReadLines for a format that has more to tell once the lines are over.
func EachLine[T any](ctx context.Context, b *Builder, log io.Reader, take func(line *T)) error {
	return source.EachLine(ctx, log, b.out, func(raw []byte, number int) error {
		line, err := source.Parse[T](raw)
		if err != nil {
			return err
		}
		b.Line = number
		take(&line)
		return b.err
	})
}

// Begin reports whether id is that of another session, as in files that were joined end to end. If so, it starts afresh.
func (b *Builder) Begin(id string) (isNew bool) {
	if id == b.ID {
		return false
	}
	err, line := b.Close(), b.Line
	*b = *New(b.runtime, b.path, b.out)
	b.ID, b.Line, b.err = id, line, err
	return true
}
