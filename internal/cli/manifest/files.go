package manifest

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/skilltriage/skilltriage/internal/cli/skilldir"
	"github.com/skilltriage/skilltriage/internal/core/skill"
)

// hashFiles returns the hash of every file that the skill in dir bundles, by path. Links are followed, so that a
// folder equals its copy in an image.
func hashFiles(dir string) (map[string]string, error) {
	hashes := map[string]string{}
	return hashes, hashInto(hashes, dir, "", nil)
}

// hashInto adds the file or folder at file under the key name. parents are the folders above it.
func hashInto(hashes map[string]string, file, name string, parents []fs.FileInfo) error {
	info, err := os.Stat(file)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil // A link to nothing gives the agent nothing.
	case err != nil:
		return err
	case info.Mode().IsRegular():
		hashes[name], err = hashFile(file)
		return err
	case !info.IsDir() || slices.ContainsFunc(parents, func(p fs.FileInfo) bool { return os.SameFile(p, info) }):
		return nil
	}
	entries, err := os.ReadDir(file)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		// macOS decomposes the accents in names, and JSON cannot hold bytes that are not UTF-8.
		key := path.Join(name, skilldir.Printable(norm.NFC.String(entry.Name())))
		if !bundled(key) {
			continue
		}
		if err := hashInto(hashes, filepath.Join(file, entry.Name()), key, append(parents, info)); err != nil {
			return err
		}
	}
	return nil
}

// bundled is false for what tools leave in a skill's folder, and for our own rules, which the agent never reads.
func bundled(name string) bool {
	switch path.Base(name) {
	case ".git", ".skillhub", ".DS_Store", "__pycache__":
		return false
	}
	return name != skilldir.RulesFile
}

// hashFile hashes a text file in its plain form, and any other as it is.
func hashFile(file string) (string, error) {
	data, err := os.ReadFile(file)
	content := string(data)
	if utf8.ValidString(content) && !strings.ContainsRune(content, 0) {
		content = skilldir.Plain(content)
	}
	return skill.Sum(content), err
}
