// Package importer finds runs in files of any supported format, and sends them to a server or prints them.
package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"

	"github.com/cespare/xxhash/v2"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/cli/client"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source"
	"github.com/skilltriage/skilltriage/internal/source/otlp"
)

// StandardInput is the path that stands for Importer.Stdin.
const StandardInput = "-"

// Importer is how to import. It remembers the runs that it has delivered, and does not deliver them again.
type Importer struct {
	// Client receives the runs. Without one they are written to Print as JSON Lines.
	Client *client.Client
	Print  io.Writer
	Stdin  io.Reader
	// Logs are read along with the paths that are named. They need not exist, and Watch notices when they come to.
	Logs []string
	// Terminal, if set, shows a progress bar.
	Terminal io.Writer
	// Request stands in for the prompt that Claude Code's streams leave out.
	Request string
	// Source, if set, replaces that of every run.
	Source run.Source
	// Project, if set, replaces that of every run.
	Project string
	// Seen, if set, is shown each run that is delivered.
	Seen func(*run.Record)
	// Replace has the runs replace the stored ones whatever revisions those have.
	Replace bool

	// traces is the format that remembers spans from file to file.
	traces source.Format
	// best holds the best copy of each run so far, by the hash of its id.
	best map[uint64]copyOfRun
	// rejected holds the hashes of the rejections that a sink was told of, since Watch reads a file many times.
	rejected map[uint64]bool
	watching bool
	// delivered counts the records that have gone to a sink.
	delivered int
}

type copyOfRun struct {
	revision int64
	sum      uint64
	// number is the record's place among those delivered.
	number int
	calls  int
}

// pass is one reading of some files.
type pass struct {
	*Importer
	ctx     context.Context
	sink    sink
	summary *Summary
	// first is the number of the first record that this pass delivers.
	first int
	// read holds the absolute paths of the files that have been read.
	read     map[string]bool
	installs installs
	progress *progress
	buffer   []byte
	// failure is the sink's error, which ends the pass. A file's error does not.
	failure error
}

// Import reads the files and folders at paths. The summary says what became of each file and record;
// the error is set when the import could not go on, as when the server is away.
func (im *Importer) Import(ctx context.Context, paths []string) (*Summary, error) {
	summary := &Summary{}
	return summary, im.importFiles(ctx, im.findFiles(ctx, paths, summary), summary)
}

func (im *Importer) importFiles(ctx context.Context, files []file, summary *Summary) error {
	if im.best == nil {
		im.best, im.rejected = map[uint64]copyOfRun{}, map[uint64]bool{}
	}
	if im.traces.Read == nil {
		im.traces = otlp.Format()
	}
	p := &pass{Importer: im, ctx: ctx, summary: summary, first: im.delivered, read: map[string]bool{}}
	summary.printed = im.Client == nil
	if summary.printed {
		spool, err := newSpool(im.Print, im.delivered)
		if err != nil {
			return err
		}
		defer spool.discard()
		p.sink = spool
	} else {
		p.sink = &upload{client: im.Client, summary: summary, batch: client.Batch{Replace: im.Replace}}
	}
	p.progress = newProgress(im.Terminal, files)
	defer p.progress.clear()
	for _, f := range files {
		err := p.readFile(f)
		if stop := cmp.Or(ctx.Err(), p.failure); stop != nil {
			return stop
		}
		if err != nil {
			summary.fileFailed(f, err)
		}
		p.progress.finish(f)
	}
	return p.sink.flush(ctx)
}

func (p *pass) readFile(f file) error {
	raw, err := p.open(f)
	if err != nil {
		return err
	}
	defer raw.Close()
	text, err := source.Decode(p.progress.watch(raw))
	if err != nil {
		return err
	}
	defer text.Close()
	// Damage that cuts the head short comes up again when the file is read.
	head, damage := text.Head()
	format, err := p.formatOf(f, head)
	if err != nil {
		return cmp.Or(damage, err)
	}
	in := source.Input{Reader: text, Request: p.Request, Since: f.since}
	if damage != nil {
		in.Reader = io.MultiReader(io.LimitReader(text, int64(len(head))), failingReader{damage})
	}
	if f.path != StandardInput {
		in.Path = f.path
		absolute, _ := filepath.Abs(f.path)
		if p.read[absolute] {
			return nil
		}
		p.read[absolute] = true
		if format.Parent != nil {
			if parent := format.Parent(absolute, head); parent != "" {
				p.summary.format(format.Name).files++
				return p.readFile(file{path: relativeLike(f.path, parent)})
			}
		}
	}
	return p.readAs(format, f, in)
}

