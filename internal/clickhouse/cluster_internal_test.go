package clickhouse

import (
	"io/fs"
	"testing"
	"testing/fstest"
)

func TestReplicatedMigrationsKeepTheirEngineArguments(t *testing.T) {
	files := replicatedFS{fstest.MapFS{"1.sql": {Data: []byte("ENGINE = MergeTree\nENGINE = VersionedCollapsingMergeTree(n, seq)\n")}}}
	got, err := fs.ReadFile(files, "1.sql")
	const want = "ENGINE = ReplicatedMergeTree('/clickhouse/tables/{shard}/{database}/{table}', '{replica}')\n" +
		"ENGINE = ReplicatedVersionedCollapsingMergeTree('/clickhouse/tables/{shard}/{database}/{table}', '{replica}', n, seq)\n"
	if err != nil || string(got) != want {
		t.Errorf("got %q (%v), want %q", got, err, want)
	}
}
