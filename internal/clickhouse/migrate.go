package clickhouse

import (
	"context"
	"fmt"

	ch "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/pressly/goose/v3"

	"github.com/skilltriage/skilltriage/schema"
)

// migrate brings one server's database up to date. It refuses one that a later release has migrated.
func (db *DB) migrate(ctx context.Context, options ch.Options) error {
	// database/sql has its own pool, and the driver refuses sizes meant for the native one.
	options.MaxOpenConns, options.MaxIdleConns, options.ConnMaxLifetime = 0, 0, 0
	conn := ch.OpenDB(&options)
	defer conn.Close()
	provider, err := goose.NewProvider(goose.DialectClickHouse, conn, schema.Migrations, goose.WithTableName(migrationsTable))
	if err != nil {
		return err
	}
	current, target, err := provider.GetVersions(ctx)
	if err != nil {
		return fmt.Errorf("read the schema version: %w", classify(err))
	}
	if current > target {
		return fmt.Errorf("the database has schema %d and this release knows only %d: run a later skilltriage", current, target)
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrate: %w", classify(err))
	}
	return db.pinTableSettings(ctx)
}

const migrationsTable = "migrations"
