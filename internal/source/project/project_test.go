package project_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skilltriage/skilltriage/internal/source/project"
)

func TestPathsFromOtherMachines(t *testing.T) {
	// A bar marks the end of the checkout's root.
	for _, marked := range []string{
		"/home/ann/shop|",
		"/home/ann/shop|/",
		`D:\shop|`,
		`D:\shop\.claude\worktrees\fix|\src`,
		"/home/ann/shop/.claude/worktrees/fix|/src/cart",
		"/home/ann/shop/.worktrees/fix|",
		"/home/ann/shop/worktrees/fix|/src",
		"/home/ann/shop/.conductor/oslo|",
		"/home/ann/shop.worktrees/fix|/src",
		"/home/ann/shop-worktrees/fix|",
		"/home/ann/shop__worktrees/fix|",
		"/Users/ann/conductor/workspaces/shop/oslo|/apps/web",
		"/Users/ann/.codex/worktrees/1a2b/shop|/src",
		`C:\Users\ann\.codex\worktrees\1a2b\shop|`,
		"/Users/ann/.cursor/worktrees/shop/abc|",
		"/Users/ann/.claude-worktrees/shop/fix|",
		"/home/ann/.worktrees/shop/fix|",
		"/home/ann/worktrees/shop/fix|/src",
		"/home/ann/code/worktrees/shop/fix|",
		"/home/ann/worktrees/shop|",
	} {
		root, rest, _ := strings.Cut(marked, "|")
		if got, want := project.Locate(root+rest, ""), (project.Checkout{Name: "shop", Root: root}); got != want {
			t.Errorf("%s: got %+v, want %+v", marked, got, want)
		}
	}
	for _, nameless := range []string{"", `Q:\`} {
		if got := project.Locate(nameless, "").Name; got != "" {
			t.Errorf("%q is named %q", nameless, got)
		}
	}
}

func TestRemotes(t *testing.T) {
	for remote, want := range map[string]string{
		"https://example.com/team/shop.git":      "shop",
		"https://ann:pw@example.com/team/shop/":  "shop",
		"git@example.com:team/shop.git":          "shop",
		"example:shop":                           "shop",
		"ssh://git@example.com:22/a/b/shop.git":  "shop",
		"https://example.com/org/proj/_git/shop": "shop",
		"/srv/git/shop.git":                      "shop",
		"/srv/mirrors/1/repo":                    "copy",
		"file:///srv/mirrors/1/repo":             "copy",
		`C:\mirrors\repo`:                        "copy",
		"https://example.com/..git":              "copy",
	} {
		if got := project.Locate("/home/ann/copy", remote).Name; got != want {
			t.Errorf("%s: got %q, want %q", remote, got, want)
		}
	}
	want := project.Checkout{Name: "shop", Root: "/home/ann/shop", FromRemote: true}
	if got := project.Locate("/home/ann/shop/apps/web", "git@example.com:team/shop.git"); got != want {
		t.Errorf("a subfolder: got %+v, want %+v", got, want)
	}
}

func TestHolds(t *testing.T) {
	for _, c := range []struct {
		root, dir string
		want      bool
	}{
		{"/a/shop", "/a/shop", true},
		{"/a/shop", "/a/shop/src", true},
		{`D:\shop`, `d:/Shop/src`, true},
		{"/a/shop/.worktrees/fix", "/a/shop/.worktrees/fix/src", true},
		{"/a/shop", "/a/shop/.worktrees/fix", false},
		{"/a/shop", "/a/shop2", false},
		{"", "/a", false},
	} {
		if got := (project.Checkout{Root: c.root}).Holds(c.dir); got != c.want {
			t.Errorf("%q holds %q: got %v", c.root, c.dir, got)
		}
	}
}

func TestFoldersOnDisk(t *testing.T) {
	top := t.TempDir()
	clone, linked, plain := filepath.Join(top, "clone"), filepath.Join(top, "fix"), filepath.Join(top, "notes")
	sub := filepath.Join(linked, "src")
	git := func(args ...string) {
		t.Helper()
		out, err := exec.Command("git", append([]string{"-C", clone, "-c", "user.name=a", "-c", "user.email=a@example.com"}, args...)...).CombinedOutput()
		if err != nil {
			t.Fatalf("git %v: %v: %s", args, err, out)
		}
	}
	mkdir := func(dir string) {
		t.Helper()
		if err := os.Mkdir(dir, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	named := func(want string, dirs ...string) {
		t.Helper()
		for _, dir := range dirs {
			if got := project.OfDir(dir); got != want {
				t.Errorf("%s: got %q, want %q", dir, got, want)
			}
		}
	}
	mkdir(clone)
	mkdir(plain)
	git("init", "-q")
	git("commit", "-q", "--allow-empty", "-m", "Begin")
	git("worktree", "add", "-q", linked)
	mkdir(sub)
	named("notes", plain)
	named("clone", clone, linked, sub)

	git("remote", "add", "upstream", "https://example.com/team/store.git")
	named("store", clone, sub)
	git("remote", "add", "origin", "git@example.com:ann/shop.git")
	named("shop", clone, sub, filepath.Join(clone, ".claude", "worktrees", "deleted"))

	if got := project.Locate(sub, "").Root; got != linked {
		t.Errorf("the root of %s is %s", sub, got)
	}
	t.Chdir(sub)
	named("shop", ".")
}
