package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/cli/client"
	"github.com/skilltriage/skilltriage/internal/demo"
	"github.com/skilltriage/skilltriage/internal/server/app"
)

func (b *bench) ingest(ctx context.Context) (err error) {
	if err := errors.Join(b.year.SendSkills(ctx, b.server.api), b.server.api.AwaitVerdicts(ctx)); err != nil {
		return err
	}
	b.ingestTime, err = timed(func() error { return b.sendRuns(ctx, func([]byte) bool { return true }) })
	if err != nil {
		return err
	}
	if err := b.year.Settle(ctx, b.server.api); err != nil {
		return err
	}
	if err := b.server.expectRuns(ctx, b.Runs+b.agedRuns); err != nil {
		return err
	}
	b.storedBytes, err = b.server.settledBytes(ctx)
	if err != nil || !b.wants("ingest") {
		return err
	}
	ours, plain := perSecond(b.Runs, b.ingestTime), perSecond(b.Runs, b.base.insert)
	b.table.add("Ingest, judged and durable", rate(ours), "`JSONEachRow` insert: "+rate(plain), ours/plain, atLeast(0.3))
	return nil
}

// sendRuns posts the runs from several clients. It shows each request's lines to admit first, and stops if that says no.
func (b *bench) sendRuns(ctx context.Context, admit func(lines []byte) bool) error {
	senders, ctx := errgroup.WithContext(ctx)
	// Each client has a buffer, so a request is read only once a client is free.
	buffers := make(chan []byte, b.Clients)
	for range b.Clients {
		buffers <- nil
	}
	for lines, err := range b.data.chunks(ctx, b.RequestMB<<20, func() []byte { return <-buffers }) {
		if err != nil || !admit(lines) {
			return errors.Join(senders.Wait(), err)
		}
		senders.Go(func() error {
			defer func() { buffers <- lines }()
			return demo.PostRuns(ctx, b.server.api, lines)
		})
	}
	return senders.Wait()
}

// ingestDuring sends the runs again under new ids for as long as work takes, and compares the rate with the usual one.
func (b *bench) ingestDuring(ctx context.Context, name string, work func() error) error {
	var done atomic.Bool
	var workTime time.Duration
	var working errgroup.Group
	working.Go(func() (err error) {
		defer done.Store(true)
		workTime, err = timed(work)
		return err
	})
	sent := 0
	took, err := timed(func() (err error) {
		for err == nil && !done.Load() {
			b.copies++
			err = b.sendRuns(ctx, func(lines []byte) bool {
				if done.Load() {
					return false
				}
				renameRuns(lines, 'A'+b.copies)
				sent += bytes.Count(lines, []byte("\n"))
				return true
			})
		}
		return err
	})
	if err := errors.Join(err, working.Wait()); err != nil {
		return err
	}
	ours, usual := perSecond(sent, took), perSecond(b.Runs, b.ingestTime)
	b.table.add(name, rate(ours)+", for "+duration(workTime), "Ingest alone: "+rate(usual), ours/usual, atLeast(0.5))
	return nil
}

// erase erases a session from the middle of the year, and waits until it has left the disk.
func (b *bench) erase(ctx context.Context) error {
	var session string
	for day := demo.YearDays / 2; session == ""; day++ {
		for _, r := range b.year.Day(day) {
			session = cmp.Or(session, r.SessionID)
		}
	}
	return b.ingestDuring(ctx, "Ingest while a session is erased", func() error {
		if err := b.server.api.Call(ctx, http.MethodDelete, api.SessionRoute.Path(session), nil, nil); err != nil {
			return err
		}
		return poll(ctx, func() (bool, error) {
			var status struct{ Erasing int }
			err := b.server.api.Call(ctx, http.MethodGet, api.StatusRoute.Path(), nil, &status)
			return status.Erasing == 0, err
		})
	})
}

// agedRunsAge is under the default retention of text, so that nothing expires before the sweep is measured.
const agedRunsAge = 20 * 24 * time.Hour

// storeAgedRuns stores a further day of runs as if they had arrived agedRunsAge ago. Retention counts from arrival, so
// this takes a server in this process, whose clock can be set back.
func (b *bench) storeAgedRuns(ctx context.Context) error {
	config, err := app.Defaults()
	if err != nil {
		return err
	}
	config.Listen, config.GRPCListen, config.Data = "127.0.0.1:0", "", b.dataDir()
	config.Now = func() time.Time { return time.Now().Add(-agedRunsAge) }
	earlier, err := app.Start(ctx, config, slog.Default(), io.Discard)
	if err != nil {
		return err
	}
	defer earlier.Close()
	api, err := client.New(earlier.URL, "")
	if err != nil {
		return err
	}
	runs := b.year.Day(0)
	b.agedRuns = len(runs)
	for batch := range slices.Chunk(runs, 1000) {
		lines := appendLines(nil, batch)
		renameRuns(lines, 'A')
		if err := demo.PostRuns(ctx, api, lines); err != nil {
			return err
		}
	}
	return nil
}

// sweep restarts the server with a retention that the aged runs have outlived. Its first sweep then does a day's work.
func (b *bench) sweep(ctx context.Context) error {
	b.server.stop()
	if err := b.startServer(ctx, "--retention", (agedRunsAge / 2).String()); err != nil {
		return err
	}
	err := b.ingestDuring(ctx, "Ingest while a day of runs expires", func() error {
		return poll(ctx, func() (bool, error) {
			metrics, err := b.server.request(ctx, http.MethodGet, "/metrics", nil, nil)
			return !strings.Contains(metrics, "\nskilltriage_sweeps_total 0\n"), err
		})
	})
	if err != nil {
		return err
	}
	aged := "A" + b.year.Day(0)[0].ID[1:]
	if _, err := b.server.request(ctx, http.MethodGet, api.RunRoute.Path(aged), nil, nil); err == nil {
		return fmt.Errorf("the run %s did not expire", aged)
	}
	return nil
}

// poll asks twice a second until the answer is yes, which is seldom enough not to slow the server.
func poll(ctx context.Context, done func() (bool, error)) error {
	for {
		yes, err := done()
		if yes || err != nil {
			return err
		}
		if err := sleep(ctx, time.Second/2); err != nil {
			return err
		}
	}
}
