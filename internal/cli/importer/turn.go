package importer

import (
	"context"
	"os"
	"time"
)

const (
	// flushTime is how long a runtime may take to write out the end of a turn, and flushPoll how often that is looked for.
	flushTime = 750 * time.Millisecond
	flushPoll = 25 * time.Millisecond
)

// ImportEndedTurn imports the log of a session whose last turn has just ended. A runtime may call its hook before the
// end of the turn is on disk, so while the turn seems open, the log is read again if it grows soon.
func (im *Importer) ImportEndedTurn(ctx context.Context, path string) (*Summary, error) {
	size := sizeOf(path)
	summary, err := im.Import(ctx, []string{path})
	for deadline := time.Now().Add(flushTime); err == nil && summary.endsOpen && time.Now().Before(deadline); {
		time.Sleep(flushPoll)
		if now := sizeOf(path); now != size {
			size = now
			summary, err = im.Import(ctx, []string{path})
		}
	}
	return summary, err
}

func sizeOf(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}
