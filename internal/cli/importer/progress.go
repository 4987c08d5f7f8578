package importer

import (
	"io"
	"time"

	"github.com/schollz/progressbar/v3"
)

// progress shows how many of the files' bytes have been read. Without a terminal it is nil, and shows nothing.
type progress struct {
	bar *progressbar.ProgressBar
	// done is the size of the finished files, and read adds what has been read since.
	done, read, total int64
}

func newProgress(terminal io.Writer, files []file) *progress {
	if terminal == nil {
		return nil
	}
	p := &progress{}
	for _, f := range files {
		p.total += f.size
	}
	// A pipe has no size, for which the bar turns into a spinner.
	size := p.total
	if size == 0 {
		size = -1
	}
	p.bar = progressbar.NewOptions64(size,
		progressbar.OptionSetWriter(terminal),
		progressbar.OptionSetDescription("Importing"),
		progressbar.OptionShowBytes(true),
		progressbar.OptionShowCount(),
		progressbar.OptionSetWidth(20),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionSetSpinnerChangeInterval(0),
	)
	return p
}

func (p *progress) watch(r io.Reader) io.Reader {
	if p == nil {
		return r
	}
	return io.TeeReader(r, p)
}

func (p *progress) Write(data []byte) (int, error) {
	p.read += int64(len(data))
	shown := p.read
	if p.total > 0 {
		// Files grow while they are read, and the last batch has yet to be sent.
		shown = min(shown, p.total-1)
	}
	// A bar that cannot be drawn is no reason to stop.
	_ = p.bar.Set64(shown)
	return len(data), nil
}

func (p *progress) finish(f file) {
	if p != nil {
		p.done += f.size
		p.read = p.done
	}
}

func (p *progress) clear() {
	if p != nil {
		_ = p.bar.Clear()
	}
}
