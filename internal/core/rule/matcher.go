package rule

import (
	"regexp"
	"slices"
	"strings"
)

// Kind is what a matcher looks at, named as in a rules file.
type Kind string

// The kinds of matcher.
const (
	Command Kind = "command"
	Regex   Kind = "regex"
	Write   Kind = "write"
	Read    Kind = "read"
	Tool    Kind = "tool"
	Skill   Kind = "skill"
	Reply   Kind = "reply"
)

// kind is all that one kind of matcher does.
type kind struct {
	name Kind
	// lead stands before the pattern in a sentence.
	lead    string
	compile func(*Matcher) error
	// match appends the events of the call at a place. It is nil for a matcher that is not about calls.
	match func(m *Matcher, events []Event, t *turn, place int) []Event
	// lasts marks what puts text into the agent's context, which new work does not outdate.
	lasts bool
}

var kinds = []kind{
	{name: Command, compile: (*Matcher).compileCommand, match: (*Matcher).matchCommands},
	{name: Regex, lead: "a command matching ", compile: (*Matcher).compileRegexp, match: (*Matcher).matchRegexp},
	{name: Write, lead: "a write to ", compile: (*Matcher).compileGlob, match: (*Matcher).matchWrites},
	{name: Read, lead: "a read of ", compile: (*Matcher).compileGlob, match: (*Matcher).matchReads, lasts: true},
	{name: Tool, lead: "the tool ", compile: (*Matcher).compileName, match: (*Matcher).matchTool},
	{name: Skill, lead: "the skill ", compile: (*Matcher).compileName, match: (*Matcher).matchSkill, lasts: true},
	{name: Reply, lead: "a reply matching ", compile: (*Matcher).compileRegexp},
}

func kindNamed(name Kind) *kind {
	if i := slices.IndexFunc(kinds, func(k kind) bool { return k.name == name }); i >= 0 {
		return &kinds[i]
	}
	return nil
}

// Matchers matches what any one of them matches.
type Matchers []Matcher

func (ms Matchers) has(kinds ...Kind) bool {
	return slices.ContainsFunc(ms, func(m Matcher) bool { return slices.Contains(kinds, m.Kind) })
}

func (ms Matchers) only(kinds ...Kind) bool {
	return !slices.ContainsFunc(ms, func(m Matcher) bool { return !slices.Contains(kinds, m.Kind) })
}

func (ms Matchers) readText() bool {
	return slices.ContainsFunc(ms, func(m Matcher) bool { return m.Kind == Reply || m.narrowedByText() })
}

// Matcher picks out calls, or a reply.
type Matcher struct {
	Kind    Kind
	Pattern string
	Narrowing

	kind *kind
	// literal is in the searchable text of every call that is sure to match. Only calls that have it are looked at
	// closely, and those with a variable or a wildcard that have looseLiteral, if loose is set.
	literal, looseLiteral string
	loose                 bool
	// assignments and words are a command's, with the program first by its base name. A name is one word.
	assignments, words []wildcard
	regexp             *regexp.Regexp
	glob               string
	// looks says that the pattern is a command which only shows something.
	looks bool
}

// Narrowing is what a call must also fit.
type Narrowing struct {
	// Exact admits no further arguments.
	Exact bool
	// With must match what the call was given, and Without must not. Prints must match its output. Each may be nil.
	With, Without, Prints *regexp.Regexp
}

func (n *Narrowing) narrowedByText() bool {
	return n.With != nil || n.Without != nil || n.Prints != nil
}

// NewMatcher compiles a pattern of one of the kinds. Its error reads on from the name of the kind.
func NewMatcher(kind Kind, pattern string) (Matcher, error) {
	m := Matcher{Kind: kind, Pattern: pattern, kind: kindNamed(kind)}
	err := m.kind.compile(&m)
	return m, err
}

func (m *Matcher) compileName() error {
	m.words = []wildcard{newWildcard(m.Pattern)}
	m.literal = longestLiteral(m.words[0])
	return nil
}

func (m *Matcher) matchTool(events []Event, t *turn, place int) []Event {
	if m.words[0].matches(t.run.Calls[place].Name, true) {
		events = append(events, t.event(m, place, wholeCall))
	}
	return events
}

func (m *Matcher) matchSkill(events []Event, t *turn, place int) []Event {
	if m.namesSkill(skillOf(&t.run.Calls[place])) {
		events = append(events, t.event(m, place, wholeCall))
	}
	return events
}

// namesSkill takes a plugin's skill with or without the plugin's name.
func (m *Matcher) namesSkill(name string) bool {
	_, bare, prefixed := strings.Cut(name, ":")
	return name != "" && m.words[0].matches(name, true) || prefixed && m.words[0].matches(bare, true)
}

// longestLiteral returns the longest part of the pieces that reads the same in a call however it was quoted,
// spaced or given its folders, in lower case. It is ASCII, so that a database lowers the call as this package does.
func longestLiteral(pieces []string) (longest string) {
	for _, piece := range pieces {
		for part := range strings.FieldsFuncSeq(piece, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune("'\"`\\/$()", r) }) {
			if len(part) >= len(longest) {
				longest = part
			}
		}
	}
	return strings.ToLower(longest)
}

// wildcard is a word cut at each *, which stands for any text.
type wildcard []string

func newWildcard(pattern string) wildcard { return strings.Split(pattern, "*") }

func (w wildcard) matches(word string, fold bool) bool {
	if len(w) == 1 {
		return word == w[0] || fold && strings.EqualFold(word, w[0])
	}
	if fold {
		return newWildcard(strings.ToLower(strings.Join(w, "*"))).matches(strings.ToLower(word), false)
	}
	word, found := strings.CutPrefix(word, w[0])
	for i := 1; found && i < len(w)-1; i++ {
		_, word, found = strings.Cut(word, w[i])
	}
	return found && strings.HasSuffix(word, w[len(w)-1])
}
