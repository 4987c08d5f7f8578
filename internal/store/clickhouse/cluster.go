package clickhouse

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	ch "github.com/ClickHouse/clickhouse-go/v2"
)

// localSuffix ends the name of the database that holds the tables themselves on each server of a cluster.
const localSuffix = "_local"

type clusterNode struct {
	Host    string `ch:"host_name"`
	Port    uint16 `ch:"port"`
	Replica uint32 `ch:"replica_num"`
}

// connectNodes connects to each server of the cluster itself, since ON CLUSTER needs a Keeper.
func (db *DB) connectNodes(ctx context.Context, options ch.Options) error {
	cluster := db.cluster
	var nodes []clusterNode
	err := db.Select(ctx, &nodes, `SELECT host_name, port, replica_num FROM system.clusters
		WHERE cluster = {cluster:String} ORDER BY shard_num, replica_num`, Params{"cluster": cluster})
	if err != nil {
		return err
	}
	if len(nodes) == 0 {
		return fmt.Errorf("ClickHouse has no cluster named %q in its remote_servers", cluster)
	}
	if slices.ContainsFunc(nodes, func(n clusterNode) bool { return n.Replica > 1 }) {
		return fmt.Errorf("the cluster %q has a shard with several replicas, and skilltriage does not replicate: name a cluster with one server for each shard", cluster)
	}
	options.Auth.Database += localSuffix
	for _, node := range nodes {
		options.Addr = []string{net.JoinHostPort(node.Host, strconv.Itoa(int(node.Port)))}
		connected, err := connect(ctx, options, db.shared)
		if err != nil {
			return err
		}
		db.nodes = append(db.nodes, connected)
	}
	return nil
}

// createDistributed puts a Distributed table of the same name in front of each table. It shards by run id, so that a
// run's rows stay together. Staged spans go by trace, and the small tables about skills lie on the first shard.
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
		WHERE database = currentDatabase() AND table NOT IN ({migrations:String}, 'lease') AND NOT endsWith(table, '_feed')
		GROUP BY table`, Params{"migrations": migrationsTable})
	if err != nil {
		return err
	}
	standing, err := Column[string](ctx, db, `SELECT comment FROM system.tables WHERE database = currentDatabase()`, nil)
	if err != nil {
		return err
	}
	for _, table := range tables {
		definition := fmt.Sprintf(`%s (%s) ENGINE = Distributed(%s, %s, %[1]s, %[5]s)`,
			table.Name, table.Columns, literal(cluster), literal(db.name+localSuffix), table.Key)
		// A table whose comment is its definition is left alone, so that a start writes nothing and works on a full disk.
		if slices.Contains(standing, definition) {
			continue
		}
		err := db.Exec(ctx, `CREATE OR REPLACE TABLE `+definition+` COMMENT `+literal(definition), nil)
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
