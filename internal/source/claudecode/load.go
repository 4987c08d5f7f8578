package claudecode

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/source"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/source/skillfile"
)

// load is a skill entering a context, or being asked to. Its At and LostAt point at the numbers of calls,
// which are given out when the turn ends.
type load struct {
	run.Injection
	// call is the Skill call that asked for it, and after the id of the prompt that did.
	call  *call
	after string
	// line is the id of the line that had the text.
	line string
	// file is set when the text was only read, and reading too in the turn that read it.
	file     string
	reading  *skillfile.Reading
	selected bool
	// filled says that the text has come, and awaited that it should be the next thing to come.
	filled, awaited bool
	// owed says that the transcript would have the text if the runtime had sent it.
	owed bool
	// separated says that the arguments have been told from the text, and named that an earlier turn settled the name.
	separated, named bool
	// guessed says that the runtime knew no skill of that name.
	guessed bool
	// dropped says that compaction took the text away.
	dropped bool
}

func (l *load) isTyped() bool { return l.Via == run.ViaUser }

// launched reports whether the runtime has agreed to load the skill.
func (l *load) launched() bool { return l.call == nil || l.call.answered && !l.call.failed }

// arrived is false for a skill that was asked for in vain, or whose agent went on without the text that it was owed.
func (l *load) arrived() bool { return l.filled || l.launched() && (l.awaited || !l.owed) }

// asked returns the load that a Skill call stands for, whether or not the call itself has been seen.
func (c *call) asked() *load {
	if c.load == nil {
		c.load = &load{Injection: run.Injection{Via: run.ViaModel, At: &c.I}, call: c, selected: true}
	}
	return c.load
}

func (s *session) askFor(c *call, name, args string) {
	l := c.asked()
	c.Skill, l.Name, l.Arguments, l.Agent, l.awaited = name, name, args, cmp.Or(l.Agent, c.Agent), !l.filled
	c.turn.add(l)
}

var builtIn = regexp.MustCompile(`is not a prompt-based skill|is a (?:built-in CLI|UI) command`)

// launch takes the result of a call that may have asked for a skill.
func (s *session) launch(c *call, text string, r result) {
	if r.forked {
		c.asked().Agent = r.agent
	}
	if c.load == nil && c.declared {
		return
	}
	switch {
	case c.failed && strings.Contains(text, "Unknown s"):
		c.asked().guessed = true
	case c.failed && builtIn.MatchString(text):
		c.asked().selected = false
	case !r.forked && strings.HasPrefix(text, "Launching "):
		// Subagents' lines and streams may leave out what the runtime injects.
		c.asked().owed = s.dialect == transcript && c.Agent == ""
	}
}

// takeBody reports whether an injected line is about a skill, and then takes its text.
func (s *session) takeBody(ln *line, texts []string) bool {
	text := strings.Join(texts, "\n")
	if name := skillName(source.Element(text, "command-name")); len(texts) > 1 && source.Element(texts[0], "skill-format") == "true" {
		s.turn.fill(s.turn.preload(name, ln.agent), strings.Join(texts[1:], "\n"))
		return true
	}
	l := s.owner(ln, text)
	switch {
	case l == nil:
		if !isRemark(text) {
			s.turn.excuse()
		}
		return false
	case strings.HasPrefix(text, "(Re-invocation of /"):
	case alreadyLoaded.MatchString(text):
		s.turn.reuse(l, &s.listing)
	case !l.filled:
		s.turn.fill(l, text)
		l.line = ln.ownUUID
		l.separateArguments()
		if isStub(l.Body) {
			l.Body, l.filled, l.separated, l.owed = "", false, false, true
		}
	}
	return true
}

// isStub reports whether what stands in the place of a skill's text is nothing, an announcement or an error.
func isStub(body string) bool {
	body = strings.TrimSpace(body)
	oneLine := !strings.Contains(body, "\n")
	return body == "" || body == "(no content)" || hasAnyPrefix(body, "<local-command-stderr>", "<tool_use_error>") ||
		oneLine && hasAnyPrefix(body, "Launching skill", "ARGUMENTS: ") ||
		strings.HasPrefix(body, "<command-message>") && strings.HasSuffix(body, ">")
}

