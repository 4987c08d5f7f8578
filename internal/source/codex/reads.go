package codex

import (
	"regexp"
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/run"
	"github.com/skilltriage/skilltriage/internal/source"
)

var (
	lineNumber = regexp.MustCompile(`(?m)^(?: *\d+\t| {7}$)`)
	nameField  = regexp.MustCompile(`\A\x{feff}?---\r?\n(?:[^\n]*\n)*?name: *["']?([^"'\r\n]+)`)
)

// skillWatch works out a run's loads from its steps. Codex has no tool for loading a skill: the model reads the file.
type skillWatch struct {
	record *run.Record
	loads  *source.Loads
	cwd    string
	files  skillFiles
	// listed says that files holds every skill that was on offer.
	listed   bool
	selected []string
	// readings are the loads that a further range of lines may yet add to.
	readings []*reading
}

// reading is one skill's file as far as it has been read.
type reading struct {
	name string
	at   int
	// covered counts the lines that were read from the first on, and lines holds them unless any is unknown.
	covered int
	lines   []string
	whole   bool
}

func (w *skillWatch) choose(name string) {
	if !slices.Contains(w.selected, name) {
		w.selected = append(w.selected, name)
	}
}

func (w *skillWatch) inject(load run.Injection) {
	w.close()
	if calls := len(w.record.Calls); calls > 0 {
		load.At = new(calls)
	} else {
		// The model never acted on the copy that this one supersedes.
		w.record.Injected = slices.DeleteFunc(w.record.Injected, func(old run.Injection) bool { return old.Name == load.Name })
	}
	if load.Via != run.ViaCarried {
		w.choose(load.Name)
	}
	w.loads.Add(w.record, load)
}

func (w *skillWatch) compact() {
	w.close()
	w.loads.Compact(w.record, len(w.record.Calls)+1)
}

// close turns the readings into loads.
func (w *skillWatch) close() {
	for _, r := range w.readings {
		w.loads.Add(w.record, run.Injection{Name: r.name, Via: run.ViaRead, At: new(r.at), Partial: !r.whole, Body: strings.Join(r.lines, "")})
	}
	w.readings = nil
}

// inspect looks at the call that was just added to the record.
func (w *skillWatch) inspect(s *step) {
	dir := resolve(w.cwd, s.dir)
	if s.call.Name == "read_file" && s.mayReadSkill() {
		w.read(s, fileRead{file: resolve(dir, s.call.Path), given: s.call.Path}, false)
	}
	if !s.isCommand() || (!s.mayReadSkill() && !strings.Contains(s.call.Command+s.dir, "scripts")) {
		return
	}
	use := inspectShell(s.call.Command, dir)
	for _, read := range use.reads {
		w.read(s, read, len(use.reads) == 1 && !use.noisy && !s.shared)
	}
	for _, program := range use.programs {
		// Codex itself counts this as using the skill, though the model has seen none of its text.
		if name, ok := w.files.owning(program); ok && s.call.Status != run.Denied {
			if _, held := w.loads.Held(name); !held {
				w.reading(name, s)
			}
		}
	}
}

// read takes a read of a SKILL.md file. If alone, the call's output is the file's lines and nothing else.
func (w *skillWatch) read(s *step, read fileRead, alone bool) {
	if !s.answered && !s.reported {
		return
	}
	text := s.text
	if read.numbered {
		text = lineNumber.ReplaceAllString(text, "")
	}
	name, known := w.files.at(read.file)
	switch succeeded := read.succeeded(s, text); {
	case !succeeded && known:
		w.choose(name)
		return
	case !succeeded:
		return
	case !known && !installed.MatchString(read.file) && (w.listed || !strings.Contains(read.file, "/skills/")):
		// This file is being worked on, or is an example.
		return
	case !known:
		name = folderName(read.file)
		if declared := declaredName(text); alone && declared != "" {
			name = declared
		}
	}
	// Without an exit code, the output may be another command's that the script printed in this one's place.
	if s.call.Exit == nil && read.from == 1 && !strings.HasSuffix(":"+name, ":"+declaredName(text)) {
		alone = false
	}
	if s.truncated || (s.script != nil && s.script.truncated) || s.call.Status != "" {
		read.from = 0
	}
	w.reading(name, s).extend(read, text, alone)
}

func declaredName(text string) string {
	if match := nameField.FindStringSubmatch(text); match != nil {
		return strings.TrimSpace(match[1])
	}
	return ""
}

// succeeded tells from the output whether the file was printed, since the exit code may be unknown or another command's.
func (read fileRead) succeeded(s *step, text string) bool {
	given := read.given[strings.LastIndex(read.given, unknownPart)+1:]
	for _, complaint := range [...]string{": No such file", "' for reading: ", ": Permission denied", ": Is a directory", ": Operation not permitted"} {
		if strings.Contains(text, given+complaint) {
			return false
		}
	}
	switch {
	case s.call.Status == run.Denied:
		return false
	case s.call.Exit != nil && *s.call.Exit == 0:
		return true
	case read.from == 1:
		return strings.Contains(text, "name:")
	}
	return s.call.Exit == nil && s.call.Status == ""
}

func (w *skillWatch) reading(name string, s *step) *reading {
	w.choose(name)
	if i := slices.IndexFunc(w.readings, func(r *reading) bool { return r.name == name }); i >= 0 {
		return w.readings[i]
	}
	w.readings = append(w.readings, &reading{name: name, at: s.call.I})
	return w.readings[len(w.readings)-1]
}

// extend adds a range of lines that begins within or right after those read so far.
// The file is whole once a range comes back shorter than it was asked for.
func (r *reading) extend(read fileRead, text string, alone bool) {
	if read.from == 0 || read.from > r.covered+1 || read.to < read.from {
		return
	}
	lines := slices.Collect(strings.Lines(text))
	ends := len(lines) < read.to-read.from+1
	if r.whole && (len(r.lines) > 0 || !ends) || (!ends && read.to <= r.covered) {
		return
	}
	switch {
	case alone && len(r.lines) >= read.from-1:
		r.lines = append(r.lines[:read.from-1], lines...)
	case ends:
		// The text so far would pass for the whole.
		r.lines = nil
	}
	r.covered, r.whole = read.to, ends
}
