package session

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source/project"
	"github.com/skilltriage/skilltriage/internal/source/skillfile"
)

// takeReads finds the skills' files among what a call returned.
func (b *Builder) takeReads(c *Call, r Result) {
	switch {
	case r.Status == run.Running:
	case c.kind == Shell:
		reads, alone := skillfile.ShellReads(c.Command, c.Dir)
		for _, read := range reads {
			text := read.Text(r.Text)
			succeeded := read.Succeeded(&c.Call, text)
			if r.Cut || r.Status != "" {
				read.From = 0
			}
			b.read(c, r.Message, read, text, succeeded, alone && c.Exit != nil && *c.Exit == 0)
		}
	case c.kind == Read && skillfile.Is(c.Path):
		read := skillfile.Read{File: skillfile.Resolve(b.cwd, c.Path), From: cmp.Or(r.From, 1), To: cmp.Or(r.To, EndOfFile)}
		if r.Cut {
			read.From = 0
		}
		if read.To != EndOfFile && !strings.HasSuffix(r.Text, "\n") {
			r.Text += "\n"
		}
		b.read(c, r.Message, read, r.Text, !r.Failed && r.Status == "", read.From == 1 && read.To == EndOfFile)
	}
}

// assumeReads takes it that a call returned the skills' files that it asked for, in a log that has no results.
func (b *Builder) assumeReads(c *Call) {
	var reads []skillfile.Read
	switch {
	case c.kind == Shell:
		reads, _ = skillfile.ShellReads(c.Command, c.Dir)
	case c.kind == Read && skillfile.Is(c.Path):
		reads = []skillfile.Read{{File: skillfile.Resolve(b.cwd, c.Path), From: 1, To: max(0, c.Offset-1) + c.limit}}
		if c.limit == 0 {
			reads[0].To = EndOfFile
		}
	}
	for _, read := range reads {
		// Whether a range held all of the file cannot be told, so it is given the benefit of the doubt.
		if !read.IsPeek("") {
			read.From, read.To = 1, EndOfFile
			b.read(c, "", read, "", true, false)
		}
	}
}

// read adds lines of a SKILL.md to what the call's agent has read of it. If exact, text is those lines and nothing else.
func (b *Builder) read(c *Call, message string, read skillfile.Read, text string, succeeded, exact bool) {
	name, listed := b.listedAt(read.File)
	switch {
	case !succeeded && listed:
		c.turn.choose(name)
		return
	case !succeeded, !listed && !b.isInstalled(read.File):
		return
	case !listed && exact:
		name = cmp.Or(skillfile.DeclaredName(text), name)
	}
	for _, e := range c.turn.loads {
		if e.file == read.File && e.Agent == c.Agent && !e.carried && e.presence == Kept && !e.reading.Whole() {
			e.reading.Extend(read, text, exact)
			return
		}
	}
	l := &load{file: read.File, reading: &skillfile.Reading{}}
	l.Load = Load{Injection: run.Injection{Name: name, Via: run.ViaRead, Dir: skillfile.Dir(read.File)}, Call: c, Message: message}
	l.reading.Extend(read, text, exact)
	b.add(l)
}

// listedAt returns the name of the skill that the listing places at a path, or else the name of its folder.
func (b *Builder) listedAt(file string) (name string, listed bool) {
	for _, skill := range b.listing {
		if skillfile.Same(file, skillfile.Slashed(skill.Location)) {
			return skill.Name, true
		}
	}
	return skillfile.Folder(file), false
}

// isInstalled reports whether a file lies where the runtime loads skills from.
func (b *Builder) isInstalled(file string) bool {
	if plugin, _ := skillfile.Plugin(file); plugin != "" {
		return true
	}
	name := skillfile.Folder(file)
	return slices.ContainsFunc(b.history[name], func(l *load) bool { return skillfile.Slashed(l.Dir) == skillfile.Dir(file) }) ||
		slices.ContainsFunc(b.runtime.SkillFolders, func(own string) bool {
			found, near := skillfile.Under(file, own, b.checkout.Root)
			return near || found && (b.isListed(name) || b.listing == nil && project.Within(file, b.checkout.Root))
		})
}

// settleReads takes back the reads of a turn that were not there to be followed, and gives the others their texts.
func (b *Builder) settleReads(t *turn) {
	files := map[string]map[string]bool{}
	for _, e := range t.loads {
		if e.reading == nil || e.carried {
			continue
		}
		if files[e.Agent] == nil {
			files[e.Agent] = map[string]bool{}
		}
		files[e.Agent][e.file] = true
		e.Body, e.Partial = e.reading.Body(), !e.reading.Whole()
	}
	t.loads = slices.DeleteFunc(t.loads, func(e *entry) bool {
		void := e.reading != nil && (b.work.Has(e.file) || !e.carried && (e.reading.IsPeek() || len(files[e.Agent]) >= skillfile.Sweep))
		if void {
			b.history[e.Name] = slices.DeleteFunc(b.history[e.Name], func(l *load) bool { return l == e.load })
		}
		return void
	})
}
