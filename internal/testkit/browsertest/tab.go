package browsertest

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

// patience is generous, because CI machines are slow and no test measures time.
const patience = 60 * time.Second

// Tab is a page with cookies of its own. A step that cannot be done ends the test, and an error in the console, such
// as a breach of the CSP, fails it.
type Tab struct {
	t   testing.TB
	ctx context.Context
}

// Open loads url in a new tab, which closes with the test. If the test fails, it leaves a screenshot among its artifacts.
func (b *Browser) Open(t testing.TB, url string) *Tab {
	t.Helper()
	b.once.Do(b.start)
	if b.err != nil {
		t.Fatal(b.err)
	}
	ctx, cancel := chromedp.NewContext(b.ctx, chromedp.WithNewBrowserContext())
	tab := &Tab{t, ctx}
	messages, watched := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(watched)
		for m, err := range messages {
			// The network's messages are about statuses and lost connections, which a test may well expect.
			ofNetwork := err == nil && (m.Source == "network" || strings.Contains(fmt.Sprint(m), "htmx:error: Failed to fetch"))
			if err == nil && (m.IsException() || m.Type == chromedp.ConsoleError && !ofNetwork) {
				t.Errorf("browser console: %s", m)
			}
		}
	}()
	t.Cleanup(func() {
		defer func() { cancel(); <-watched }()
		if t.Failed() {
			tab.Screenshot(filepath.Join(t.ArtifactDir(), "page.png"))
		}
	})
	tab.Go(url)
	return tab
}

func run[T any](tab *Tab, what string, action chromedp.Action[T]) T {
	tab.t.Helper()
	ctx, cancel := context.WithTimeout(tab.ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		tab.t.Fatalf("%s: %v", what, err)
	}
	return result
}

// Eval returns the value of a JavaScript expression, after waiting for it if it is a promise.
func Eval[T any](tab *Tab, expression string) T {
	tab.t.Helper()
	return run(tab, "evaluate "+expression, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

// Until waits for a JavaScript expression to be true in a page that has loaded, across any navigation.
func (tab *Tab) Until(expression string) {
	tab.t.Helper()
	ctx, cancel := context.WithTimeout(tab.ctx, patience)
	defer cancel()
	for ctx.Err() == nil {
		// An error means that the page was replaced just then.
		if ok, _ := chromedp.Run(ctx, chromedp.Evaluate[bool]("document.readyState === 'complete' && !!("+expression+")")); ok {
			return
		}
		time.Sleep(25 * time.Millisecond)
	}
	tab.t.Fatalf("waited in vain for %s\nat %s, which reads:\n%s", expression, tab.URL(), Eval[string](tab, "document.body.innerText"))
}

func quote(s string) string {
	text, _ := json.Marshal(s)
	return string(text)
}

func element(selector string) string { return "document.querySelector(" + quote(selector) + ")" }

// Go loads url.
func (tab *Tab) Go(url string) {
	tab.t.Helper()
	run(tab, "open "+url, chromedp.Navigate(url))
}

// Back presses the browser's Back button. Follow it with a wait.
func (tab *Tab) Back() {
	tab.t.Helper()
	Eval[int](tab, "setTimeout(() => history.back())")
}

// URL returns what the address bar shows.
func (tab *Tab) URL() string {
	tab.t.Helper()
	return Eval[string](tab, "location.href")
}

// Text waits for the first element that matches a CSS selector, and returns its text.
func (tab *Tab) Text(selector string) string {
	tab.t.Helper()
	tab.Until(element(selector))
	return strings.TrimSpace(Eval[string](tab, element(selector)+".innerText"))
}

// WaitText waits until the first element that matches a CSS selector shows the text.
func (tab *Tab) WaitText(selector, text string) {
	tab.t.Helper()
	tab.Until(element(selector) + "?.innerText.includes(" + quote(text) + ")")
}

// Click clicks the first element that matches a CSS selector, with the mouse. Follow it with a wait.
func (tab *Tab) Click(selector string) {
	tab.t.Helper()
	tab.click(element(selector))
}

// ClickText clicks the first visible link, button or summary whose text holds text, inside what the selector matches.
func (tab *Tab) ClickText(within, text string) {
	tab.t.Helper()
	tab.click(fmt.Sprintf("[...document.querySelectorAll(%s)].find(e => e.checkVisibility() && e.textContent.includes(%s))",
		quote(":is("+within+") :is(a, button, summary)"), quote(text)))
}

func (tab *Tab) click(find string) {
	tab.t.Helper()
	tab.Until(find + "?.checkVisibility()")
	at := Eval[[2]float64](tab, `(e => {
		e.scrollIntoView({block: "center"});
		const box = e.getClientRects()[0];
		return [box.x + box.width / 2, box.y + box.height / 2];
	})(`+find+")")
	run(tab, "click "+find, chromedp.MouseClickXY(at[0], at[1]))
}

// Fill replaces the value of a field, as pasting would.
func (tab *Tab) Fill(selector, value string) {
	tab.t.Helper()
	tab.Until(element(selector))
	Eval[bool](tab, fmt.Sprintf(`(e => { e.focus(); e.value = %s; return e.dispatchEvent(new Event("input", {bubbles: true})) })(%s)`,
		quote(value), element(selector)))
}

// Clipboard returns the text that the page last copied.
func (tab *Tab) Clipboard() string {
	tab.t.Helper()
	run(tab, "allow reading the clipboard", chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		if _, err := chromedp.Call(ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true}); err != nil {
			return err
		}
		_, err := chromedp.CallBrowser(ctx, browser.SetPermission, browser.SetPermissionParams{
			Permission:       &browser.PermissionDescriptor{Name: "clipboard-read"},
			Setting:          browser.PermissionSettingGranted,
			BrowserContextID: chromedp.FromContext(ctx).BrowserContextID,
		})
		return err
	}))
	return Eval[string](tab, "navigator.clipboard.readText()")
}

// Resize sets the width of the window.
func (tab *Tab) Resize(width int64) {
	tab.t.Helper()
	run(tab, "resize", chromedp.EmulateViewport(width, 900))
}

// Screenshot saves the whole page as a PNG.
func (tab *Tab) Screenshot(path string) {
	tab.t.Helper()
	if err := os.WriteFile(path, run(tab, "take a screenshot", chromedp.FullScreenshot(100)), 0o600); err != nil {
		tab.t.Fatal(err)
	}
}
