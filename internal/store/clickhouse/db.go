// Package clickhouse connects to ClickHouse, migrates it, and runs statements whose values are parameters.
package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"time"

	ch "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
)

// DefaultDatabase is used when the DSN names none.
const DefaultDatabase = "skilltriage"

// DB is a pool of connections to one database.
type DB struct {
	conn    driver.Conn
	options ch.Options
	// nodes hold the tables themselves: this DB alone, or every server of the cluster.
	nodes   []*DB
	cluster string
	*shared
}

// shared is what a DB and its nodes have in common.
type shared struct {
	name string
	disk diskState
	// lease is nil where nobody else can write.
	lease *lease
	// observeInsert may be nil.
	observeInsert func(table string, rows int, took time.Duration)
}

// Open is Connect and Migrate, for a database that nobody else writes to.
func Open(ctx context.Context, dsn, cluster string) (*DB, error) {
	db, err := Connect(ctx, dsn, cluster)
	if err != nil {
		return nil, err
	}
	if err := db.Migrate(ctx); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// Connect connects to dsn, and creates its database if need be.
// With a cluster name the data is sharded over that cluster, and the database holds Distributed tables.
func Connect(ctx context.Context, dsn, cluster string) (*DB, error) {
	options, err := parseDSN(dsn)
	if err != nil {
		return nil, err
	}
	db, err := connect(ctx, options, &shared{name: options.Auth.Database})
	if err != nil {
		return nil, err
	}
	if cluster == "" {
		db.nodes = []*DB{db}
		return db, nil
	}
	db.cluster = cluster
	if err := db.connectNodes(ctx, options); err != nil {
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
	if options.MaxOpenConns == 0 {
		options.MaxOpenConns, options.MaxIdleConns = 48, 12
	}
	if options.DialTimeout == 0 {
		options.DialTimeout = 10 * time.Second
	}
	options.FreeBufOnConnRelease = true
	return *options, nil
}

// connect opens a pool on the database, with the required settings.
func connect(ctx context.Context, options ch.Options, common *shared) (*DB, error) {
	settings, err := prepareServer(ctx, options)
	if err != nil {
		return nil, fmt.Errorf("connect to ClickHouse at %s: %w", options.Addr[0], err)
	}
	options.Settings = settings
	return pool(options, common)
}

func pool(options ch.Options, common *shared) (*DB, error) {
	db := &DB{options: options, shared: common}
	var err error
	db.conn, err = ch.Open(&options)
	return db, err
}

// prepareServer returns the settings to connect with. It asks to create the database only when it is missing, so a user
// with rights on that one is enough.
func prepareServer(ctx context.Context, options ch.Options) (ch.Settings, error) {
	name := Params{"name": options.Auth.Database}
	options.Auth.Database = ""
	server, err := pool(options, new(shared))
	if err != nil {
		return nil, err
	}
	defer server.Close()
	existing, err := Column[string](ctx, server, `SELECT name FROM system.databases WHERE name = {name:String} SETTINGS offset = 0`, name)
	if err == nil && len(existing) == 0 {
		err = server.Exec(ctx, `CREATE DATABASE IF NOT EXISTS {name:Identifier}`, name)
	}
	if err != nil {
		return nil, err
	}
	return server.withRequiredSettings(ctx, options.Settings)
}

// ObserveInserts has observe called after each Insert that succeeded. Call it before the first.
func (db *DB) ObserveInserts(observe func(table string, rows int, took time.Duration)) {
	db.observeInsert = observe
}

// Name returns the database's name.
func (db *DB) Name() string { return db.name }

// Ping reports whether every server answers.
func (db *DB) Ping(ctx context.Context) error {
	ctx, release := detach(ctx)
	defer release()
	for _, node := range db.nodes {
		if err := node.conn.Ping(ctx); err != nil {
			return classify(err)
		}
	}
	return nil
}

// ServerName returns the name by which the server introduces itself.
func (db *DB) ServerName() (string, error) {
	version, err := db.conn.ServerVersion()
	if err != nil {
		return "", classify(err)
	}
	return version.DisplayName, nil
}

// Close closes every connection.
func (db *DB) Close() error {
	err := db.conn.Close()
	for _, node := range db.nodes {
		if node.conn != db.conn {
			err = errors.Join(err, node.conn.Close())
		}
	}
	return err
}
