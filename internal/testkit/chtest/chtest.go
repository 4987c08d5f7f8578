// Package chtest gives each test a database of its own on a real embedded ClickHouse.
package chtest

import (
	"context"
	"crypto/rand"
	"flag"
	"log/slog"
	"os"
	"sync"
	"testing"

	ch "github.com/ClickHouse/clickhouse-go/v2"

	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse/engine"
)

// The test binary is also the engine's. Parsing the flags is the first thing that its main does.
func init() {
	flag.Func(engine.ChildFlag, "run as the ClickHouse engine", func(string) error {
		engine.RunIfChild()
		return nil
	})
}

// One engine serves all the tests of a process. It stops, and removes its folder, when the process ends.
var shared = sync.OnceValues(func() (*engine.Engine, error) {
	library, err := engine.Library(context.Background(), os.Stderr)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "skilltriage-test-")
	if err != nil {
		return nil, err
	}
	return engine.Start(context.Background(), engine.Config{Dir: dir, Library: library, Throwaway: true, Log: slog.Default()})
})

// DSN returns the address of a database that does not exist yet, and is dropped when the test ends.
func DSN(t testing.TB) string {
	t.Helper()
	e, err := shared()
	if err != nil {
		t.Fatal(err)
	}
	dsn := e.DSN("test_" + rand.Text())
	t.Cleanup(func() { drop(t, dsn) })
	return dsn
}

// New returns an empty, migrated database.
func New(t testing.TB) *clickhouse.DB {
	t.Helper()
	db, err := clickhouse.Open(t.Context(), DSN(t), "")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return db
}

func drop(t testing.TB, dsn string) {
	options, err := ch.ParseDSN(dsn)
	if err != nil {
		t.Fatal(err)
	}
	name := options.Auth.Database
	options.Auth.Database = ""
	conn, err := ch.Open(options)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if err := conn.Exec(context.Background(), "DROP DATABASE IF EXISTS "+name); err != nil {
		t.Error(err)
	}
}
