package clickhouse

import (
	"context"
	"fmt"
	"io/fs"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing/fstest"

	ch "github.com/ClickHouse/clickhouse-go/v2"
)

// localSuffix ends the name of the database that holds the tables themselves on each server of a cluster.
const localSuffix = "_local"

type clusterNode struct {
	Host    string `ch:"host_name"`
	Port    uint16 `ch:"port"`
	Replica uint32 `ch:"replica_num"`
}

// distribute migrates every server of the cluster, and puts a Distributed table of the same name in front of each table.
// It connects to each server itself, since ON CLUSTER needs a Keeper that a cluster without replicas can do without.
func (db *DB) distribute(ctx context.Context, options ch.Options, cluster string) error {
	var nodes []clusterNode
	err := db.Select(ctx, &nodes, `SELECT host_name, port, replica_num FROM system.clusters
		WHERE cluster = {cluster:String} ORDER BY shard_num, replica_num`, Params{"cluster": cluster})
	if err != nil {
		return err
	}
	if len(nodes) == 0 {
		return fmt.Errorf("ClickHouse has no cluster named %q in its remote_servers", cluster)
	}
	replicated := slices.ContainsFunc(nodes, func(n clusterNode) bool { return n.Replica > 1 })
	options.Auth.Database += localSuffix
	for _, node := range nodes {
		options.Addr = []string{net.JoinHostPort(node.Host, strconv.Itoa(int(node.Port)))}
		conn, err := connect(ctx, options)
		if err != nil {
			return err
		}
		if err = migrate(ctx, options, replicated); err == nil && node.Replica == 1 {
			db.nodes = append(db.nodes, conn)
			continue
		}
		conn.Close()
		if err != nil {
			return fmt.Errorf("%s: %w", options.Addr[0], err)
		}
	}
	return db.createDistributed(ctx, cluster)
}

// createDistributed shards by run id, so that a run's rows stay together. Staged spans go by trace,
// and the small tables about skills lie on the first shard.
func (db *DB) createDistributed(ctx context.Context, cluster string) error {
	if err := db.refuseUnsharded(ctx); err != nil {
		return err
	}
	var tables []struct {
		Name    string `ch:"table"`
		Columns string `ch:"definition"`
		Key     string `ch:"sharding_key"`
	}
	err := db.firstNode().Select(ctx, &tables, `
		SELECT table,
			arrayStringConcat(arrayMap(c -> c.2, arraySort(groupArray((position, concat('"', name, '" ', type))))), ', ') AS definition,
			multiIf(max(name = 'run_id'), 'cityHash64(run_id)', max(name = 'trace_id'), 'cityHash64(trace_id)', 'toUInt8(0)') AS sharding_key
		FROM system.columns
		WHERE database = currentDatabase() AND table != {migrations:String} AND NOT endsWith(table, '_feed')
		GROUP BY table`, Params{"migrations": migrationsTable})
	if err != nil {
		return err
	}
	for _, table := range tables {
		err := db.Exec(ctx, fmt.Sprintf(`CREATE OR REPLACE TABLE %s (%s) ENGINE = Distributed(%s, %s, %[1]s, %[5]s)`,
			table.Name, table.Columns, literal(cluster), literal(db.name+localSuffix), table.Key), nil)
		if err != nil {
			return fmt.Errorf("distribute %s: %w", table.Name, err)
		}
	}
	return nil
}

// refuseUnsharded keeps the tables of a single server from being replaced by Distributed ones.
func (db *DB) refuseUnsharded(ctx context.Context) error {
	var tables uint64
	err := db.Get(ctx, `SELECT count() FROM system.tables WHERE database = currentDatabase() AND engine != 'Distributed'`, nil, &tables)
	if err == nil && tables > 0 {
		err = fmt.Errorf("database %s holds the tables of a single server: name a new database for the cluster, and restore a backup into it", db.name)
	}
	return err
}

// literal quotes a string for an engine's arguments, where ClickHouse takes no parameters.
func literal(s string) string {
	return "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(s) + "'"
}

var mergeTreeEngine = regexp.MustCompile(`ENGINE = (\w*MergeTree)(?:\(([^)]*)\))?`)

// replicatedFS serves the migrations with every MergeTree engine replaced by its replicated form.
type replicatedFS struct{ fs.FS }

func (r replicatedFS) Open(name string) (fs.File, error) {
	if !strings.HasSuffix(name, ".sql") {
		return r.FS.Open(name)
	}
	sql, err := fs.ReadFile(r.FS, name)
	if err != nil {
		return nil, err
	}
	replaced := mergeTreeEngine.ReplaceAllString(string(sql),
		`ENGINE = Replicated$1('/clickhouse/tables/{shard}/{database}/{table}', '{replica}', $2)`)
	return fstest.MapFS{name: {Data: []byte(strings.ReplaceAll(replaced, "'{replica}', )", "'{replica}')"))}}.Open(name)
}
