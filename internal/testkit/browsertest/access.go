package browsertest

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

const axePackage = "axe-core@4.14.1"

// Axe is the source of axe-core.
type Axe string

// FetchAxe gets axe-core through npm, which caches it.
func FetchAxe(t testing.TB) Axe {
	t.Helper()
	dir := t.TempDir()
	npm := exec.CommandContext(t.Context(), "npm", "install", "--prefix", dir, "--prefer-offline", "--ignore-scripts", "--no-audit", axePackage)
	if out, err := npm.CombinedOutput(); err != nil {
		t.Fatalf("fetch %s: %v\n%s", axePackage, err, out)
	}
	source, err := os.ReadFile(filepath.Join(dir, "node_modules", "axe-core", "axe.min.js"))
	if err != nil {
		t.Fatal(err)
	}
	return Axe(source)
}

// Violations returns what axe-core finds wrong with the page, with all its default rules.
func (tab *Tab) Violations(axe Axe) []string {
	tab.t.Helper()
	run(tab, "load axe-core", chromedp.Evaluate[bool](string(axe)+";true"))
	// Preloading fetches the style sheets, which the CSP would report.
	return Eval[[]string](tab, `axe.run({preload: false, resultTypes: ['violations']}).then(found =>
		found.violations.map(v => v.id + ' at ' + v.nodes[0].target + ': ' + v.nodes[0].failureSummary))`)
}

// Prefer sets the colour scheme, light or dark.
func (tab *Tab) Prefer(scheme string) {
	tab.t.Helper()
	run(tab, "set the colour scheme", chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
		})
		return err
	}))
}

// Press types keys, such as "\t" and "\r", wherever the focus is.
func (tab *Tab) Press(keys string) {
	tab.t.Helper()
	run(tab, "press "+quote(keys), chromedp.KeyEvent(keys))
}

// TabTo presses Tab until the focus is, visibly, on an element that matches selector.
func (tab *Tab) TabTo(selector string) {
	tab.t.Helper()
	const mostStops = 300
	for range mostStops {
		tab.Press("\t")
		if Eval[bool](tab, "document.activeElement.matches("+quote(selector)+")") {
			if Eval[string](tab, "getComputedStyle(document.activeElement).outlineStyle") == "none" {
				tab.t.Errorf("%s does not show that it has the focus", selector)
			}
			return
		}
	}
	tab.t.Fatalf("Tab never reached %s at %s", selector, tab.URL())
}
