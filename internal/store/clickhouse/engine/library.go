package engine

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/gofrs/flock"
	"github.com/klauspost/compress/gzip"
)

const (
	// LibraryName is the file name of chDB, which is ClickHouse as a shared library.
	LibraryName    = "libchdb.so"
	libraryVersion = "26.7.3-stable.1"

	integrityPrefix = "sha512-"
)

// npmPackage is the library for one platform. Integrity is its hash as npm spells it, and is empty where it has not been
// pinned: then the registry's own is used.
type npmPackage struct{ name, integrity string }

func platformPackage() (npmPackage, bool) {
	p, ok := map[string]npmPackage{
		"linux/amd64":  {"@chdb/lib-linux-x64-gnu", "sha512-XP97mMqnc5tZpKQywR8N7cLTsHNiTmHr30pC5mzo3jWmukjKn2IBa60c2B/gWUNcuFjOMjWoorQICCqBVj5wpw=="},
		"linux/arm64":  {name: "@chdb/lib-linux-arm64-gnu"},
		"darwin/arm64": {name: "@chdb/lib-darwin-arm64"},
		"darwin/amd64": {name: "@chdb/lib-darwin-x64"},
	}[runtime.GOOS+"/"+runtime.GOARCH]
	return p, ok
}

// Library returns the path of the engine's library: the one in CHDB_LIB_PATH, beside the binary or in the user's cache.
// With none there it fetches one into the cache, and says so on progress.
func Library(ctx context.Context, progress io.Writer) (string, error) {
	path, err := findOrFetch(ctx, progress)
	if err != nil {
		return "", fmt.Errorf(`cannot get the embedded ClickHouse engine: %w
There are three ways out:
  - install npm, which fetches it once
  - set CHDB_LIB_PATH to a copy of %s
  - give --clickhouse the DSN of a ClickHouse server`, err, LibraryName)
	}
	return path, nil
}

func findOrFetch(ctx context.Context, progress io.Writer) (string, error) {
	if path := os.Getenv("CHDB_LIB_PATH"); path != "" {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			path = filepath.Join(path, LibraryName)
		}
		if _, err := os.Stat(path); err != nil {
			return "", fmt.Errorf("CHDB_LIB_PATH: %w", err)
		}
		return filepath.Abs(path)
	}
	if binary, err := os.Executable(); err == nil {
		if path := filepath.Join(filepath.Dir(binary), LibraryName); exists(path) {
			return path, nil
		}
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	path := filepath.Join(cache, "skilltriage", "chdb-"+libraryVersion, LibraryName)
	if exists(path) {
		return path, nil
	}
	pkg, ok := platformPackage()
	if !ok {
		return "", fmt.Errorf("it is not published for %s/%s", runtime.GOOS, runtime.GOARCH)
	}
	return path, fetch(ctx, pkg, path, progress)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// fetch goes through npm, so that it uses whatever registry and proxy the user has set up.
// Processes that start together take turns, and path appears only once it is whole.
func fetch(ctx context.Context, pkg npmPackage, path string, progress io.Writer) error {
	work := path + ".download"
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	if exists(path) {
		return nil
	}
	if err := os.MkdirAll(work, 0o755); err != nil {
		return err
	}
	defer os.RemoveAll(work)

	fmt.Fprintf(progress, "Fetching the ClickHouse engine (about 180 MB, once) into %s ...\n", filepath.Dir(path))
	integrity, err := integrityOf(ctx, work, pkg)
	if err != nil {
		return err
	}
	name, err := npm(ctx, work, "pack", pkg.name+"@"+libraryVersion)
	if err != nil {
		return err
	}
	fmt.Fprintln(progress, "Unpacking it ...")
	unpacked := filepath.Join(work, LibraryName)
	if err := unpack(filepath.Join(work, name), integrity, unpacked); err != nil {
		return err
	}
	return os.Rename(unpacked, path)
}

// integrityOf returns the hash that the package must have.
func integrityOf(ctx context.Context, dir string, pkg npmPackage) (string, error) {
	if pkg.integrity != "" {
		return pkg.integrity, nil
	}
	integrity, err := npm(ctx, dir, "view", pkg.name+"@"+libraryVersion, "dist.integrity")
	if err == nil && !strings.HasPrefix(integrity, integrityPrefix) {
		err = fmt.Errorf("the registry gives no SHA-512 for %s, so a download cannot be verified", pkg.name)
	}
	return integrity, err
}

func npm(ctx context.Context, dir string, args ...string) (string, error) {
	var complaint bytes.Buffer
	cmd := exec.CommandContext(ctx, "npm", append(args, "--loglevel=error", "--json=false")...)
	cmd.Dir, cmd.Stderr = dir, &complaint
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("npm %s: %w %s", args[0], err, bytes.TrimSpace(complaint.Bytes()))
	}
	return string(bytes.TrimSpace(out)), nil
}

func unpack(tarball, integrity, dest string) error {
	packed, err := os.ReadFile(tarball)
	if err != nil {
		return err
	}
	sum := sha512.Sum512(packed)
	if integrityPrefix+base64.StdEncoding.EncodeToString(sum[:]) != integrity {
		return fmt.Errorf("%s does not have the expected hash, %s", filepath.Base(tarball), integrity)
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return err
	}
	archive := tar.NewReader(unzipped)
	for {
		header, err := archive.Next()
		if err != nil {
			return fmt.Errorf("find %s in %s: %w", LibraryName, filepath.Base(tarball), err)
		}
		if header.Name != "package/"+LibraryName {
			continue
		}
		file, err := os.Create(dest)
		if err != nil {
			return err
		}
		_, err = io.Copy(file, archive)
		return errors.Join(err, file.Sync(), file.Close())
	}
}