// isRemark reports whether an injected text is one of the runtime's own, and so no skill's.
func isRemark(text string) bool {
	return hasAnyPrefix(text, stopFeedback, "This session is being continued", "<local-command-caveat>", "<command-message>", "[Image")
}

const stopFeedback = "Stop hook feedback"

// excuse notes that something came which may be the text of a skill that awaits one, or what it did in a subagent.
func (t *turn) excuse() {
	for _, l := range t.loads {
		l.owed = l.owed && !l.awaited
	}
}

// refuse notes that an error came in place of the text of a typed skill.
func (t *turn) refuse() {
	for _, l := range t.loads {
		if l.isTyped() && l.awaited && !l.filled {
			l.awaited, l.owed = false, true
			t.progress++
		}
	}
}

var alreadyLoaded = regexp.MustCompile(`\ASkill /\S+ (?:is already loaded above|was loaded earlier)`)

// owner finds the load whose text an injected line is.
func (s *session) owner(ln *line, text string) *load {
	if ln.call != "" {
		// Where calls share an id, the latest need not be the one.
		for _, l := range s.turn.loads {
			if l.awaited && !l.filled && l.call != nil && l.call.id == ln.call && !l.call.failed {
				return l
			}
		}
		if c := s.calls[ln.call]; c != nil && c.declared && c.Skill == "" {
			return nil
		}
		return s.callByID(ln.call).asked()
	}
	if isRemark(text) {
		return nil
	}
	// Streams and the first versions do not link a text to its call: it follows the call's result.
	unlinked := s.dialect == stream || strings.HasPrefix(text, baseHeader)
	for _, l := range s.turn.loads {
		typed := l.after != "" && (l.after == ln.parent || !s.turn.answered && strings.HasPrefix(text, baseHeader))
		if !l.filled && l.Agent == ln.agent && (typed || unlinked && l.awaited && l.call != nil && l.launched()) {
			if typed && strings.HasPrefix(text, "(Re-invocation of /") {
				l.after = ln.ownUUID
			}
			return l
		}
	}
	return nil
}

// stopAwaiting notes that an agent has begun another message, so that no text follows the results that it already has.
func (t *turn) stopAwaiting(ln *line) {
	for _, l := range t.loads {
		switch c := l.call; {
		case !l.awaited:
		case c == nil:
			l.awaited = ln.agent != ""
		case c.Agent == ln.agent && c.answered && (c.messageID == "" || c.messageID != ln.messageID):
			l.awaited = false
		}
	}
}

const baseHeader = "Base directory for this skill: "

func (t *turn) fill(l *load, text string) {
	if rest, found := strings.CutPrefix(text, baseHeader); found {
		l.Dir, text, _ = strings.Cut(rest, "\n")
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
func (t *turn) reuse(l *load, names *listing) {
	l.filled, l.separated = true, true
	t.progress++
	if earlier := t.latest(l, names); earlier != nil {
		earlier.separateArguments()
		l.Body, l.HasArguments, l.Version, l.Dir = earlier.Body, earlier.HasArguments, earlier.Version, earlier.Dir
	}
}

// latest returns the last other load that gave the same agent the same skill's text.
func (t *turn) latest(like *load, names *listing) *load {
	for _, l := range slices.Backward(t.loads) {
		if l != like && l.Body != "" && l.file == "" && l.Agent == like.Agent && names.nameOf(l) == names.nameOf(like) {
			return l
		}
	}
	return nil
}

// separateArguments takes off the arguments that the runtime appended to the text. If it did not append them,
// placeholders took them, and they are inside it.
func (l *load) separateArguments() {
	args := l.Arguments
	if l.separated || !l.filled || strings.TrimSpace(args) == "" {
		return
	}
	l.separated = true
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
