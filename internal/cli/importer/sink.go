package importer

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/cli/client"
)

// sink is where records go. They are numbered in the order in which they are put.
type sink interface {
	put(ctx context.Context, record []byte, origin string) error
	// reject says why a record will not be put.
	reject(ctx context.Context, why api.SentRejection) error
	// retract says that a better copy of a record is about to be put.
	retract(number int, runID string)
	flush(ctx context.Context) error
}

// upload sends records to the server.
type upload struct {
	client *client.Client
	// copies holds the better copies of runs that were put before. They go apart, so that each run's fate counts once.
	batch, copies client.Batch
	nextIsCopy    bool
	// copied holds the ids of the runs in copies.
	copied     []string
	rejections []api.SentRejection
	summary    *Summary
}

const maxRejectionsHeld = 1000

func (u *upload) put(ctx context.Context, record []byte, origin string) error {
	batch := &u.batch
	if u.nextIsCopy {
		batch, u.nextIsCopy = &u.copies, false
	}
	if !batch.Fits(record) {
		if err := u.flush(ctx); err != nil {
			return err
		}
	}
	batch.Add(record, origin)
	return nil
}

func (u *upload) reject(ctx context.Context, why api.SentRejection) error {
	u.rejections = append(u.rejections, why)
	if len(u.rejections) < maxRejectionsHeld {
		return nil
	}
	return u.flush(ctx)
}

// retract takes nothing back, because the server replaces a run itself.
func (u *upload) retract(_ int, runID string) { u.nextIsCopy, u.copied = true, append(u.copied, runID) }

func (u *upload) flush(ctx context.Context) error {
	receipt, err := u.send(ctx, &u.batch)
	if err != nil {
		return err
	}
	u.summary.sampledOut += receipt.SampledOut
	u.summary.deleted += receipt.Deleted
	u.summary.refused += len(receipt.Rejected)
	for _, id := range u.copied {
		delete(u.summary.outdated, id)
	}
	u.copied = nil
	if _, err := u.send(ctx, &u.copies); err != nil {
		return err
	}
	rejections := u.rejections
	u.rejections = nil
	return u.client.SendRejections(ctx, rejections)
}

func (u *upload) send(ctx context.Context, batch *client.Batch) (client.Receipt, error) {
	receipt, err := u.client.SendRuns(ctx, batch)
	for _, remark := range receipt.Rejected {
		u.summary.rejected.add(remark.Origin, remark.Text)
	}
	for _, remark := range receipt.Outdated {
		u.summary.noteOutdated(remark.Text, remark.Origin)
	}
	for _, remark := range receipt.Warnings {
		u.summary.warnings.add(remark.Origin, remark.Text)
	}
	return receipt, err
}

// spool prints records. It keeps them in a temporary file until the end, since any may yet meet a better copy.
type spool struct {
	out    io.Writer
	file   *os.File
	writer *bufio.Writer
	// first is the number of the first record, and sizes has the length of each, negated if it was retracted.
	first int
	sizes []int32
}

func newSpool(out io.Writer, first int) (*spool, error) {
	file, err := os.CreateTemp("", "skilltriage-import-")
	if err != nil {
		return nil, fmt.Errorf("make a temporary file for the records: %w", err)
	}
	// Where an open file can lose its name, none is left behind even by a closed pipe or a kill.
	_ = os.Remove(file.Name())
	return &spool{out: out, file: file, writer: bufio.NewWriterSize(file, 64<<10), first: first}, nil
}

func (s *spool) put(_ context.Context, record []byte, _ string) error {
	s.sizes = append(s.sizes, int32(len(record)))
	_, err := s.writer.Write(record)
	return err
}

func (*spool) reject(context.Context, api.SentRejection) error { return nil }

func (s *spool) retract(number int, _ string) { s.sizes[number-s.first] *= -1 }

func (s *spool) flush(ctx context.Context) error {
	if err := s.writer.Flush(); err != nil {
		return err
	}
	if _, err := s.file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	in, out := bufio.NewReaderSize(s.file, 64<<10), bufio.NewWriterSize(s.out, 64<<10)
	for _, size := range s.sizes {
		to := io.Writer(out)
		if size < 0 {
			to, size = io.Discard, -size
		}
		if _, err := io.CopyN(to, in, int64(size)); err != nil {
			return fmt.Errorf("print the records: %w", err)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return out.Flush()
}

func (s *spool) discard() {
	_ = s.file.Close()
	_ = os.Remove(s.file.Name())
}
