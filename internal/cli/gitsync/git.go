package gitsync

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/cli/skilldir"
)

// commit is one step of a branch, with the skill files that it changed against its first parent.
type commit struct {
	hash    string
	at      time.Time
	changes []change
}

// change is a file's fate in a commit. from is empty if it was added, and to if it was deleted.
type change struct{ from, to, blob string }

// git runs the git program in the working tree at root, and reads the history of branch.
type git struct {
	root, branch string
	// offline keeps a partial clone from fetching.
	offline bool
}

func (g git) run(ctx context.Context, input string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-C", g.root}, args...)...)
	// A hook inherits variables that name its own repository, which may not be this one.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		name, _, _ := strings.Cut(v, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || strings.HasSuffix(name, "_PATHSPECS")
	})
	if g.offline {
		// The second is for a git that is too old to know the first.
		cmd.Env = append(cmd.Env, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=")
	}
	var complaint bytes.Buffer
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &complaint
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s in %s: %w: %s", args[0], skilldir.Printable(g.root), err, bytes.TrimSpace(complaint.Bytes()))
	}
	return string(out), nil
}

// defaultBranch returns the local branch that origin has as its default, or else main or master, or else HEAD.
func (g git) defaultBranch(ctx context.Context) string {
	// A repository that was not cloned has no such reference.
	remote, _ := g.run(ctx, "", "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD")
	for _, name := range []string{strings.TrimPrefix(strings.TrimSpace(remote), "refs/remotes/origin/"), "main", "master"} {
		if _, err := g.run(ctx, "", "show-ref", "--verify", "--quiet", "refs/heads/"+name); err == nil {
			return "refs/heads/" + name
		}
	}
	return "HEAD"
}

// cutAt returns the commit at which a shallow clone cuts the branch off, or "" if its whole history is there.
func (g git) cutAt(ctx context.Context) (string, error) {
	shallow, err := g.run(ctx, "", "rev-parse", "--is-shallow-repository")
	if strings.TrimSpace(shallow) != "true" {
		return "", err
	}
	first, err := g.run(ctx, "", "rev-list", "--first-parent", "--max-parents=0", g.branch)
	return strings.TrimSpace(first), err
}

// log returns the commits that changed any of the files, oldest first.
func (g git) log(ctx context.Context, pathspecs ...string) ([]commit, error) {
	// Most of these flags only keep the user's configuration from changing the output.
	args := []string{
		"log", "--first-parent", "--diff-merges=first-parent", "--reverse", "--root", "--raw", "-z", "--no-abbrev",
		"--find-renames", "-l0", "--no-follow", "--no-show-signature", "--no-color", "--encoding=UTF-8", "--format=%H %ct",
		"--ignore-missing", g.branch, "--",
	}
	out, err := g.run(ctx, "", append(args, pathspecs...)...)
	if err != nil {
		return nil, err
	}
	return parseLog(strings.Split(out, "\x00")), nil
}

// parseLog reads "HASH SECONDS" for each commit, followed for each file by ":MODE MODE BLOB BLOB STATUS" and its path,
// or its two paths if it was renamed.
func parseLog(fields []string) []commit {
	var commits []commit
	for i := 0; i < len(fields); i++ {
		switch words := strings.Fields(fields[i]); len(words) {
		case 2:
			seconds, _ := strconv.ParseInt(words[1], 10, 64)
			commits = append(commits, commit{hash: words[0], at: time.Unix(seconds, 0).UTC()})
		case 5:
			i++
			c := change{from: fields[i], to: fields[i], blob: words[3]}
			if words[4][0] == 'R' {
				i++
				c.to = fields[i]
			}
			// Any mode but 100644 and 100755 is no file at all, or a link, whose blob is not the skill's text.
			if !strings.HasPrefix(words[0], ":100") {
				c.from = ""
			}
			if !strings.HasPrefix(words[1], "100") {
				c.to = ""
			}
			last := &commits[len(commits)-1]
			last.changes = append(last.changes, c)
		}
	}
	return commits
}

// texts returns the content of each blob.
func (g git) texts(ctx context.Context, blobs []string) ([]string, error) {
	out, err := g.run(ctx, strings.Join(blobs, "\n")+"\n", "cat-file", "--batch=%(objectsize)")
	if err != nil {
		return nil, err
	}
	texts := make([]string, len(blobs))
	for i, blob := range blobs {
		header, rest, _ := strings.Cut(out, "\n")
		size, err := strconv.Atoi(header)
		if err != nil {
			return nil, fmt.Errorf("the repository in %s lacks the object %s", skilldir.Printable(g.root), blob)
		}
		texts[i], out = skilldir.Text([]byte(rest[:size])), rest[size+1:]
	}
	return texts, nil
}
