package claudecode

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/source/project"
	"github.com/skilltriage/skilltriage/internal/source/skillfile"
)

// shown is what a call returned to the model.
type shown struct {
	text string
	// With measured, text is the lines from..to of a file, as the runtime counted them.
	measured bool
	from, to int
}

// maxReadLines is where the Read tool stops unless it is told otherwise.
const maxReadLines = 2000

var numberedLine = regexp.MustCompile(`\A *\d+(?:→|\t)`)

func show(result value, text string) *shown {
	file := result.field("file")
	if !file.is('{') {
		return &shown{text: text}
	}
	number := func(name string) int { return *cmp.Or(file.field(name).number(), new(0)) }
	s := &shown{text: file.field("content").text(), measured: true, from: max(1, number("startLine"))}
	capped := file.field("truncatedByTokenCap").isTrue() || result.field("truncatedByTokenCap").isTrue()
	switch s.to = s.from + number("numLines") - 1; {
	case capped:
		s.from, s.to = 0, 0
	case s.to >= number("totalLines"):
		s.to = skillfile.EndOfFile
	}
	return s
}

// file returns the lines that a Read call returned.
func (s *shown) file() string {
	if s.measured {
		return s.text
	}
	// Subagents' lines have only what the model saw: numbered lines, and perhaps a reminder after them.
	var content strings.Builder
	for row := range strings.Lines(s.text) {
		prefix := numberedLine.FindString(row)
		if prefix == "" {
			break
		}
		content.WriteString(row[len(prefix):])
	}
	return content.String()
}

// lastNumber returns the number of the last line that the model saw.
func (s *shown) lastNumber() (last int) {
	for row := range strings.Lines(s.text) {
		number, _ := strconv.Atoi(strings.Trim(numberedLine.FindString(row), " →\t"))
		last = max(last, number)
	}
	return last
}

// isWhole reports whether a Read call returned all of its file.
func (s *shown) isWhole(windowed bool) bool {
	if s.measured {
		return s.from == 1 && s.to == skillfile.EndOfFile
	}
	return !windowed && s.file() != "" && strings.Count(s.text, "\n") < maxReadLines-1
}

// loadFromRead records the reads of SKILL.md files in a call, once both it and its result are there.
// A read that says only that the file is unchanged loads nothing.
func (s *session) loadFromRead(c *call) {
	if !c.declared || c.shown == nil {
		return
	}
	shown := c.shown
	c.shown = nil
	switch {
	case c.isShell():
		reads, alone := skillfile.ShellReads(c.Command, c.cwd)
		for _, read := range reads {
			s.readByShell(c, read, read.Text(shown.text), alone)
		}
	case c.Name == "Read" && skillfile.Is(c.Path) && !c.failed && shown.file() != "":
		read := skillfile.Read{File: skillfile.Resolve(c.cwd, c.Path), From: shown.from, To: shown.to}
		whole := shown.isWhole(c.windowed)
		// The last line comes without its line end, and would not be counted if it is empty.
		ending := "\n"
		if whole {
			read.From, read.To, ending = 1, skillfile.EndOfFile, ""
		} else if !shown.measured {
			read.To = shown.lastNumber()
		}
		s.reading(c, read.File, shown.file()).Extend(read, shown.file()+ending, whole)
	}
}

// trimmedLines is how many blank lines the runtime may have trimmed off the ends of a command's output.
const trimmedLines = 3

// shellRemark matches what the runtime puts into a command's output, or in its place.
var shellRemark = regexp.MustCompile(`(?m)^(?:Shell cwd was reset to |<system-reminder>|\(\w+ completed with no output\))`)

func (s *session) readByShell(c *call, read skillfile.Read, text string, alone bool) {
	if c.Status == run.Running || !read.Succeeded(&c.Call, text) {
		return
	}
	reading := s.reading(c, read.File, text)
	if c.Status != "" || savedOutput.MatchString(text) || cutMark.MatchString(text) {
		read.From = 0
	}
	if read.To != skillfile.EndOfFile {
		text += strings.Repeat("\n", trimmedLines)
	}
	reading.Extend(read, text, alone && read.From == 1 && !c.failed && !shellRemark.MatchString(text))
}

// reading returns what a call's agent has read of a file: a new load, unless the call goes on with one that is not whole.
func (s *session) reading(c *call, file, text string) *skillfile.Reading {
	t := c.turn
	t.progress++
	for _, l := range slices.Backward(t.loads) {
		if l.file == file && l.Agent == c.Agent && l.reading != nil && !l.reading.Whole() && !l.dropped {
			return l.reading
		}
	}
	l := &load{Injection: run.Injection{Via: run.ViaRead, At: &c.I, Agent: c.Agent, Dir: skillfile.Dir(file)}, file: file}
	l.reading, l.filled = &skillfile.Reading{}, true
	// A skill goes by its folder's name, except that the name in its frontmatter wins in a plugin, and works elsewhere.
	folder, declared := skillfile.Folder(file), skill.ReadFrontmatter(text).Name
	if plugin, _ := skillfile.Plugin(file); plugin != "" || s.listing.has(declared) && !s.listing.has(folder) {
		folder = cmp.Or(declared, folder)
	}
	l.Name = skillName(folder)
	t.add(l)
	return l.reading
}

// surveyors returns the agents that read skills' files in the turn to learn about them: many at once, or as research.
func (s *session) surveyors(t *turn) map[string]bool {
	files, surveyors := map[string]map[string]bool{}, map[string]bool{}
	for _, l := range t.loads {
		if l.reading == nil {
			continue
		}
		if files[l.Agent] == nil {
			files[l.Agent] = map[string]bool{}
		}
		files[l.Agent][l.file] = true
		surveyors[l.Agent] = len(files[l.Agent]) >= skillfile.Sweep || l.Agent != "" && s.agents.get(l.Agent).researches
	}
	return surveyors
}

// isInstalled reports whether a file that was read lies where the runtime loads skills from.
func (s *session) isInstalled(l *load) bool {
	listed := s.listing.has(l.Name)
	own, near := skillfile.Under(l.file, ".claude", s.checkout.Root)
	// Installers keep a skill in the folder that runtimes share, and link to it.
	_, shared := skillfile.Under(l.file, ".agents", s.checkout.Root)
	switch {
	case s.skillDirs[skillfile.Dir(l.file)]:
		return true
	case own:
		return near || listed || project.Within(l.file, s.checkout.Root) && !s.listing.complete
	case shared:
		return listed
	case strings.Contains(l.file, "/.claude/plugins/marketplaces/"), strings.Contains(l.file, "/skills-plugin/"):
		return listed || !s.listing.complete
	}
	plugin, _ := skillfile.Plugin(l.file)
	return plugin != "" && !strings.Contains(l.file, "/.codex/")
}
