package claudecode

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/run"
	"github.com/skilltriage/skilltriage/internal/skill"
)

// load is a skill entering a context, or being asked to. Its At and LostAt point at the numbers of calls,
// which are given out when the turn ends.
type load struct {
	run.Injection
	// call is the Skill call that asked for it, and after the id of the prompt that did.
	call  *call
	after string
	args  string
	// dir is the skill's folder, if known, and file is set when the text was only read.
	dir, file string
	selected  bool
	// filled says that the text has come, and awaited that it should be the next thing to come.
	filled, awaited bool
	// dropped says that compaction took the text away.
	dropped bool
}

func (l *load) isTyped() bool { return l.Via == run.ViaUser }

// arrived is false for a skill that was asked for in vain. One that was launched is loaded even if its text is not in the file.
func (l *load) arrived() bool {
	return l.filled || l.call == nil || l.call.answered && !l.call.failed
}

// asked returns the load that a Skill call stands for, whether or not the call itself has been seen.
func (c *call) asked() *load {
	if c.load == nil {
		c.load = &load{Injection: run.Injection{Via: run.ViaModel, At: &c.I}, call: c, selected: true}
	}
	return c.load
}

func (s *session) askFor(c *call, name, args string) {
	l := c.asked()
	c.Skill, l.Name, l.args, l.Agent, l.awaited = name, name, args, cmp.Or(l.Agent, c.Agent), !l.filled
	c.turn.add(l)
}

// takeBody reports whether an injected line is about a skill, and then takes its text.
func (s *session) takeBody(ln *line, texts []string) bool {
	text := strings.Join(texts, "\n")
	if name := skillName(element(text, "command-name")); len(texts) > 1 && element(texts[0], "skill-format") == "true" {
		s.turn.fill(s.turn.preload(name, ln.agent), strings.Join(texts[1:], "\n"))
		return true
	}
	l := s.owner(ln, text)
	switch {
	case l == nil:
		return false
	case strings.HasPrefix(text, "(Re-invocation of /"):
	case alreadyLoaded.MatchString(text):
		s.turn.reuse(l, s.listing.fold)
	case !l.filled:
		s.turn.fill(l, text)
	}
	return true
}

var alreadyLoaded = regexp.MustCompile(`\ASkill /\S+ (?:is already loaded above|was loaded earlier)`)

// owner finds the load whose text an injected line is.
func (s *session) owner(ln *line, text string) *load {
	if ln.call != "" {
		if c := s.calls[ln.call]; c != nil && c.declared && c.Skill == "" {
			return nil
		}
		return s.callByID(ln.call).asked()
	}
	if hasAnyPrefix(text, "Stop hook feedback", "This session is being continued", "<local-command-caveat>", "<command-message>", "[Image") {
		return nil
	}
	// Streams and the first versions do not link a text to its call: it follows the call's result.
	unlinked := s.dialect == stream || strings.HasPrefix(text, baseHeader)
	for _, l := range s.turn.loads {
		typed := l.after != "" && (l.after == ln.parent || !s.turn.answered && strings.HasPrefix(text, baseHeader))
		if !l.filled && l.Agent == ln.agent && (typed || unlinked && l.awaited && l.arrived()) {
			if typed && strings.HasPrefix(text, "(Re-invocation of /") {
				l.after = ln.ownUUID
			}
			return l
		}
	}
	return nil
}

// stopAwaiting notes that an agent has spoken again, so that no text follows the results that it already has.
func (t *turn) stopAwaiting(agent string) {
	for _, l := range t.loads {
		if l.awaited && l.call.Agent == agent && l.call.answered {
			l.awaited = false
		}
	}
}

const baseHeader = "Base directory for this skill: "

func (t *turn) fill(l *load, text string) {
	if rest, found := strings.CutPrefix(text, baseHeader); found {
		l.dir, text, _ = strings.Cut(rest, "\n")
		// Before a horizontal rule the blank line stays, so that the rule is not taken for frontmatter.
		if !strings.HasPrefix(text, "\n---") {
			text = strings.TrimPrefix(text, "\n")
		}
	}
	l.Body, l.filled = text, true
	t.size += len(text)
	t.progress++
}

