package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/client"
	"github.com/skilltriage/skilltriage/internal/skilldir"
)

// Watch imports paths, and then looks at them every interval until ctx ends. It reads again the files whose size or
// time has changed, and delivers the runs that have. It outlasts a server that is away, and reports to log.
//
// Polling works on any file system and for any number of folders, which change notifications do not.
func (im *Importer) Watch(ctx context.Context, paths []string, interval time.Duration, log io.Writer) error {
	for _, path := range paths {
		if info, err := os.Stat(path); path == StandardInput || err == nil && !info.IsDir() && !info.Mode().IsRegular() {
			return errors.New("--watch follows files and folders, not standard input or a pipe")
		} else if err != nil {
			return err
		}
	}
	im.watching = true
	w := &watcher{Importer: im, paths: paths, log: log, said: map[string]bool{}}
	for {
		pause := interval
		if err := w.look(ctx); err != nil && ctx.Err() == nil {
			if im.Client == nil || isFinal(err) {
				return err
			}
			pause = w.backOff(err, interval)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pause):
		}
	}
}

// isFinal reports whether the server turned the import down in a way that waiting does not mend.
func isFinal(err error) bool {
	refused, ok := errors.AsType[*client.Error](err)
	return ok && refused.Status < http.StatusInternalServerError && refused.Status != http.StatusTooManyRequests
}

type watcher struct {
	*Importer
	paths []string
	log   io.Writer
	// known is each file as it was when its runs were last delivered, and nil before the first time.
	known map[string]file
	// said holds the notes that have been logged, since a file that grows brings them up again.
	said     map[string]bool
	failures int
}

// writeDelay is more than passes between the time that a runtime puts on a change and its writing it.
const writeDelay = time.Minute

func (w *watcher) look(ctx context.Context) error {
	summary := &Summary{}
	files := w.findFiles(ctx, w.paths, summary)
	now := make(map[string]file, len(files))
	changed := slices.DeleteFunc(files, func(f file) bool {
		before, known := w.known[f.path]
		unchanged := known && before.size == f.size && before.modified.Equal(f.modified)
		f.failed = unchanged && before.failed
		now[f.path] = f
		return unchanged
	})
	for i, f := range changed {
		if before, known := w.known[f.path]; known && !before.failed && !f.modified.Before(before.modified) {
			changed[i].since = before.modified.Add(-writeDelay)
		}
	}
	if w.known != nil && len(changed) == 0 {
		return nil
	}
	if err := w.importFiles(ctx, changed, summary); err != nil {
		// Which runs arrived is not known, and sending one again does no harm.
		w.best = nil
		return err
	}
	for _, f := range summary.failed {
		f.failed = true
		now[f.path] = f
	}
	w.report(summary)
	w.known, w.failures, w.Terminal = now, 0, nil
	return nil
}

func (w *watcher) report(summary *Summary) {
	first := w.known == nil
	if first {
		summary.Print(w.log)
		fmt.Fprintln(w.log, "Watching for changes. Press Ctrl-C to stop.")
	} else if _, runs := summary.totals(); runs > 0 {
		w.say(summary.headline())
	}
	for _, note := range slices.Concat(summary.warnings.first, summary.rejected.first, summary.unusable.first) {
		if !first && !w.said[note] {
			w.say(note)
		}
		w.said[note] = true
	}
}

// backOff reports the first of a series of failures, and returns how long to wait after this one.
func (w *watcher) backOff(err error, interval time.Duration) time.Duration {
	if w.failures++; w.failures == 1 {
		w.say(err.Error() + "; will keep trying")
	}
	return interval << min(w.failures-1, 4)
}

func (w *watcher) say(text string) {
	fmt.Fprintln(w.log, time.Now().Format(time.TimeOnly), skilldir.Printable(text))
}