type failingReader struct{ err error }

func (r failingReader) Read([]byte) (int, error) { return 0, r.err }

// relativeLike returns the absolute path in the terms in which the user gave the other.
func relativeLike(given, absolute string) string {
	from, _ := filepath.Abs(given)
	if relative, err := filepath.Rel(from, absolute); err == nil {
		return filepath.Join(given, relative)
	}
	return absolute
}

func (p *pass) open(f file) (io.ReadCloser, error) {
	if f.path == StandardInput {
		return interruptible(p.ctx, p.Stdin), nil
	}
	return os.Open(f.path)
}

// interruptible returns a reader of r that gives up when ctx ends, even while r is silent.
func interruptible(ctx context.Context, r io.Reader) io.ReadCloser {
	out, in := io.Pipe()
	stop := context.AfterFunc(ctx, func() { in.CloseWithError(ctx.Err()) })
	go func() {
		defer stop()
		_, err := io.Copy(in, r)
		in.CloseWithError(err)
	}()
	return out
}

func (p *pass) readAs(format source.Format, f file, in source.Input) error {
	var runs int
	out := &source.Output{Emit: func(r *run.Record, line int) error {
		runs++
		p.deliver(r, format.Name, f.at(line))
		return p.failure
	}}
	err := format.Read(p.ctx, in, out)
	p.summary.addSkips(f, out.Skipped)
	if err == nil || runs > 0 {
		p.summary.format(format.Name).files++
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("the compressed data is cut off (%w)", err)
	}
	return err
}

// reject notes why a record is not delivered, for the summary and for the server's sources page.
func (p *pass) reject(runtime, origin string, why error) {
	p.summary.rejected.add(origin, why.Error())
	if key := xxhash.Sum64String(origin + ": " + why.Error()); !p.rejected[key] {
		p.rejected[key] = true
		p.failure = p.sink.reject(p.ctx, api.SentRejection{Runtime: runtime, Reason: why.Error()})
	}
}

// deliver hands a record to the sink, unless a better or equal copy of its run has gone before.
func (p *pass) deliver(r *run.Record, format, origin string) {
	r.Source = cmp.Or(p.Source, r.Source)
	if p.Project != "" {
		attributes := map[string]string{}
		maps.Copy(attributes, r.Attributes)
		attributes["project"], r.Attributes = p.Project, attributes
	}
	p.installs.join(r, p.summary.warnings.add)
	warnings, err := r.Normalize()
	if err == nil {
		p.buffer = append(r.AppendJSON(p.buffer[:0]), '\n')
		if len(p.buffer) > run.MaxRecordBytes {
			err = fmt.Errorf("the run is larger than %d MB", run.MaxRecordBytes>>20)
		}
	}
	if err != nil {
		p.reject(r.Attributes["runtime"], origin, err)
		return
	}
	p.summary.endsOpen = r.Ended == run.Open
	key := xxhash.Sum64String(r.ID)
	this := copyOfRun{revision: r.Revision, sum: xxhash.Sum64(p.buffer), number: p.delivered, calls: len(r.Calls)}
	earlier, known := p.best[key]
	counted := known && earlier.number >= p.first
	if counted {
		p.summary.copies++
	}
	if known && (this.revision < earlier.revision || this.sum == earlier.sum) {
		return
	}
	if counted {
		p.sink.retract(earlier.number, r.ID)
		p.summary.calls -= earlier.calls
	} else {
		p.summary.format(format).runs++
	}
	p.summary.calls += this.calls
	for _, warning := range warnings {
		p.summary.warnings.add(origin, warning)
	}
	p.best[key] = this
	p.delivered++
	if p.Seen != nil {
		p.Seen(r)
	}
	p.failure = p.sink.put(p.ctx, p.buffer, origin)
}
