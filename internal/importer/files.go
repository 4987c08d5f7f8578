package importer

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// file is something to read.
type file struct {
	path string
	// named says that the user named it, so that it is an error if it holds no runs.
	named    bool
	size     int64
	modified time.Time
}

func (f file) name() string {
	if f.path == StandardInput {
		return "standard input"
	}
	return f.path
}

func (f file) at(line int) string { return fmt.Sprintf("%s:%d", f.name(), line) }

// findFiles lists the files at and under paths, and notes in the summary what it cannot look at.
func findFiles(ctx context.Context, paths []string, summary *Summary) []file {
	var files []file
	for _, path := range paths {
		info, err := os.Stat(path)
		switch {
		case path == StandardInput:
			files = append(files, file{path: path, named: true})
		case err != nil:
			summary.fileFailed(file{path: path}, err)
		case info.IsDir():
			files = append(files, filesUnder(ctx, path, summary)...)
		default:
			files = append(files, file{path, true, info.Size(), info.ModTime()})
		}
	}
	return files
}

func filesUnder(ctx context.Context, root string, summary *Summary) (files []file) {
	// The final separator makes the walk follow a root that is a link.
	root += string(filepath.Separator)
	// The walk's only error is that of ctx, which the caller sees for itself.
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			summary.fileFailed(file{path: path}, err)
		case entry.IsDir() && path != root && holdsNoRuns(path):
			return fs.SkipDir
		case !entry.IsDir():
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				files = append(files, file{path, false, info.Size(), info.ModTime()})
			}
		}
		return ctx.Err()
	})
	return files
}

// holdsNoRuns names the folders whose files may look like runs and are not the user's.
// Claude Code keeps large tool outputs in tool-results, and a log of its compactions in subagents/model-calls.
func holdsNoRuns(path string) bool {
	folder := filepath.Base(path)
	return folder == "tool-results" || folder == ".git" || folder == "node_modules" ||
		folder == "model-calls" && filepath.Base(filepath.Dir(path)) == "subagents"
}
