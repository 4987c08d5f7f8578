package project

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// onDisk finds the checkout of a folder that exists here. It reads git's files and does not run git, which an
// importing machine may lack, and which would take longer than the rest of a short transcript.
func onDisk(dir string) (Checkout, bool) {
	c, _ := withGitDir(dir)
	return c, c.Root != ""
}

// CloneOf returns the main working copy on this machine of the repository that held a recorded folder, or the zero value.
// For a worktree, also a deleted one, that is the clone that it came from, unless that is a bare one.
func CloneOf(dir string) Checkout {
	if tree, found := worktreeOf(dir); found && !exists(dir) {
		dir = tree.main
	}
	c, gitDir := withGitDir(dir)
	if filepath.Base(gitDir) == ".git" {
		c.Root = filepath.Dir(gitDir)
	}
	return c
}

// withGitDir is onDisk with the folder in which git keeps what all worktrees share.
func withGitDir(dir string) (Checkout, string) {
	// A path on another host is not worth a trip over the network.
	if !filepath.IsAbs(dir) || strings.HasPrefix(slashed(dir), "//") || !exists(dir) {
		return Checkout{}, ""
	}
	root := filepath.Clean(dir)
	for !exists(filepath.Join(root, ".git")) {
		if root == filepath.Dir(root) {
			return Checkout{}, ""
		}
		root = filepath.Dir(root)
	}
	gitDir, mainName := filepath.Join(root, ".git"), folderName(root)
	if own := pointedAt(gitDir, "gitdir:"); own != "" {
		gitDir = own
	}
	if common := pointedAt(filepath.Join(gitDir, "commondir"), ""); common != "" {
		gitDir = common
		mainName = strings.TrimSuffix(folderName(strings.TrimSuffix(common, ".bare")), ".git")
		mainName = cmp.Or(mainName, folderName(filepath.Dir(common)))
	}
	if !exists(gitDir) {
		return Checkout{}, ""
	}
	remote := remoteName(readText(filepath.Join(gitDir, "config")))
	return Checkout{Name: cmp.Or(remote, mainName), Root: root, FromRemote: remote != ""}, gitDir
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// readText returns nothing unless path is a small plain file.
func readText(path string) string {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > 16<<20 {
		return ""
	}
	text, _ := os.ReadFile(path)
	return string(text)
}

// pointedAt returns the folder that one of git's one-line files names after prefix.
func pointedAt(file, prefix string) string {
	target, found := strings.CutPrefix(readText(file), prefix)
	switch target = strings.TrimSpace(target); {
	case !found || target == "":
		return ""
	case filepath.IsAbs(target):
		return filepath.Clean(target)
	}
	return filepath.Join(filepath.Dir(file), target)
}

var remoteURL = regexp.MustCompile(`(?m)^\s*\[remote "([^"]*)"\][^\[]*?^\s*url\s*=\s*"?([^"\r\n]+)`)

// remoteName returns the repository's name by origin, or else by the first other remote that has one.
func remoteName(config string) (name string) {
	for _, remote := range remoteURL.FindAllStringSubmatch(config, -1) {
		if remote[1] == "origin" {
			name = cmp.Or(nameOfRemote(remote[2]), name)
		}
		name = cmp.Or(name, nameOfRemote(remote[2]))
	}
	return name
}
