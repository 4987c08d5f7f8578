package clickhouse_test

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
	"github.com/skilltriage/skilltriage/internal/testkit/chtest"
)

const shortTerm = 6 * time.Second

type noteRow struct {
	Text string `ch:"text"`
}

// contenders returns connections to one database, which has a table of notes.
func contenders(t *testing.T, n int) (all []*clickhouse.DB) {
	dsn := chtest.DSN(t)
	for range n {
		db, err := clickhouse.Connect(t.Context(), dsn, "")
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { db.Close() })
		all = append(all, db)
	}
	if err := all[0].Exec(t.Context(), `CREATE TABLE notes (text String) ENGINE = MergeTree ORDER BY text`, nil); err != nil {
		t.Fatal(err)
	}
	return all
}

func isHeld(err error) bool {
	_, held := errors.AsType[*clickhouse.HeldError](err)
	return held
}

func awaitLease(t *testing.T, db *clickhouse.DB) *clickhouse.DB {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
		leased, err := db.TakeLease(t.Context(), "a test", shortTerm)
		if err == nil {
			t.Cleanup(leased.ReleaseLease)
			return leased
		}
		if !isHeld(err) || time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
}

func TestOnlyOneOfManyTakesTheLease(t *testing.T) {
	t.Parallel()
	all := contenders(t, 6)
	for range 8 {
		winners := make(chan *clickhouse.DB, len(all))
		var racing sync.WaitGroup
		for _, db := range all {
			racing.Go(func() {
				leased, err := db.TakeLease(t.Context(), "a test", time.Minute)
				if err == nil {
					winners <- leased
				} else if !isHeld(err) {
					t.Error(err)
				}
			})
		}
		racing.Wait()
		if len(winners) != 1 {
			t.Fatalf("%d took the lease", len(winners))
		}
		(<-winners).ReleaseLease()
	}
}

func TestAHolderThatStallsDoesNotWrite(t *testing.T) {
	t.Parallel()
	for name, write := range map[string]func(t *testing.T, db *clickhouse.DB, stall func()) error{
		"before an insert": func(t *testing.T, db *clickhouse.DB, stall func()) error {
			stall()
			return clickhouse.Insert(t.Context(), db, "notes", []noteRow{{"late"}})
		},
		"before a statement": func(t *testing.T, db *clickhouse.DB, stall func()) error {
			stall()
			return db.Exec(t.Context(), `TRUNCATE TABLE notes`, nil)
		},
		"in an insert that it was allowed": func(t *testing.T, db *clickhouse.DB, stall func()) error {
			return db.StalledInsert(t.Context(), "notes", stall)
		},
		"in a statement that it was allowed": func(t *testing.T, db *clickhouse.DB, stall func()) error {
			return db.StalledExec(t.Context(), `TRUNCATE TABLE notes`, stall)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			all := contenders(t, 2)
			first, second := awaitLease(t, all[0]), all[1]
			err := write(t, first, func() {
				first.Stall()
				second = awaitLease(t, second)
				if err := clickhouse.Insert(t.Context(), second, "notes", []noteRow{{"second"}}); err != nil {
					t.Fatal(err)
				}
			})
			notes, readErr := clickhouse.Column[string](t.Context(), second, `SELECT text FROM notes`, nil)
			if err == nil || readErr != nil || !slices.Equal(notes, []string{"second"}) {
				t.Errorf("the write gave %v, and left %q, %v", err, notes, readErr)
			}
		})
	}
}

func TestALeaseOutlastsAStallThatNobodyUsedButNoRestart(t *testing.T) {
	t.Parallel()
	all := contenders(t, 2)
	all[0] = awaitLease(t, all[0])
	for _, pause := range []func(){func() {}, all[0].Stall} {
		if _, err := all[1].TakeLease(t.Context(), "the other", shortTerm); err == nil || !strings.Contains(err.Error(), "held by a test") {
			t.Fatalf("got %v", err)
		}
		pause()
		time.Sleep(shortTerm)
		if err := clickhouse.Insert(t.Context(), all[0], "notes", []noteRow{{"still mine"}}); err != nil {
			t.Fatal(err)
		}
	}

	// This is what a restart of ClickHouse leaves. Its uptime is less than this term.
	if err := all[1].Exec(t.Context(), `TRUNCATE TABLE lease`, nil); err != nil {
		t.Fatal(err)
	}
	if _, err := all[1].TakeLease(t.Context(), "the other", 24*time.Hour); !isHeld(err) {
		t.Errorf("right after a restart, taking the lease gave %v", err)
	}
	time.Sleep(shortTerm / 2)
	if err := all[0].Exec(t.Context(), `TRUNCATE TABLE notes`, nil); !errors.Is(err, clickhouse.ErrLeaseLost) {
		t.Errorf("after a restart, a write gave %v", err)
	}
}
