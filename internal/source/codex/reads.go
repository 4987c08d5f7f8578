package codex

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/shell"
	"github.com/skilltriage/skilltriage/internal/source"
	"github.com/skilltriage/skilltriage/internal/source/skillfile"
)

// skillWatch works out a run's loads from its steps. Codex has no tool for loading a skill: the model reads the file.
type skillWatch struct {
	record *run.Record
	loads  *source.Loads
	cwd    string
	files  skillFiles
	// work is the files that the session has worked on, up to the end of the run, and sweeps says that the run reads many.
	work     skillfile.Work
	sweeps   bool
	selected []string
	// readings are the loads that a further range of lines may yet add to.
	readings []*reading
}

type reading struct {
	skillfile.Reading
	skill listedSkill
	// at is the last call that the model made before the text arrived: the read, or one that it sent along with that.
	at      int
	arrived time.Time
}

// survey looks ahead over the run's calls for the signs that its reads are not there to be followed.
func (w *skillWatch) survey(steps []*step) {
	read, dialect := map[string]bool{}, shell.Bash
	if skillfile.IsDrivePath(skillfile.Slashed(w.cwd)) {
		dialect = shell.PowerShell
	}
	for _, s := range steps {
		if !s.mayReadSkill() {
			continue
		}
		dir := skillfile.Resolve(w.cwd, s.dir)
		if s.isCommand() {
			w.work.AddShell(s.call.Command, dir, dialect)
		}
		w.work.AddPatch(dir, s.call.Command)
		reads, _ := w.readsOf(s)
		for _, r := range reads {
			read[r.File] = true
		}
	}
	w.sweeps = len(read) >= skillfile.Sweep
}

func (w *skillWatch) choose(name string) {
	if !slices.Contains(w.selected, name) {
		w.selected = append(w.selected, name)
	}
}

func (w *skillWatch) add(load run.Injection) {
	w.record.Injected = append(w.record.Injected, load)
	w.loads.Hold(load)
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
	w.add(load)
}

func (w *skillWatch) compact() {
	w.close()
	w.loads.Compact()
	for i := range w.record.Injected {
		load := &w.record.Injected[i]
		load.LostAt = cmp.Or(load.LostAt, new(len(w.record.Calls)+1))
	}
}

// close turns the readings into loads.
func (w *skillWatch) close() {
	for _, r := range w.readings {
		if r.IsPeek() {
			continue
		}
		w.choose(r.skill.name)
		load := loadOf(r.skill)
		load.Via, load.At, load.Partial, load.Body = run.ViaRead, new(r.at), !r.Whole(), r.Body()
		w.add(load)
	}
	w.readings = nil
}

func (w *skillWatch) readsOf(s *step) (reads []skillfile.Read, alone bool) {
	switch dir := skillfile.Resolve(w.cwd, s.dir); {
	case s.isCommand():
		return skillfile.ShellReads(s.call.Command, dir)
	case s.call.Name == "read_file" && s.mayReadSkill():
		return []skillfile.Read{{File: skillfile.Resolve(dir, s.call.Path)}}, false
	}
	return nil, false
}

// inspect looks at the call that was just added to the record.
func (w *skillWatch) inspect(s *step) {
	for _, r := range w.readings {
		if s.start.Before(r.arrived) {
			r.at = s.call.I
		}
	}
	if !s.mayReadSkill() || !s.answered && !s.reported || w.sweeps {
		return
	}
	reads, alone := w.readsOf(s)
	for _, read := range reads {
		if !w.work.Has(read.File) {
			w.read(s, read, alone && !s.shared)
		}
	}
}

// read takes a read of a SKILL.md file. If alone, the call's output is the file's lines and nothing else.
func (w *skillWatch) read(s *step, read skillfile.Read, alone bool) {
	text := read.Text(s.text)
	found, known := w.files.at(read.File)
	switch succeeded := read.Succeeded(&s.call, text); {
	case !succeeded && known:
		w.choose(found.name)
		return
	case !succeeded, !known && !installed(read.File, w.cwd):
		return
	case !known:
		found = listedSkill{skillfile.Folder(read.File), read.File}
		if alone {
			found.name = cmp.Or(skillfile.DeclaredName(text), found.name)
		}
		if plugin, _ := skillfile.Plugin(read.File); plugin != "" {
			found.name = plugin + ":" + found.name
		}
		// The file's later lines do not repeat its name.
		w.files = append(w.files, found)
	}
	// Without an exit code, the output may be another command's that the script printed in this one's place.
	if s.call.Exit == nil && read.From == 1 && !strings.HasSuffix(":"+found.name, ":"+skillfile.DeclaredName(text)) {
		alone = false
	}
	if s.truncated || (s.script != nil && s.script.truncated) || s.call.Status != "" {
		read.From = 0
	}
	w.reading(found, s).Extend(read, text, alone)
}

func (w *skillWatch) reading(skill listedSkill, s *step) *reading {
	if i := slices.IndexFunc(w.readings, func(r *reading) bool { return r.skill.name == skill.name }); i >= 0 {
		return w.readings[i]
	}
	w.readings = append(w.readings, &reading{skill: skill, at: s.call.I, arrived: s.answeredAt})
	return w.readings[len(w.readings)-1]
}
