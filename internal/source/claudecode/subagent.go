package claudecode

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/run"
	"github.com/skilltriage/skilltriage/internal/source"
)

// subagent is a file of a subagent's lines, and how far it has been read.
type subagent struct {
	id, path string
	// from is the first line not yet read, and due when it was written, if that is known.
	from int
	due  time.Time
	// caller is the place of the call that started it, when this turn has one.
	caller      *place
	begun, done bool
}

type subagents struct {
	list []*subagent
	// searched says that the session's folder has been listed.
	searched bool
}

func (a *subagents) get(id string) *subagent {
	i := slices.IndexFunc(a.list, func(agent *subagent) bool { return agent.id == id })
	if i < 0 {
		i, a.list = len(a.list), append(a.list, &subagent{id: id})
	}
	return a.list[i]
}

func (a *subagents) link(id string, c *call) {
	if agent := a.get(id); agent.caller == nil {
		agent.caller = new(c.place)
	}
}

// readSubagents adds to the turn what its subagents did: those that its calls name, and any other that began before
// the next prompt, as one does whose call was interrupted. Their calls go on counting after that prompt, until they
// get a new instruction.
func (s *session) readSubagents(next time.Time) {
	if s.in.Path == "" || s.dialect == stream || !s.turn.isRun() {
		return
	}
	s.findSubagents()
	// Reading one may add those that it started.
	for i := 0; i < len(s.agents.list); i++ {
		agent := s.agents.list[i]
		if agent.done || agent.caller == nil && !next.IsZero() && !agent.due.Before(next) {
			continue
		}
		err := s.readSubagent(agent, next)
		if agent.caller, agent.done = nil, !errors.Is(err, errLater); err != nil && agent.done {
			s.out.Skip("subagents whose transcript is missing or unreadable", s.turn.line)
		}
	}
}

// errLater stops the reading of a subagent's file at an instruction that belongs to a later turn.
var errLater = errors.New("the rest belongs to a later turn")

func (s *session) readSubagent(agent *subagent, next time.Time) error {
	file, err := source.Open(cmp.Or(agent.path, s.locate(agent)))
	if err != nil {
		return err
	}
	defer file.Close()
	s.turn.cursor = *cmp.Or(agent.caller, &place{})
	// A call that names the subagent is owed one instruction, whatever the clocks say.
	owed, runLine := agent.caller != nil, s.turn.line
	var own source.Output
	err = source.EachLine(s.ctx, file, &own, func(raw []byte, number int) error {
		l, valid := parseLine(raw, runLine)
		switch {
		case !valid:
			return source.ErrMalformed
		case number < agent.from:
			return nil
		case !owed && !next.IsZero() && !l.time.Before(next) && (!agent.begun || l.isInstruction()):
			agent.from, agent.due = number, l.time
			return errLater
		}
		l.agent, owed = agent.id, owed && !l.isInstruction()
		agent.begun = agent.begun || !l.time.IsZero()
		s.take(l)
		return s.failure
	})
	if err == nil && own.Skipped != nil {
		s.out.Skip("subagent transcripts with "+own.Skipped[0].Reason, runLine)
	}
	return err
}

func (l *line) isInstruction() bool {
	return l.kind == "user" && !l.machine && (!l.injected || l.root) &&
		!slices.ContainsFunc(l.blocks(), func(b block) bool { return b.kind == "tool_result" })
}

// instruct takes a subagent's instruction, which for a forked skill is the skill's text.
func (s *session) instruct(ln *line, text string) {
	t := s.turn
	i := slices.IndexFunc(t.loads, func(l *load) bool { return l.Agent == ln.agent && l.selected && !l.filled })
	switch rest, isSkill := strings.CutPrefix(text, baseHeader); {
	case i >= 0 && t.last[ln.agent] == nil:
		t.fill(t.loads[i], text)
	case isSkill && t.last[ln.agent] == nil:
		dir, _, _ := strings.Cut(rest, "\n")
		l := t.preload(skillName(lastSegment(dir)), ln.agent)
		t.fill(l, text)
		l.HasArguments = strings.Contains(text, "\n\nARGUMENTS: ")
	}
}

// launchFork takes the notice that a typed skill went to a subagent of its own.
func (s *session) launchFork(content string) {
	launch, t := value(element(content, "forked-skill-launch")), s.turn
	name, agent := skillName(launch.field("skillName").text()), launch.field("agentId").text()
	if name == "" || agent == "" {
		return
	}
	t.progress++
	s.agents.link(agent, &call{place: t.cursor})
	if typed := t.command(); typed != nil && !typed.filled {
		typed.Agent = agent
		return
	}
	args, _ := strings.CutPrefix(t.record.Request, "/"+name+" ")
	t.add(&load{Injection: run.Injection{Name: name, Via: run.ViaUser, Agent: agent}, args: args, selected: true})
}

var (
	subagentFile = regexp.MustCompile(`\Aagent-([\w-]+)\.jsonl(?:\.gz|\.zst)?\z`)
	extensions   = regexp.MustCompile(`\.jsonl(?:\.gz|\.zst)?\z`)
)

// findSubagents lists the session's folder, which is named like its file or, if that was renamed, by its id.
func (s *session) findSubagents() {
	if s.agents.searched {
		return
	}
	s.agents.searched = true
	for _, name := range [...]string{extensions.ReplaceAllString(filepath.Base(s.in.Path), ""), filepath.Base(s.id)} {
		// Most sessions have no such folder.
		_ = filepath.WalkDir(filepath.Join(filepath.Dir(s.in.Path), name, "subagents"), func(path string, entry fs.DirEntry, _ error) error {
			// The helpers that compact a conversation do no work of the run's.
			if m := subagentFile.FindStringSubmatch(filepath.Base(path)); m != nil && entry.Type().IsRegular() && !strings.HasPrefix(m[1], "acompact-") {
				s.agents.get(m[1]).path = path
			}
			return nil
		})
	}
}

// locate looks for a subagent's file outside the session's folder: beside the session, where version 2.0 put it,
// and, for a run that was copied from an earlier session, in the folders of the others.
func (s *session) locate(agent *subagent) string {
	dir, name := filepath.Dir(s.in.Path), "agent-"+agent.id+".jsonl"
	if agent.path != "" || !subagentFile.MatchString(name) {
		return ""
	}
	agent.path = existing(filepath.Join(dir, name))
	if agent.path == "" && s.opened.Sub(s.turn.record.Time) > time.Second {
		if found, _ := fs.Glob(os.DirFS(dir), "*/subagents/"+name); found != nil {
			agent.path = filepath.Join(dir, found[0])
		}
	}
	return agent.path
}

// existing returns the path under which a transcript is there, perhaps compressed, or "".
func existing(path string) string {
	for _, extension := range [...]string{"", ".gz", ".zst"} {
		if info, err := os.Stat(path + extension); err == nil && info.Mode().IsRegular() {
			return path + extension
		}
	}
	return ""
}

// parentOf returns the transcript of the session that a subagent's file belongs to.
func parentOf(path string, head []byte) string {
	if !subagentFile.MatchString(filepath.Base(path)) {
		return ""
	}
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if filepath.Base(dir) == "subagents" {
			return existing(filepath.Dir(dir) + ".jsonl")
		}
	}
	for raw := range bytes.Lines(head) {
		if l, _ := parseLine(bytes.TrimSpace(raw), 0); l.agent != "" && l.session != "" {
			return existing(filepath.Join(filepath.Dir(path), filepath.Base(l.session)+".jsonl"))
		}
	}
	return ""
}
