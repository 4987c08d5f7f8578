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

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source"
)

// subagent is what is known of one, and how far its file has been read.
type subagent struct {
	id, path string
	// from is the first line not yet read, and due when it was written, if that is known.
	from int
	due  time.Time
	// caller is the place of the call that started it, when this turn has one.
	caller      *place
	begun, done bool
	// named says that a call is known to have started it, located that its file has been sought, and read that it was found.
	named, located, read bool
	// researches says that it is of a kind that only looks around, and so follows no skill whose file it reads.
	researches bool
	// calls counts those on record, and cursor is where the next goes that a progress line has.
	calls  int
	cursor place
}

func (a *subagent) isIn(workflow string) bool { return filepath.Base(filepath.Dir(a.path)) == workflow }

type subagents struct {
	list []*subagent
	byID map[string]*subagent
	// searched says that the session's folder has been listed.
	searched bool
}

func (a *subagents) get(id string) *subagent {
	if a.byID == nil {
		a.byID = map[string]*subagent{}
	}
	if a.byID[id] == nil {
		a.byID[id] = &subagent{id: id}
		a.list = append(a.list, a.byID[id])
	}
	return a.byID[id]
}

// link notes that the call at a place started or resumed a subagent.
func (a *subagents) link(id string, caller place) *subagent {
	agent := a.get(id)
	agent.caller, agent.named = cmp.Or(agent.caller, &caller), true
	return agent
}

func (s *session) hasFile(agent *subagent) bool {
	if !agent.located && s.in.Path != "" && s.dialect == transcript {
		s.findSubagents()
		agent.located, agent.path = true, cmp.Or(agent.path, s.findElsewhere(agent))
	}
	return agent.path != ""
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
		if !s.hasFile(agent) {
			agent.caller, agent.done = nil, true
			continue
		}
		err := s.readSubagent(agent, next)
		agent.caller, agent.done = nil, !errors.Is(err, errLater)
		agent.read = err == nil || !agent.done
	}
}

// errLater stops the reading of a subagent's file at an instruction that belongs to a later turn.
var errLater = errors.New("the rest belongs to a later turn")

func (s *session) readSubagent(agent *subagent, next time.Time) error {
	file, err := source.Open(agent.path)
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
		case number < agent.from || l.kind == "progress":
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
	launch, t := value(source.Element(content, "forked-skill-launch")), s.turn
	name, agent := skillName(launch.field("skillName").text()), launch.field("agentId").text()
	if name == "" || agent == "" {
		return
	}
	t.progress++
	s.agents.link(agent, t.cursor)
	t.reach(replied)
	if typed := t.command(); typed != nil && !typed.filled {
		typed.Agent, typed.owed = agent, false
		return
	}
	args := strings.TrimSpace(strings.TrimPrefix(t.record.Request, "/"+name))
	t.add(&load{Injection: run.Injection{Name: name, Via: run.ViaUser, Agent: agent, Arguments: args}, selected: true})
}

var (
	subagentFile = regexp.MustCompile(`\Aagent-([\w-]+)\.jsonl(?:\.gz|\.zst)?\z`)
	extensions   = regexp.MustCompile(`\.jsonl(?:\.gz|\.zst)?\z`)
)

// folders returns where the session's other files may be: in a folder named like its file or, if that was renamed, by its id.
func (s *session) folders() []string {
	if s.in.Path == "" {
		return nil
	}
	folders := []string{extensions.ReplaceAllString(s.in.Path, "")}
	if filepath.IsLocal(s.id) && s.id == filepath.Base(s.id) {
		folders = append(folders, filepath.Join(filepath.Dir(s.in.Path), s.id))
	}
	return folders
}

func (s *session) findSubagents() {
	if s.agents.searched {
		return
	}
	s.agents.searched = true
	for _, folder := range s.folders() {
		// Most sessions have no such folder.
		_ = filepath.WalkDir(filepath.Join(folder, "subagents"), func(path string, entry fs.DirEntry, _ error) error {
			// The helpers that compact a conversation do no work of the run's.
			if m := subagentFile.FindStringSubmatch(filepath.Base(path)); m != nil && entry.Type().IsRegular() && !strings.HasPrefix(m[1], "acompact-") {
				s.agents.get(m[1]).path = path
			}
			return nil
		})
	}
}

// findElsewhere looks for a subagent's file outside the session's folder: beside the session, where version 2.0 put it,
// and, for a run that was copied from an earlier session, in the folders of the others.
func (s *session) findElsewhere(agent *subagent) string {
	dir, name := filepath.Dir(s.in.Path), "agent-"+agent.id+".jsonl"
	if agent.path != "" || !subagentFile.MatchString(name) {
		return ""
	}
	path := existing(filepath.Join(dir, name))
	if path == "" && s.opened.Sub(s.turn.record.Time) > time.Second {
		if found, _ := fs.Glob(os.DirFS(dir), "*/subagents/"+name); found != nil {
			path = filepath.Join(dir, found[0])
		}
	}
	return path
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
