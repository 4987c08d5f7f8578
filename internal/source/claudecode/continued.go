package claudecode

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/skilltriage/skilltriage/internal/source"
)

// isInEarlierFile reports whether a transcript beside this one has the line too, and began before this one.
// A session that is continued in a new file is copied from its last compaction on, which may be in the middle of a turn.
func (s *session) isInEarlierFile(l *line) bool {
	if s.in.Path == "" || l.uuid == "" {
		return false
	}
	folder := filepath.Dir(s.in.Path)
	entries, _ := os.ReadDir(folder)
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		info, err := entry.Info()
		return err == nil && info.Mode().IsRegular() && filepath.Ext(entry.Name()) == filepath.Ext(s.in.Path) &&
			!info.ModTime().Before(l.time) && s.hasAfterEarlierLines(filepath.Join(folder, entry.Name()), l.uuid)
	})
}

var (
	errFound    = errors.New("found")
	errNotOlder = errors.New("the file does not begin earlier")
)

func (s *session) hasAfterEarlierLines(path, uuid string) bool {
	file, err := source.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	begun := false
	err = source.EachLine(s.ctx, file, &source.Output{}, func(raw []byte, number int) error {
		if begun && !bytes.Contains(raw, []byte(uuid)) {
			return nil
		}
		switch l, _ := parseLine(raw, number); {
		case l.ownUUID == "":
		case !begun && !l.time.Before(s.beganAt):
			return errNotOlder
		case l.uuid == uuid:
			return errFound
		default:
			begun = true
		}
		return nil
	})
	return errors.Is(err, errFound)
}
