// Package project names the repository that a folder belongs to. The name is the same for every clone, worktree and
// subfolder, so that runs and the skills that were synced for them meet under it.
package project

import (
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

// Checkout is one working copy of a repository. The zero value is an unknown one.
type Checkout struct {
	// Name is the repository's, and is empty for the root of a file system.
	Name string
	// Root is the top folder of the working copy, spelled as the path that it was found from.
	Root string
	// FromRemote says that Name is that of a git remote, and not just of a folder.
	FromRemote bool
}

// OfDir returns the name of the repository that holds a folder on this machine: that of its remote, origin first,
// or else of its main worktree's folder. A folder in no repository has its own name.
func OfDir(dir string) (name string) {
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute
	}
	return Locate(dir, "").Name
}

// Locate returns the checkout of a working directory that was recorded, perhaps on another machine or system.
// The remote's URL may be empty. What it and the disk do not tell is read from the path.
func Locate(cwd, remote string) Checkout {
	name := nameOfRemote(remote)
	c, found := onDisk(cwd)
	if !found {
		c = fromPath(cwd, name)
	}
	if name != "" {
		c.Name, c.FromRemote = name, true
	}
	return c
}

// Holds reports whether dir is the checkout's root or below it, and not in another worktree there.
func (c Checkout) Holds(dir string) bool {
	if !Within(dir, c.Root) {
		return false
	}
	tree, found := worktreeOf(dir)
	return !found || len(tree.root) <= len(c.Root)
}

// MovedTo returns the checkout of a session that has left this one for dir. A folder above it, or a temporary one that
// is no repository, is only somewhere to stand, so the session has not moved.
func (c Checkout) MovedTo(dir string) Checkout {
	moved := Locate(dir, "")
	switch {
	case moved.FromRemote:
	case moved.Name == "" || IsHome(dir) || Within(c.Root, dir) || temporary.MatchString(slashed(dir)) && moved.Root == dir:
		return c
	case Within(dir, c.Root) || moved.Name == Locate(c.Root, "").Name:
		moved.Name, moved.FromRemote = c.Name, c.FromRemote
	}
	return moved
}

// Same reports whether two recorded paths name one folder.
func Same(a, b string) bool { return Within(a, b) && Within(b, a) }

// Within reports whether a recorded path is dir or lies below it. Paths from Windows match in any letter case.
func Within(file, dir string) bool {
	if dir == "" {
		return false
	}
	file, dir = slashed(file)+"/", strings.TrimRight(slashed(dir), "/")+"/"
	if drive.MatchString(dir) {
		file, dir = strings.ToLower(file), strings.ToLower(dir)
	}
	return strings.HasPrefix(file, dir)
}

// IsHome reports whether a recorded path is spelled as a user's home folder usually is.
func IsHome(dir string) bool { return homeFolder.MatchString(slashed(dir)) }

var (
	homeFolder = regexp.MustCompile(home + `/?\z`)
	temporary  = regexp.MustCompile(`\A(?:/private)?/(?:tmp|var/tmp|var/folders)(?:/|\z)|/AppData/Local/Temp(?:/|\z)`)
	drive      = regexp.MustCompile(`\A[A-Za-z]:(?:/|\z)`)
	// hosted matches the part of a URL, or of an address such as git@host:path, that comes before the path.
	hosted = regexp.MustCompile(`\A(?:[a-z+]+://[^/]+/|[^/:]{2,}:/?)`)
)

// nameOfRemote returns the last segment of a remote's path. A remote that is just another folder on a disk may have
// any name, so it counts only if it is named as a bare repository is.
func nameOfRemote(url string) string {
	url = strings.TrimRight(slashed(strings.TrimSpace(url)), "/")
	url = strings.TrimPrefix(url, "file://")
	host := hosted.FindString(url)
	name, bare := strings.CutSuffix(path.Base(url[len(host):]), ".git")
	if host == "" && !bare || strings.Trim(name, "./") == "" {
		return ""
	}
	return name
}

// fromPath finds the checkout by the layout of worktrees, or else as the nearest folder with the repository's name.
func fromPath(cwd, name string) Checkout {
	if tree, found := worktreeOf(cwd); found {
		// Worktrees are soon deleted, while the clone that they came from stays.
		main, _ := onDisk(tree.main)
		if !Within(main.Root, tree.main) {
			main = Checkout{}
		}
		return Checkout{Name: cmp.Or(main.Name, tree.name), Root: tree.root, FromRemote: main.FromRemote}
	}
	root := cmp.Or(strings.TrimRight(cwd, `/\`), cwd)
	if at := strings.LastIndex(slashed(root)+"/", "/"+name+"/"); name != "" && at >= 0 {
		root = root[:at+1+len(name)]
	}
	return Checkout{Name: folderName(root), Root: root}
}

func folderName(dir string) string {
	dir = strings.TrimRight(slashed(dir), "/")
	dir = dir[len(drive.FindString(dir)):]
	return dir[strings.LastIndexByte(dir, '/')+1:]
}

// slashed keeps every byte in its place, so that an index into its result is one into the path.
func slashed(file string) string { return strings.ReplaceAll(file, `\`, "/") }
