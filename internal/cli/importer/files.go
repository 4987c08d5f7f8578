package importer

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/source"
	"github.com/skilltriage/skilltriage/internal/source/runtimes"
)

// file is something to read.
type file struct {
	path string
	// named says that the user named it, so that it is an error if it holds no runs.
	named    bool
	size     int64
	modified time.Time
	// since is set if the runs that were in the file by then have been delivered.
	since time.Time
}

// newFile counts a database's write-ahead log as a part of it, since that is where its changes go first.
func newFile(path string, named bool, info fs.FileInfo) file {
	f := file{path: path, named: named, size: info.Size(), modified: info.ModTime()}
	if filepath.Ext(path) != ".db" {
		return f
	}
	if log, err := os.Stat(path + "-wal"); err == nil {
		f.size, f.modified = f.size+log.Size(), slices.MaxFunc([]time.Time{f.modified, log.ModTime()}, time.Time.Compare)
	}
	return f
}

func (f file) name() string {
	if f.path == StandardInput {
		return "standard input"
	}
	return f.path
}

func (f file) at(line int) string { return fmt.Sprintf("%s:%d", f.name(), line) }

// findFiles lists the files at and under paths and the logs, and notes in the summary what it cannot look at.
func (im *Importer) findFiles(ctx context.Context, paths []string, summary *Summary) []file {
	var files []file
	for i, path := range slices.Concat(paths, im.Logs) {
		info, err := os.Stat(path)
		switch named := i < len(paths); {
		case !named && errors.Is(err, fs.ErrNotExist):
		case path == StandardInput:
			files = append(files, file{path: path, named: true})
		case err != nil:
			summary.fileFailed(file{path: path}, err)
		case info.IsDir():
			files = append(files, filesUnder(ctx, path, summary)...)
		default:
			files = append(files, newFile(path, named, info))
		}
	}
	return files
}

func filesUnder(ctx context.Context, root string, summary *Summary) (files []file) {
	// The final separator makes the walk follow a root that is a link.
	root += string(filepath.Separator)
	known := runtimes.All()
	// The walk's only error is that of ctx, which the caller sees for itself.
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			summary.fileFailed(file{path: path}, err)
		case entry.IsDir() && path != root && holdsNoRuns(path, known):
			return fs.SkipDir
		case !entry.IsDir() && !holdsNoRuns(path, known):
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				files = append(files, newFile(path, false, info))
			}
		}
		return ctx.Err()
	})
	return files
}

// holdsNoRuns knows the files and folders that may look like runs and are not the user's, or that lie among a runtime's logs.
func holdsNoRuns(path string, known []source.Runtime) bool {
	name, slashed := filepath.Base(path), filepath.ToSlash(path)
	return name == ".git" || name == "node_modules" || strings.HasSuffix(name, ".db-wal") || strings.HasSuffix(name, ".db-shm") ||
		slices.ContainsFunc(known, func(r source.Runtime) bool { return r.Ignores != nil && r.Ignores(slashed) })
}