// reuse gives a load the text that its agent already has, which the runtime does not send twice.
func (t *turn) reuse(l *load, fold func(string) string) {
	l.filled = true
	t.progress++
	if earlier := t.latest(l, fold); earlier != nil {
		earlier.separateArguments()
		l.Body, l.HasArguments, l.Version, l.dir, l.args = earlier.Body, earlier.HasArguments, earlier.Version, earlier.dir, ""
	}
}

// latest returns the last other load that gave the same agent the same skill's text.
func (t *turn) latest(like *load, fold func(string) string) *load {
	for _, l := range slices.Backward(t.loads) {
		if l != like && l.Body != "" && l.file == "" && l.Agent == like.Agent && l.name(fold) == like.name(fold) {
			return l
		}
	}
	return nil
}

// separateArguments takes off the arguments that the runtime appended to the text. If it did not append them,
// placeholders took them, and they are inside it.
func (l *load) separateArguments() {
	args := l.args
	l.args = ""
	if strings.TrimSpace(args) == "" {
		return
	}
	for _, appended := range [...]string{args, strings.TrimSpace(args)} {
		if body, found := strings.CutSuffix(l.Body, "\n\nARGUMENTS: "+appended); found {
			l.Body = body
			return
		}
	}
	l.HasArguments = slices.ContainsFunc(strings.Fields(args), func(word string) bool {
		return strings.Contains(l.Body, strings.Trim(word, `"'`))
	})
}

// preload adds a skill that an agent was given without asking.
func (t *turn) preload(name, agent string) *load {
	l := &load{Injection: run.Injection{Name: name, Via: run.ViaPreload, Agent: agent, At: t.lastCall(agent)}}
	t.add(l)
	return l
}

var (
	fileStart  = regexp.MustCompile(`(?m)^---[ \t]*\r?\n[\w-]+:`)
	openingTag = regexp.MustCompile(`\A\s*<([\w-]+)>`)
)

// loadFromHook takes a whole SKILL.md out of the context that a hook added, often inside a tag and after a preface.
func (s *session) loadFromHook(ln *line, text string) {
	if m := openingTag.FindStringSubmatch(text); m != nil {
		if end := strings.LastIndex(text, "</"+m[1]+">"); end >= 0 {
			text = text[:end]
		}
	}
	at := fileStart.FindStringIndex(text)
	if at == nil {
		return
	}
	file := text[at[0]:]
	if front := skill.ReadFrontmatter(file); front.Description != "" && skillName(front.Name) != "" {
		s.turn.fill(s.turn.preload(skillName(front.Name), ln.agent), file)
	}
}

// compact marks what an agent has loaded as lost from its next call on.
func (t *turn) compact(agent string) {
	t.progress++
	for _, l := range t.loads {
		if l.Agent == agent && l.arrived() {
			l.dropped = true
		}
	}
}

// reattach takes a skill that the runtime put back after compaction. A text that it cut is no version, and is not kept.
func (s *session) reattach(ln *line, name, text string) {
	t := s.turn
	t.progress++
	l := &load{Injection: run.Injection{Name: skillName(name), Via: run.ViaCarried, Agent: ln.agent, At: t.lastCall(ln.agent)}}
	earlier := t.latest(l, s.listing.fold)
	switch {
	case strings.Contains(text, "[... skill content truncated for compaction"):
		l.Partial = true
		if earlier != nil {
			l.Version, l.dir = earlier.Version, earlier.dir
		}
	case earlier != nil && earlier.LostAt == nil:
		earlier.dropped = false
		return
	default:
		// The call that had the arguments is gone, so a suffix cannot be told from the text.
		t.fill(l, text)
		l.HasArguments = strings.Contains(text, "\n\nARGUMENTS: ")
	}
	t.add(l)
}
