// Package browsertest drives the dashboard in a real Chromium, for tests.
package browsertest

import (
	"context"
	"os"
	"sync"

	"github.com/chromedp/chromedp"
)

// Browser is the Chromium that a package's tests share. The zero value is ready, and starts with its first tab.
type Browser struct {
	once sync.Once
	ctx  context.Context
	err  error
	stop func()
}

func (b *Browser) start() {
	path, err := Find()
	if err != nil {
		b.err = err
		return
	}
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(path), chromedp.Headless, chromedp.DisableGPU, chromedp.NoFirstRun, chromedp.WindowSize(1440, 900),
		// Chromium will not start as root with its sandbox on.
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	}
	for _, name := range []string{"quic", "background-networking", "component-update", "sync", "dev-shm-usage", "back-forward-cache"} {
		options = append(options, chromedp.Flag("disable-"+name, true))
	}
	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, stopBrowser := chromedp.NewContext(allocator)
	b.ctx, b.err = ctx, chromedp.Do(ctx)
	b.stop = func() {
		stopBrowser()
		stopAllocator()
	}
}

// Close ends the browser, if it was started.
func (b *Browser) Close() {
	if b.stop != nil {
		b.stop()
	}
}
