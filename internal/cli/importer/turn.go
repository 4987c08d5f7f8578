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

// ImportEndedTurn imports the log of a session whose last turn has just ended. A runtime may call its hook before that
// turn, or even the log, is on disk. So the log is read again if it grows soon, for as long as the turn seems open or the
// log is older than dueAfter, a time after which the runtime is known to write to it.
func (im *Importer) ImportEndedTurn(ctx context.Context, path string, dueAfter time.Time) (*Summary, error) {
	read := stateOf(path)
	summary, err := im.Import(ctx, []string{path})
	for deadline := time.Now().Add(flushTime); err == nil && (summary.endsOpen || read.written.Before(dueAfter)) && time.Now().Before(deadline); {
		time.Sleep(flushPoll)
		if now := stateOf(path); now.size != read.size {
			read = now
			summary, err = im.Import(ctx, []string{path})
		}
	}
	return summary, err
}

// logState is zero for a log that is not there.
type logState struct {
	size    int64
	written time.Time
}

func stateOf(path string) logState {
	info, err := os.Stat(path)
	if err != nil {
		return logState{}
	}
	return logState{info.Size(), info.ModTime()}
}
