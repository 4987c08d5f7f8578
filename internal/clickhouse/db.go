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

// DB is a pool of connections to one migrated database.
type DB struct {
	conn driver.Conn
	name string
	// nodes hold the tables themselves: conn alone, or every server of the cluster.
	nodes []driver.Conn
	disk  *diskState
}

func newDB(conn driver.Conn) *DB { return &DB{conn: conn, disk: new(diskState)} }

// on returns a DB whose statements go to one node.
func (db *DB) on(node driver.Conn) *DB { return &DB{conn: node, disk: db.disk} }

// Open connects to dsn, creating its database if need be, and brings the schema up to date.
// With a cluster name the data is sharded over that cluster, and the database holds Distributed tables.
func Open(ctx context.Context, dsn, cluster string) (*DB, error) {
	options, err := parseDSN(dsn)
	if err != nil {
		return nil, err
	}
	conn, connected, err := connect(ctx, options)
	if err != nil {
		return nil, err
	}
	db := newDB(conn)
	db.name = options.Auth.Database
	if cluster == "" {
		db.nodes = []driver.Conn{conn}
		err = db.migrate(ctx, connected)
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
	if options.MaxOpenConns == 0 {
		options.MaxOpenConns, options.MaxIdleConns = 48, 12
	}
	if options.DialTimeout == 0 {
		options.DialTimeout = 10 * time.Second
	}
	options.FreeBufOnConnRelease = true
	return *options, nil
}

// connect opens a pool on the database, and returns it with the options that it was given, the required settings among them.
func connect(ctx context.Context, options ch.Options) (driver.Conn, ch.Options, error) {
	settings, err := prepareServer(ctx, options)
	if err != nil {
		return nil, options, fmt.Errorf("connect to ClickHouse at %s: %w", options.Addr[0], err)
	}
	options.Settings = settings
	conn, err := ch.Open(&options)
	return conn, options, err
}

// prepareServer returns the settings to connect with. It asks to create the database only when it is missing, so a user
// with rights on that one is enough.
func prepareServer(ctx context.Context, options ch.Options) (ch.Settings, error) {
	name := Params{"name": options.Auth.Database}
	options.Auth.Database = ""
	conn, err := ch.Open(&options)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	server := newDB(conn)
	existing, err := Column[string](ctx, server, `SELECT name FROM system.databases WHERE name = {name:String} SETTINGS offset = 0`, name)
	if err == nil && len(existing) == 0 {
		err = server.Exec(ctx, `CREATE DATABASE {name:Identifier}`, name)
	}
	if err != nil {
		return nil, err
	}
	return server.withRequiredSettings(ctx, options.Settings)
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
