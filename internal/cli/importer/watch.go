package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/cli/client"
	"github.com/skilltriage/skilltriage/internal/cli/skilldir"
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
	return im.NewWatcher(paths, nil, log).Follow(ctx, interval, func() {})
}

// Follow is the loop of Watch. It calls after when a look has ended well.
func (w *Watcher) Follow(ctx context.Context, interval time.Duration, after func()) error {
	const watching = "Watching for changes. Press Ctrl-C to stop."
	if w.looked {
		fmt.Fprintln(w.log, watching)
	}
	for {
		first, pause := !w.looked, interval
		summary, err := w.Look(ctx)
		switch {
		case err == nil && first:
			summary.Print(w.log)
			fmt.Fprintln(w.log, watching)
		case err == nil:
			w.report(summary)
			after()
		case ctx.Err() != nil:
		case w.Client == nil || isFinal(err):
			return err
		default:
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

// Stamp is the state of a file, by which a change to it is noticed.
type Stamp struct {
	Size     int64     `json:"size"`
	Modified time.Time `json:"modified"`
	// failed says that the file could not be read in that state.
	failed bool
}

// Watcher imports what has changed in some files and folders, and in the importer's logs.
type Watcher struct {
	*Importer
	paths []string
	log   io.Writer
	// known is each file as it was when its runs were last delivered.
	known  map[string]Stamp
	looked bool
	// said holds the notes that have been logged, since a file that grows brings them up again.
	said     map[string]bool
	failures int
}

// NewWatcher returns a watcher that takes the files in known, which may be nil, as delivered.
func (im *Importer) NewWatcher(paths []string, known map[string]Stamp, log io.Writer) *Watcher {
	im.watching = true
	return &Watcher{Importer: im, paths: paths, log: log, known: known, said: map[string]bool{}}
}

// Delivered returns the files that a later watcher of the same server need not read, unless they change.
func (w *Watcher) Delivered() map[string]Stamp {
	files := maps.Clone(w.known)
	maps.DeleteFunc(files, func(_ string, s Stamp) bool { return s.failed })
	return files
}

// writeDelay is more than passes between the time that a runtime puts on a change and its writing it.
const writeDelay = time.Minute

// Look imports the files that are new or have changed. It logs nothing.
func (w *Watcher) Look(ctx context.Context) (*Summary, error) {
	summary := &Summary{}
	var changed []file
	now := make(map[string]Stamp, len(w.known))
	for _, f := range w.findFiles(ctx, w.paths, summary) {
		before, known := w.known[f.path]
		if known && before.Size == f.size && before.Modified.Equal(f.modified) {
			now[f.path] = before
			summary.unchanged++
			continue
		}
		if known && !before.failed && !f.modified.Before(before.Modified) {
			f.since = before.Modified.Add(-writeDelay)
		}
		now[f.path], changed = Stamp{Size: f.size, Modified: f.modified}, append(changed, f)
	}
	if w.looked && changed == nil {
		return summary, nil
	}
	// A search that was cut short has not seen all files.
	if err := cmp.Or(ctx.Err(), w.importFiles(ctx, changed, summary)); err != nil {
		// Which runs arrived is not known, and sending one again does no harm.
		w.best = nil
		return nil, err
	}
	for _, f := range summary.failed {
		now[f.path] = Stamp{f.size, f.modified, true}
	}
	if !w.looked {
		for _, note := range summary.notes() {
			w.said[note] = true
		}
	}
	w.known, w.looked, w.failures, w.Terminal = now, true, 0, nil
	return summary, nil
}

func (s *Summary) notes() []string {
	return slices.Concat(s.warnings.first, s.rejected.first, s.unusable.first)
}

func (w *Watcher) report(summary *Summary) {
	if _, runs := summary.totals(); runs > 0 {
		w.say(summary.headline())
	}
	for _, note := range summary.notes() {
		if !w.said[note] {
			w.say(note)
		}
		w.said[note] = true
	}
}

// backOff reports the first of a series of failures, and returns how long to wait after this one.
func (w *Watcher) backOff(err error, interval time.Duration) time.Duration {
	w.failures++
	if w.failures == 1 {
		w.say(err.Error() + "; will keep trying")
	}
	return interval << min(w.failures-1, 4)
}

func (w *Watcher) say(text string) {
	fmt.Fprintln(w.log, time.Now().Format(time.TimeOnly), skilldir.Printable(text))
}
