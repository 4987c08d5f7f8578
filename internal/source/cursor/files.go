package cursor

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/skilltriage/skilltriage/internal/source"
	"github.com/skilltriage/skilltriage/internal/source/session"
)

func (t *transcript) readSubagents() []subagent {
	subagents := []subagent{}
	if t.path == "" {
		return subagents
	}
	folder := filepath.Dir(t.path)
	if filepath.Base(folder) != t.ID {
		folder = filepath.Join(folder, t.ID)
	}
	entries, _ := os.ReadDir(filepath.Join(folder, "subagents"))
	for _, entry := range entries {
		s := subagent{id: strings.TrimSuffix(entry.Name(), ".jsonl")}
		if err := t.eachLine(filepath.Join(folder, "subagents", entry.Name()), func(l *line) { s.lines = append(s.lines, l) }); err == nil && s.lines != nil {
			subagents = append(subagents, s)
		}
	}
	return subagents
}

func (t *transcript) eachLine(path string, take func(l *line)) error {
	file, err := source.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	defer func(number int) { t.Line = number }(t.Line)
	return session.EachLine(t.ctx, t.Builder, file, take)
}

var punctuation = regexp.MustCompile(`[^a-z0-9]+`)

// encode spells a workspace's path as Cursor names its folder. That cannot be reversed.
func encode(dir string) string {
	return strings.Trim(punctuation.ReplaceAllString(strings.ToLower(dir), "-"), "-")
}

// locate finds the workspace from the name of the folder that holds its transcripts: on this machine's disk, or else above
// a path that a call names. Until then, that name stands for the project.
func (t *transcript) locate() {
	absolute, _ := filepath.Abs(t.path)
	folder, _, found := strings.Cut(filepath.ToSlash(absolute), "/"+transcripts+"/")
	if !found {
		return
	}
	t.Project = filepath.Base(folder)
	name := encode(t.Project)
	t.IsRoot = func(dir string) bool { return encode(dir) == name }
	t.Locate(findEncoded(filepath.VolumeName(absolute)+string(filepath.Separator), name), "")
}

// findEncoded returns the folder at or below dir whose path is encoded as name, or nothing.
func findEncoded(dir, name string) string {
	if encode(dir) == name {
		return dir
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		below := filepath.Join(dir, entry.Name())
		if entry.Type().IsRegular() || encode(entry.Name()) == "" || !strings.HasPrefix(name+"-", encode(below)+"-") {
			continue
		}
		if found := findEncoded(below, name); found != "" {
			return found
		}
	}
	return ""
}
