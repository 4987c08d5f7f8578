package project

import (
	"regexp"
	"strings"
)

// worktree is what the path of a linked worktree tells.
type worktree struct {
	name, root string
	// main is the folder of the main worktree, if the layout implies it.
	main string
}

const (
	// home matches the usual home folders, which hold the worktrees of many repositories and are none themselves.
	home = `\A(?:/root|(?:[A-Za-z]:|(?:/mnt)?/[a-z])?/(?:home|Users)/[^/]+)`
	repo = `(?P<name>[^/]+)`
	main = `\A(?P<main>.*?/(?P<name>[^/.][^/]*))`
)

// layouts are the places in which tools and people keep worktrees. Each matches up to the end of a worktree's root,
// and the first that matches counts.
var layouts = []*regexp.Regexp{
	regexp.MustCompile(`/\.codex/worktrees/[^/]+/` + repo),
	regexp.MustCompile(`/conductor/workspaces/` + repo + `/[^/]+`),
	regexp.MustCompile(`/(?:\.cursor/worktrees|\.windsurf/worktrees|\.superset/worktrees|\.claude-worktrees|superpowers/worktrees)/` + repo + `/[^/]+`),
	regexp.MustCompile(home + `/(?:\.[^/]+/|\.)worktrees/` + repo + `/[^/]+`),
	regexp.MustCompile(main + `/(?:\.[^/]+/worktrees|\.worktrees?|\.trees|\.conductor)/[^/]+`),
	regexp.MustCompile(`\A(?P<main>.*?/(?P<name>[^/.][^/]*?))(?:\.|-|__?)worktrees/[^/]+`),
	// Below a folder of many projects, worktrees are grouped by repository. Below any other, it is the repository.
	regexp.MustCompile(`(?:` + home + `|\A|\A[A-Za-z]:|/(?i:code|dev|git|projects|repos|src|tmp|work|workspaces?))/worktrees/` + repo + `(?:/[^/]+)?`),
	regexp.MustCompile(main + `/worktrees/[^/]+`),
}

// worktreeOf returns the worktree that holds dir, going by its path alone.
func worktreeOf(dir string) (tree worktree, found bool) {
	text := slashed(dir)
	if !strings.Contains(text, "tree") && !strings.Contains(text, "conductor") {
		return tree, false
	}
	for _, layout := range layouts {
		at := layout.FindStringSubmatchIndex(text)
		if at == nil {
			continue
		}
		group := func(name string) string { return string(layout.ExpandString(nil, "$"+name, dir, at)) }
		return worktree{name: group("name"), main: group("main"), root: dir[:at[1]]}, true
	}
	return tree, false
}
