// Package source holds what the runtime formats share. Each format is a package below it: bytes in, run records out.
package source

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

// HeadSize is how much of a file's start a format sees when it is asked whether the file is its own.
const HeadSize = 256 << 10

// Format is one kind of file that run records can be made from.
type Format struct {
	// Name is what the summary of an import calls the format, such as "Claude Code transcript".
	Name string
	// Detect reports whether a file that starts with head is in this format. Head is decompressed UTF-8 of
	// at most HeadSize bytes, so it may end in the middle of a line, even of the first.
	Detect func(head []byte) bool
	// Read streams the file's runs to out. A bad line is skipped and tallied; an error means that the file
	// cannot be used, and its text tells the user why. Errors from out.Emit must be returned.
	Read func(ctx context.Context, in Input, out *Output) error
	// Parent is optional. It returns the path of the file whose runs take in this one's calls, as a session's do
	// a subagent's, or "" if the file stands alone. The importer then reads that file in place of this one.
	Parent func(path string, head []byte) string
}

// UnknownFormat says why a file is in no format that holds runs.
type UnknownFormat string

func (e UnknownFormat) Error() string { return string(e) }

// ErrOrphan is what a format's Read returns for a file that makes no runs without its parent.
var ErrOrphan = errors.New("this is a subagent's transcript, whose calls belong to a run of its session; " +
	"import the folder that holds the session's own file")

// Input is a file's content, decompressed and in UTF-8.
type Input struct {
	io.Reader
	// Path lets a format find related files, to read with Open. It is empty for standard input.
	Path string
	// Request is what the user says was asked, for a format that leaves that out.
	Request string
	// Since is zero, or says that the runs which have not changed since then may be left out.
	Since time.Time
}

// Output takes what a format makes of one file.
type Output struct {
	// Emit receives each run, with the line on which it starts. It normalizes the record and does not keep it.
	Emit func(record *run.Record, line int) error
	// Skipped lists what was left out, in the order in which the reasons first came up.
	Skipped []Skip
}

// Skip counts what was left out for one reason.
type Skip struct {
	// Reason is a noun phrase that reads well before a count: "lines that are not JSON".
	Reason string
	Count  int
	// Line is where it first happened.
	Line int
}

// maxReasons bounds the tally when reasons quote the input, as the name of an unknown line type does.
const maxReasons = 50

// Skip tallies one thing that was left out.
func (o *Output) Skip(reason string, line int) {
	if len(o.Skipped) >= maxReasons && o.find(reason) == nil {
		reason = "other lines"
	}
	if skip := o.find(reason); skip != nil {
		skip.Count++
		return
	}
	o.Skipped = append(o.Skipped, Skip{Reason: reason, Count: 1, Line: line})
}

func (o *Output) find(reason string) *Skip {
	for i := range o.Skipped {
		if o.Skipped[i].Reason == reason {
			return &o.Skipped[i]
		}
	}
	return nil
}
