package clickhouse_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
	"github.com/skilltriage/skilltriage/internal/testkit/chtest"
)

func TestParametersArriveAsSent(t *testing.T) {
	db := chtest.New(t)
	type slug string
	at := time.Date(2024, 6, 13, 14, 41, 7, 123e6, time.UTC)
	for _, text := range []string{"", "a\\b\tc\nd\r\x00", `'); DROP TABLE runs; --`, `\N`, "{x:String} ? $1 @y", "日本語"} {
		var plain, defined string
		var list []string
		var inSet bool
		var gotAt time.Time
		err := db.Get(t.Context(),
			`SELECT {plain:String}, {defined:String}, {list:Array(String)}, toBool({plain:String} IN texts), {at:DateTime64(3, 'UTC')}`,
			clickhouse.Params{
				"plain": text, "defined": slug(text), "list": []slug{slug(text)}, "at": at,
				"texts": clickhouse.Set[string]{"other", text}, "unused": 1,
			}, &plain, &defined, &list, &inSet, &gotAt)
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		if diff := cmp.Diff([]any{text, text, []string{text}, true, at}, []any{plain, defined, list, inSet, gotAt}); diff != "" {
			t.Errorf("%q (-want +got):\n%s", text, diff)
		}
	}
}

func TestEveryMigrationCanRunTwice(t *testing.T) {
	dsn := chtest.DSN(t)
	tables := func() []string {
		db, err := clickhouse.Open(t.Context(), dsn, "")
		if err != nil {
			t.Fatal(err)
		}
		defer db.Close()
		definitions, err := clickhouse.Column[string](t.Context(), db,
			`SELECT create_table_query FROM system.tables WHERE database = currentDatabase() ORDER BY name`, nil)
		if err != nil {
			t.Fatal(err)
		}
		if err := db.Exec(t.Context(), `DELETE FROM migrations WHERE version_id > 0`, nil); err != nil {
			t.Fatal(err)
		}
		return definitions
	}
	if diff := cmp.Diff(tables(), tables()); diff != "" {
		t.Errorf("second run changed the tables:\n%s", diff)
	}
}

func TestNewerSchemaIsRefused(t *testing.T) {
	dsn := chtest.DSN(t)
	db, err := clickhouse.Open(t.Context(), dsn, "")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if err := db.Exec(t.Context(), `INSERT INTO migrations (version_id, is_applied) SELECT 9999, 1`, nil); err != nil {
		t.Fatal(err)
	}
	if _, err := clickhouse.Open(t.Context(), dsn, ""); err == nil || !strings.Contains(err.Error(), "schema 9999") {
		t.Errorf("got %v, want a refusal that names schema 9999", err)
	}
}

func TestCancelledQueriesEndAndSpareTheEngine(t *testing.T) {
	db := chtest.New(t)
	var senders sync.WaitGroup
	for sender := range 4 {
		senders.Go(func() {
			for i := range 100 {
				ctx, cancel := context.WithTimeout(t.Context(), time.Duration((i*4+sender)*25)*time.Microsecond)
				_, err := clickhouse.Column[uint64](ctx, db, `SELECT number FROM numbers(1000) WHERE number IN wanted`,
					clickhouse.Params{"wanted": clickhouse.Set[uint64]{1, 2}})
				cancel()
				if err != nil && !errors.Is(err, context.DeadlineExceeded) {
					t.Errorf("got %v, want the deadline or nothing", err)
					return
				}
			}
		})
	}
	senders.Wait()

	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	if _, err := clickhouse.Column[uint64](ctx, db, `SELECT count() FROM system.numbers`, nil); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("an endless query gave %v", err)
	}
	if err := db.Ping(t.Context()); err != nil {
		t.Error(err)
	}
}
