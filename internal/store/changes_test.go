package store

import (
	"errors"
	"testing"
	"time"
)

func TestTheLogGivesAllWritesSinceARevisionOrNone(t *testing.T) {
	write := func(rows int, err error) func(*ChangeLog) {
		return func(log *ChangeLog) {
			_ = log.record(Write{Runs: make([]IndexRow, rows)}, func() error {
				if log.IsStill(log.Revision()) {
					t.Error("the log is still during a write")
				}
				return err
			})
		}
	}
	for name, c := range map[string]struct {
		change func(*ChangeLog)
		logged bool
	}{
		"a write":           {write(maxLoggedRows, nil), true},
		"too large a write": {write(maxLoggedRows+1, nil), false},
		"a failed write":    {write(1, errors.New("broken")), false},
		"a change to all":   {(*ChangeLog).recordAll, false},
	} {
		log := &ChangeLog{days: map[int64]Revision{}}
		write(1, nil)(log)
		before := log.Revision()
		c.change(log)
		writes, latest, logged := log.Since(before)
		if logged != c.logged || logged && len(writes) != 1 || log.IsStill(before) || !log.IsStill(latest) {
			t.Errorf("%s: got %d writes, %t", name, len(writes), logged)
		}
		write(2, nil)(log)
		if writes, _, _ := log.Since(latest); len(writes) != 1 || len(writes[0].Runs) != 2 {
			t.Errorf("%s: the next write gives %v", name, writes)
		}
	}
}

func TestAWriteChangesOnlyTheRangesThatHoldIt(t *testing.T) {
	log, noon := &ChangeLog{days: map[int64]Revision{}}, time.Date(2024, 6, 13, 12, 0, 0, 0, time.UTC)
	_ = log.record(Write{Verdicts: []VerdictRow{{Time: noon}}}, func() error { return nil })
	for _, c := range []struct {
		from, to time.Time
		changed  bool
	}{
		{noon, noon.Add(time.Millisecond), true}, {time.Time{}, time.Time{}, true}, {noon, time.Time{}, true},
		{noon.Add(-time.Hour), noon, false}, {time.Time{}, noon, false}, {noon.Add(time.Millisecond), time.Time{}, false},
	} {
		if got := log.HasChanged(0, c.from, c.to); got != c.changed || log.HasChanged(log.Revision(), c.from, c.to) {
			t.Errorf("from %v to %v: got %t", c.from, c.to, got)
		}
	}
	log.recordAll()
	if !log.HasChanged(1, noon.Add(-time.Hour), noon) {
		t.Error("a change to all has not reached a range")
	}
}
