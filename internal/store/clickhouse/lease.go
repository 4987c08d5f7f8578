package clickhouse

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/safe"
)

// The lease is a log in the server's memory, so that it needs neither a migration nor room on the disk. Each row builds on
// the head, and of two rows with one number the first counts, which makes an insert a compare-and-swap. Times are the
// server's uptime, so no two clocks have to agree. A restart empties the log, and the last holder may not know that yet,
// so an empty log counts as held for the first term.
const (
	createLeaseSQL = `CREATE TABLE lease (n UInt64, holder String, until UInt64) ENGINE = Memory SETTINGS min_rows_to_keep = 16, max_rows_to_keep = 32`
	leaseHeadSQL   = `(SELECT n, holder, until FROM (
			SELECT n, holder, until, rowNumberInAllBlocks() AS place FROM lease UNION ALL SELECT 0, '', {term:UInt64}, 0)
		ORDER BY n DESC, place LIMIT 1)`
	inOrder = ` SETTINGS max_threads = 1`
)

// ErrLeaseLost says that another process may be writing to the database by now.
var ErrLeaseLost = errors.New("this server has lost the database's lease")

// HeldError says that the lease cannot be had yet.
type HeldError struct {
	// Holder is empty if ClickHouse has restarted since it was taken.
	Holder string
}

func (e *HeldError) Error() string {
	if e.Holder == "" {
		return "ClickHouse has just started, and a lease from before may still hold"
	}
	return "the database's lease is held by " + e.Holder
}

// lease is the right to write. It is renewed until it is released or lost.
type lease struct {
	// log has connections of its own, so that busy readers cannot starve a renewal.
	log    *DB
	holder string
	term   time.Duration

	renewing sync.Mutex
	// sent is when the last renewal that succeeded was begun.
	sent    atomic.Pointer[time.Time]
	lost    chan struct{}
	lose    func()
	stop    context.CancelFunc
	renewer sync.WaitGroup
}

// These shares of a term, and two seconds for ClickHouse's rounding, make less than a term of 15 seconds or more.
// So a write that was allowed has reached the server, or never will, before anyone else can take the lease.
func (l *lease) writable() time.Duration { return l.term / 2 }
func (l *lease) idle() time.Duration     { return max(l.term/3, time.Second) }

// TakeLease returns a DB on the same connections that is the only one to write, or a *HeldError. If its holder stops
// renewing the lease, it passes on after term. On return no write of an earlier holder is under way.
func (db *DB) TakeLease(ctx context.Context, holder string, term time.Duration) (*DB, error) {
	log, err := pool(db.firstNode().options, new(shared))
	if err != nil {
		return nil, err
	}
	l := &lease{log: log, holder: holder + "/" + rand.Text()[:8], term: term, lost: make(chan struct{})}
	l.lose = sync.OnceFunc(func() { close(l.lost) })
	err = l.createLog(ctx)
	if err == nil {
		err = l.claim(ctx, `until <= uptime()`, term)
	}
	if err != nil {
		return nil, errors.Join(err, log.Close())
	}
	var renewing context.Context
	renewing, l.stop = context.WithCancel(context.WithoutCancel(ctx))
	l.renewer.Go(func() { l.keep(renewing) })
	leased := db.with(&shared{name: db.name, lease: l})
	if err := leased.endEarlierWrites(ctx); err != nil {
		leased.ReleaseLease()
		return nil, err
	}
	return leased, nil
}

// with returns a copy of db and its nodes that has another state.
func (db *DB) with(common *shared) *DB {
	other := &DB{conn: db.conn, options: db.options, cluster: db.cluster, shared: common}
	for _, node := range db.nodes {
		other.nodes = append(other.nodes, &DB{conn: node.conn, options: node.options, shared: common})
	}
	return other
}

// LeaseLost is closed once the lease has passed on. Without a lease it never is.
func (db *DB) LeaseLost() <-chan struct{} {
	if db.lease == nil {
		return nil
	}
	return db.lease.lost
}

// ReleaseLease lets the next process take the lease at once. From then on every write through this DB fails.
func (db *DB) ReleaseLease() {
	l := db.lease
	if l == nil {
		return
	}
	l.stop()
	l.renewer.Wait()
	l.renewing.Lock()
	defer l.renewing.Unlock()
	if !l.isLost() {
		l.lose()
		ctx, cancel := context.WithTimeout(context.Background(), l.term)
		defer cancel()
		// If this fails, the lease runs out by itself.
		_ = l.claim(ctx, `holder = {holder:String}`, 0)
	}
	_ = l.log.Close()
}

// createLog begins a new database's log with a row that holds nothing.
func (l *lease) createLog(ctx context.Context) error {
	var exists uint8
	err := l.log.Get(ctx, `EXISTS TABLE lease`, nil, &exists)
	if err != nil || exists == 1 {
		return err
	}
	err = l.log.Exec(ctx, createLeaseSQL, nil)
	if hasCode(err, codeTableExists) {
		return nil
	} else if err != nil {
		return err
	}
	return l.log.Exec(ctx, `INSERT INTO lease SELECT 1, '', 0`, nil)
}

// claim appends a row that holds for so long, if the head meets the condition. It returns a *HeldError unless the head
// is then this holder's.
func (l *lease) claim(ctx context.Context, condition string, length time.Duration) error {
	sent := time.Now()
	params := Params{"holder": l.holder, "term": int64(l.term.Seconds()), "length": int64(length.Seconds())}
	err := l.log.Exec(ctx, `INSERT INTO lease SELECT n + 1, {holder:String}, uptime() + {length:UInt64} FROM `+leaseHeadSQL+` WHERE `+condition+inOrder, params)
	if err != nil {
		return err
	}
	var holder string
	if err := l.log.Get(ctx, `SELECT holder FROM `+leaseHeadSQL+inOrder, params, &holder); err != nil {
		return err
	}
	if holder != l.holder {
		return &HeldError{holder}
	}
	l.sent.Store(&sent)
	return nil
}

func (l *lease) keep(ctx context.Context) {
	for !l.isLost() {
		select {
		case <-ctx.Done():
			return
		case <-time.After(l.term / 8):
		}
		// The next write meets the same failure, and reports it.
		_ = safe.Call(func() error { return l.renew(ctx) })
	}
}

// renew also takes up a lease that has run out, as long as nobody else has had it since.
func (l *lease) renew(ctx context.Context) error {
	l.renewing.Lock()
	defer l.renewing.Unlock()
	if l.isLost() {
		return ErrLeaseLost
	}
	ctx, cancel := context.WithTimeout(ctx, l.term)
	defer cancel()
	err := l.claim(ctx, `holder = {holder:String}`, l.term)
	if held, ok := errors.AsType[*HeldError](err); ok {
		l.lose()
		return fmt.Errorf("%w: %w", ErrLeaseLost, held)
	}
	return err
}

func (l *lease) isLost() bool {
	select {
	case <-l.lost:
		return true
	default:
		return false
	}
}

// check returns nil if a write may begin now. While renewals succeed it costs no query.
func (l *lease) check(ctx context.Context) error {
	for l != nil && (l.isLost() || !l.isFresh()) {
		if err := l.renew(ctx); err != nil {
			return err
		}
	}
	return nil
}

// isFresh asks both clocks: the monotonic one stands still while a machine sleeps, and the other can be set back.
func (l *lease) isFresh() bool {
	sent := *l.sent.Load()
	return max(time.Since(sent), time.Since(sent.Round(0))) < l.writable()
}
