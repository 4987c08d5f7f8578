package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skilltriage/skilltriage/internal/source/runtimes"
)

const docs = "../docs"

func page(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(docs, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestEveryRecipeForARuntimeIsRun(t *testing.T) {
	scenarios, err := loadScenarios(docs)
	if err != nil {
		t.Fatal(err)
	}
	var run []string
	for _, s := range scenarios {
		if !slices.ContainsFunc(drivers, s.isFor) {
			t.Errorf("no runtime plays %q", s.Name)
		}
		for _, b := range s.Recipe.blocks() {
			run = append(run, b.text)
		}
	}
	for _, name := range []string{"importing.md", "runtimes.md", "codex.md", "otlp.md"} {
		for _, block := range fenced.FindAllStringSubmatch(page(t, name), -1) {
			isRecipe := slices.Contains([]string{"sh", "json", "js", "toml"}, block[1]) && !strings.HasPrefix(block[2], "go test")
			if isRecipe && !slices.Contains(run, block[2]) {
				t.Errorf("recipes.yaml does not run this block of %s:\n%s", name, block[2])
			}
		}
	}
}

func TestTheTableOfRuntimesHasTheirLogsAndPinnedReleases(t *testing.T) {
	for _, r := range runtimes.All() {
		_, row, _ := strings.Cut(page(t, "runtimes.md"), "\n| ["+r.Title+"]")
		row, _, _ = strings.Cut(row, "\n")
		proven := "Not run"
		if i := slices.IndexFunc(drivers, func(d driver) bool { return d.name == r.Name }); i >= 0 {
			proven = drivers[i].pinned
		}
		if !strings.Contains(row, r.UsualLogs()) || !strings.HasSuffix(row, "| "+proven+" |") {
			t.Errorf("the row of %s should have %q and %q: %s", r.Title, r.UsualLogs(), proven, row)
		}
	}
}
