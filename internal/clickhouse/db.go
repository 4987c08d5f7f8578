// Package clickhouse connects to ClickHouse, migrates it, and runs statements whose values are parameters.
package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	ch "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
)

// DefaultDatabase is used when the DSN names none.
const DefaultDatabase = "skilltriage"

// DB is a pool of connections to one migrated database.
type DB struct {
	conn driver.Conn
	name string
	// nodes hold the tables themselves: conn alone, or every server of the cluster.
	nodes []driver.Conn
}

// Open connects to dsn, creating its database if need be, and brings the schema up to date.
// With a cluster name the data is sharded over that cluster, and the database holds Distributed tables.
func Open(ctx context.Context, dsn, cluster string) (*DB, error) {
	options, err := parseDSN(dsn)
	if err != nil {
		return nil, err
	}
	conn, err := connect(ctx, options)
	if err != nil {
		return nil, err
	}
	db := &DB{conn: conn, name: options.Auth.Database}
	if cluster == "" {
		db.nodes = []driver.Conn{conn}
		err = migrate(ctx, options, false)
	} else {
		err = db.distribute(ctx, options, cluster)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func parseDSN(dsn string) (ch.Options, error) {
	options, err := ch.ParseDSN(dsn)
	if err != nil {
		// The driver's message may quote the DSN, password included.
		return ch.Options{}, errors.New("the ClickHouse DSN is not of the form clickhouse://USER:PASSWORD@HOST:9000/DATABASE")
	}
	if options.Auth.Database == "" {
		options.Auth.Database = DefaultDatabase
	}
	settings := ch.Settings{
		// Batches are gathered here, and a reply to a sender means that they are on disk, on every shard.
		"async_insert":                  0,
		"distributed_foreground_insert": 1,
		// A block that equals an earlier one is still news to a table that sums.
		"insert_deduplicate": 0,
		// ClickHouse fails to apply this to a subquery with a UNION, so those spell out GLOBAL IN.
		"distributed_product_mode": "global",
	}
	maps.Copy(settings, options.Settings)
	options.Settings = settings
	if options.MaxOpenConns == 0 {
		options.MaxOpenConns, options.MaxIdleConns = 48, 12
	}
	if options.DialTimeout == 0 {
		options.DialTimeout = 10 * time.Second
	}
	options.FreeBufOnConnRelease = true
	return *options, nil
}

func connect(ctx context.Context, options ch.Options) (driver.Conn, error) {
	if err := ensureDatabase(ctx, options); err != nil {
		return nil, fmt.Errorf("connect to ClickHouse at %s: %w", options.Addr[0], classify(err))
	}
	return ch.Open(&options)
}

// ensureDatabase asks to create the database only when it is missing, so a user with rights on that one is enough.
func ensureDatabase(ctx context.Context, options ch.Options) error {
	name := ch.Named("name", options.Auth.Database)
	options.Auth.Database = ""
	conn, err := ch.Open(&options)
	if err != nil {
		return err
	}
	defer conn.Close()
	var exists bool
	err = conn.QueryRow(ctx, "SELECT toBool(count()) FROM system.databases WHERE name = {name:String}", name).Scan(&exists)
	if err != nil || exists {
		return err
	}
	return conn.Exec(ctx, "CREATE DATABASE {name:Identifier}", name)
}

// Name returns the database's name.
func (db *DB) Name() string { return db.name }

// Ping reports whether every server answers.
func (db *DB) Ping(ctx context.Context) error {
	ctx, release := detach(ctx)
	defer release()
	for _, node := range db.nodes {
		if err := node.Ping(ctx); err != nil {
			return classify(err)
		}
	}
	return nil
}

// Close closes every connection.
func (db *DB) Close() error {
	err := db.conn.Close()
	for _, node := range db.nodes {
		if node != db.conn {
			err = errors.Join(err, node.Close())
		}
	}
	return err
}
