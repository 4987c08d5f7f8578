package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
)

const (
	// minFreeBytes is room for one small batch. ClickHouse reserves a mebibyte for each table that it writes to.
	minFreeBytes = 8 << 20
	// fullMemory is how long the disk counts as full after it was last seen so, unless a write succeeds. A writer that
	// has failed tries again more often than this.
	fullMemory = 10 * time.Second
)

// diskState is what the latest writes and checks say of the disk.
type diskState struct{ seenFull atomic.Pointer[time.Time] }

// noteFailure remembers err if it is a full disk, and returns it.
func (d *diskState) noteFailure(err error) error {
	if errors.Is(err, ErrDiskFull) {
		d.seenFull.Store(new(time.Now()))
	}
	return err
}

func (d *diskState) noteWrite() { d.seenFull.Store(nil) }

// DiskFull reports whether the disk was full at the latest write or check. It costs no query.
func (db *DB) DiskFull() bool {
	seen := db.disk.seenFull.Load()
	return seen != nil && time.Since(*seen) < fullMemory
}

// CheckRoom returns ErrDiskFull if a server has too little free space to write.
func (db *DB) CheckRoom(ctx context.Context) error {
	for _, node := range db.nodes {
		var free uint64
		err := node.Get(ctx, `SELECT filesystemUnreserved()`, nil, &free)
		if err != nil {
			return err
		}
		if free < minFreeBytes {
			return db.disk.noteFailure(fmt.Errorf("%w: %s are free", ErrDiskFull, humanize.IBytes(free)))
		}
	}
	return nil
}

// Health returns nil if every server answers and takes writes. Free space alone does not tell: a quota may be used up.
func (db *DB) Health(ctx context.Context) error {
	err := db.CheckRoom(ctx)
	if err == nil && db.DiskFull() {
		return ErrDiskFull
	}
	return err
}
