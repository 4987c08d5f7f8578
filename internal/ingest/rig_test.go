package ingest_test

import (
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/ingest"
	"github.com/skilltriage/skilltriage/internal/store"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
	"github.com/skilltriage/skilltriage/internal/testkit/chtest"
)

type judgeFunc = func(triage.Input, *triage.Catalog) []triage.Verdict

// rig is a writer on a real database, whose judge a test can hold up or replace.
type rig struct {
	*ingest.Writer
	t     *testing.T
	db    *clickhouse.DB
	store *store.Store
	judge atomic.Pointer[judgeFunc]
	skew  atomic.Int64
	// heldBy is the catalog of the last pass that was held.
	heldBy atomic.Pointer[triage.Catalog]
}

func newRig(t *testing.T) *rig {
	r := &rig{t: t, db: chtest.New(t)}
	r.judgeBy(triage.Judge)
	r.open()
	t.Cleanup(func() { r.Abandon() })
	return r
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) open() {
	r.t.Helper()
	var err error
	now := func() time.Time { return time.Now().Add(time.Duration(r.skew.Load())) }
	r.store, err = store.Open(r.t.Context(), r.db, store.Retention{Text: month, Runs: 12 * month}, now)
	r.must(err)
	config := ingest.Config{Sample: 1, Log: slog.New(slog.DiscardHandler)}
	r.Writer, err = ingest.Open(r.t.Context(), r.store, config.WithJudge(func(c triage.Input, catalog *triage.Catalog) []triage.Verdict {
		return (*r.judge.Load())(c, catalog)
	}))
	r.must(err)
}

func (r *rig) judgeBy(judge judgeFunc) { r.judge.Store(&judge) }

// holdPass makes the next pass wait once it has read its runs and judged the first. It returns when that has happened.
func (r *rig) holdPass(begin func()) (release func()) {
	reached, released := make(chan struct{}), make(chan struct{})
	var held atomic.Bool
	r.judgeBy(func(c triage.Input, catalog *triage.Catalog) []triage.Verdict {
		if c.Only != nil && catalog != r.heldBy.Load() && held.CompareAndSwap(false, true) {
			r.heldBy.Store(catalog)
			close(reached)
			<-released
		}
		return triage.Judge(c, catalog)
	})
	release = sync.OnceFunc(func() { close(released) })
	r.t.Cleanup(release)
	begin()
	<-reached
	return release
}

// tryAdd stores copies of the records.
func (r *rig) tryAdd(records ...*run.Record) error {
	var copies []run.Record
	for _, record := range records {
		decoded, _, err := run.Decode(record.AppendJSON(nil))
		if err != nil {
			return err
		}
		copies = append(copies, decoded)
	}
	_, err := r.AddRuns(r.t.Context(), copies)
	return err
}

func (r *rig) add(records ...*run.Record) {
	r.t.Helper()
	r.must(r.tryAdd(records...))
}

func (r *rig) putRules(skill, text string) {
	r.t.Helper()
	_, err := r.PutRules(r.t.Context(), ingest.Rules{Skill: skill, Source: []byte(text), Origin: api.RulesFromAPI})
	r.must(err)
}

// refuse makes every insert into a table fail, as a crash at that point would, until the returned call.
func (r *rig) refuse(table string) (allow func()) {
	r.must(r.db.Exec(r.t.Context(), "ALTER TABLE "+table+" ADD CONSTRAINT refuse CHECK toUInt8(0)", nil))
	return func() { r.must(r.db.Exec(r.t.Context(), "ALTER TABLE "+table+" DROP CONSTRAINT refuse", nil)) }
}

func (r *rig) settle() {
	r.t.Helper()
	// Any write begins with the repair, if one is due.
	r.must(r.AddLabels(r.t.Context(), nil))
	r.must(r.Purge(r.t.Context()))
	for deadline := time.Now().Add(2 * time.Minute); r.Progress().Left() > 0; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatalf("still re-judging: %+v", r.Progress())
		}
	}
}

func (r *rig) column(sql string) []string {
	r.t.Helper()
	values, err := clickhouse.Column[string](r.t.Context(), r.db, sql, nil)
	r.must(err)
	return values
}

// wantWhole checks that all that derives from the runs is what deriving it afresh gives.
func (r *rig) wantWhole(records []*run.Record) {
	r.t.Helper()
	r.settle()
	wantJudged(r.t, r.store, records)
	checks := []string{
		`SELECT run_id FROM (SELECT run_id, n FROM run_index UNION ALL SELECT run_id, toInt8(-1) FROM runs FINAL WHERE NOT moved) GROUP BY run_id HAVING sum(n) != 0`,
		`SELECT run_id FROM verdicts GROUP BY run_id, skill HAVING sum(n) NOT IN (0, 1)`,
	}
	feeds, err := r.db.Feeds(r.t.Context())
	r.must(err)
	for _, feed := range feeds {
		checks = append(checks, fmt.Sprintf(`SELECT formatRow('TSV', *) FROM (SELECT * EXCEPT n, sum(n) AS off FROM
			(SELECT * FROM (%s) UNION ALL SELECT * REPLACE (-n AS n) FROM %s) GROUP BY ALL HAVING off != 0)`, feed.Select, feed.Rollup))
	}
	for _, check := range checks {
		if wrong := r.column(check); len(wrong) > 0 {
			r.t.Fatalf("%.200q\nis wrong by %s", wrong, check)
		}
	}
}
