package main

import (
	"context"
	_ "embed"
	"fmt"
	"log"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/skilltriage/skilltriage/internal/demo"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse/engine"
)

var (
	//go:embed plain_table.sql
	plainTable string
	//go:embed plain_buckets.sql
	plainBuckets string
)

// baselines are what other tools make of the same runs. One that was not measured is zero.
type baselines struct {
	insert, buckets time.Duration
	mlflowRate      float64
	mlflowMemory    int64
}

func (b *bench) measureBaselines(ctx context.Context) error {
	for _, step := range []struct {
		name    string
		needed  bool
		measure func(context.Context) error
	}{
		{"plain ClickHouse", b.wants("ingest") || b.wants("pages"), b.plainClickHouse},
		{"MLflow", b.MLflow != "" && (b.wants("otlp") || b.wants("memory")), b.mlflow},
	} {
		if !step.needed {
			continue
		}
		log.Println("measuring the baseline of", step.name)
		if err := step.measure(ctx); err != nil {
			return fmt.Errorf("measure the baseline of %s: %w", step.name, err)
		}
	}
	return nil
}

// plainClickHouse has an engine of its own read the file, and then work out buckets from the raw calls.
func (b *bench) plainClickHouse(ctx context.Context) error {
	library, err := engine.Library(ctx, os.Stderr)
	if err != nil {
		return err
	}
	plain, err := engine.Start(ctx, engine.Config{Dir: filepath.Join(b.scratch, "plain"), Library: library, Throwaway: true, Log: slog.Default()})
	if err != nil {
		return err
	}
	defer plain.Close()
	db, err := clickhouse.Open(ctx, plain.DSN(clickhouse.DefaultDatabase), "")
	if err != nil {
		return err
	}
	defer db.Close()
	if err := db.Exec(ctx, plainTable, nil); err != nil {
		return err
	}
	const insert = `INSERT INTO plain SELECT * FROM file({path:String}, JSONEachRow) SETTINGS date_time_input_format = 'best_effort'`
	b.base.insert, err = timed(func() error { return db.Exec(ctx, insert, clickhouse.Params{"path": b.data.path}) })
	if err != nil || !b.wants("pages") {
		return err
	}
	if err := awaitMerges(ctx, db); err != nil {
		return err
	}
	b.base.buckets, err = medianOf(3, func(int) error { return b.plainBuckets(ctx, db) })
	return err
}

func (b *bench) plainBuckets(ctx context.Context, db *clickhouse.DB) error {
	var rows []struct {
		Bucket string `ch:"bucket"`
		Runs   uint64 `ch:"runs"`
	}
	if err := db.Select(ctx, &rows, plainBuckets, clickhouse.Params{"skill": demo.MainSkill, "stale": "git:77d02e1"}); err != nil {
		return err
	}
	sorted := 0
	for _, row := range rows {
		sorted += int(row.Runs)
	}
	if sorted != b.Runs/4 {
		return fmt.Errorf("the query sorted %d of %d runs: %v", sorted, b.Runs/4, rows)
	}
	return nil
}

// awaitMerges waits until the engine has been idle for a second and a half. It forces no merge.
func awaitMerges(ctx context.Context, db *clickhouse.DB) error {
	for quiet := 0; quiet < 3; quiet++ {
		var merges uint64
		if err := db.Get(ctx, `SELECT count() FROM system.merges`, nil, &merges); err != nil {
			return err
		}
		if merges > 0 {
			quiet = -1
		}
		if err := sleep(ctx, time.Second/2); err != nil {
			return err
		}
	}
	return nil
}
