package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/skilltriage/skilltriage/internal/cli/client"
	"github.com/skilltriage/skilltriage/internal/demo"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse/engine"
)

// server is `skilltriage serve` with its default settings.
type server struct {
	*process
	api *client.Client
	dir string
}

func startServer(ctx context.Context, binary, dir, registry string) (*server, error) {
	p, err := startProcess(ctx, "/healthz", func(port string) *exec.Cmd {
		cmd := exec.Command(binary, "serve", "--listen", "127.0.0.1:"+port, "--grpc-listen=", "--data", dir, "--skillhub", registry, "--log-level", "warn")
		// A SKILLTRIAGE_CLICKHOUSE in the environment would send the generated runs to a real database.
		cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "SKILLTRIAGE_") })
		cmd.Stderr = os.Stderr
		return cmd
	})
	if err != nil {
		return nil, err
	}
	api, err := client.New(p.url, "")
	if err != nil {
		p.stop()
		return nil, err
	}
	return &server{p, api, dir}, nil
}

// settledBytes waits for the engine's merges to end, and returns the size of all tables.
func (s *server) settledBytes(ctx context.Context) (bytes int64, err error) {
	dsn, err := os.ReadFile(filepath.Join(s.dir, engine.DSNFile))
	if err != nil {
		return 0, err
	}
	db, err := clickhouse.Open(ctx, strings.TrimSpace(string(dsn)), "")
	if err != nil {
		return 0, err
	}
	defer db.Close()
	if err := awaitMerges(ctx, db); err != nil {
		return 0, err
	}
	err = db.Get(ctx, `SELECT toInt64(sum(bytes_on_disk)) FROM system.parts WHERE active AND database = currentDatabase()`, nil, &bytes)
	return bytes, err
}

// expectRuns fails unless the server holds that many runs.
func (s *server) expectRuns(ctx context.Context, want int) error {
	var status struct{ Runs int }
	if err := s.api.Call(ctx, http.MethodGet, client.Path("status"), nil, &status); err != nil {
		return err
	}
	if status.Runs != want {
		return fmt.Errorf("the server holds %d runs, not %d", status.Runs, want)
	}
	return nil
}

func (b *bench) ingest(ctx context.Context) (err error) {
	if err := b.year.SendSkills(ctx, b.server.api); err != nil {
		return err
	}
	b.ingestTime, err = timed(func() error { return b.sendRuns(ctx) })
	if err != nil {
		return err
	}
	if err := b.year.Settle(ctx, b.server.api); err != nil {
		return err
	}
	if err := b.server.expectRuns(ctx, b.Runs); err != nil {
		return err
	}
	b.storedBytes, err = b.server.settledBytes(ctx)
	if err != nil || !b.wants("ingest") {
		return err
	}
	ours, plain := perSecond(b.Runs, b.ingestTime), perSecond(b.Runs, b.base.insert)
	b.table.add("Ingest, judged and durable", rate(ours), "`JSONEachRow` insert: "+rate(plain), ours/plain, atLeast(0.4))
	return nil
}

func (b *bench) sendRuns(ctx context.Context) error {
	senders, ctx := errgroup.WithContext(ctx)
	senders.SetLimit(b.Clients)
	err := b.data.chunks(b.RequestMB<<20, func(lines []byte) bool {
		senders.Go(func() error { return demo.PostRuns(ctx, b.server.api, lines) })
		return ctx.Err() == nil
	})
	return errors.Join(err, senders.Wait())
}

func (b *bench) disk(context.Context) error {
	b.table.add("Disk, all tables", size(b.storedBytes), "`zstd -3`: "+size(b.base.zstdBytes),
		float64(b.storedBytes)/float64(b.base.zstdBytes), atMost(1.5))
	return nil
}

func (b *bench) memory(ctx context.Context) error {
	const work = "Idle memory, engine included"
	resident, err := b.server.idleMemory(ctx, b.Idle)
	if err != nil {
		return err
	}
	if b.MLflow == "" {
		b.table.addAlone(work, size(resident), noMLflow)
	}
	for _, m := range b.base.mlflow {
		b.table.add(work, size(resident), m.name+": "+size(m.memory), float64(resident)/float64(m.memory), atMost(0.5))
	}
	return nil
}
