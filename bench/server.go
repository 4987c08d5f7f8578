package main

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/cli/client"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse/engine"
)

// server is `skilltriage serve` with its default settings.
type server struct {
	*process
	api *client.Client
	dir string
}

func (b *bench) dataDir() string { return filepath.Join(b.scratch, "data") }

func (b *bench) startServer(ctx context.Context, flags ...string) error {
	p, err := startProcess(ctx, "/healthz", func(port string) *exec.Cmd {
		cmd := exec.Command(b.Binary, append([]string{
			"serve", "--listen", "127.0.0.1:" + port, "--grpc-listen=", "--data", b.dataDir(), "--skillhub", b.year.RegistryURL(), "--log-level", "warn",
		}, flags...)...)
		// A SKILLTRIAGE_CLICKHOUSE in the environment would send the generated runs to a real database.
		cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "SKILLTRIAGE_") })
		cmd.Stderr = os.Stderr
		return cmd
	})
	if err != nil {
		return err
	}
	api, err := client.New(p.url, "")
	if err != nil {
		p.stop()
		return err
	}
	b.server = &server{p, api, b.dataDir()}
	return nil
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

func (s *server) countRuns(ctx context.Context) (int, error) {
	var status struct{ Runs int }
	err := s.api.Call(ctx, http.MethodGet, api.StatusRoute.Path(), nil, &status)
	return status.Runs, err
}

// expectRuns fails unless the server holds that many runs.
func (s *server) expectRuns(ctx context.Context, want int) error {
	runs, err := s.countRuns(ctx)
	if err == nil && runs != want {
		err = fmt.Errorf("the server holds %d runs, not %d", runs, want)
	}
	return err
}

func (b *bench) disk(context.Context) error {
	b.table.add("Disk, all tables", size(b.storedBytes), "`zstd -3`: "+size(b.data.compressedBytes),
		float64(b.storedBytes)/float64(b.data.compressedBytes), atMost(1))
	return nil
}

func (b *bench) memory(ctx context.Context) error {
	const work = "Idle memory, engine included"
	resident, err := b.server.idleMemory(ctx, b.Idle)
	switch {
	case err != nil:
		return err
	case b.MLflow == "":
		b.table.addAlone(work, size(resident), noMLflow)
	default:
		b.table.add(work, size(resident), "MLflow: "+size(b.base.mlflowMemory), float64(resident)/float64(b.base.mlflowMemory), atMost(0.6))
	}
	return nil
}
