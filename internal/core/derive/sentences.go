package derive

import (
	"regexp"
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/rule"
)

// readBan reads "Never run `x`". It is certain only if nothing narrows it and it is addressed to this agent.
func (r *reader) readBan(s *sentence) {
	clause := s.clause()
	spans := s.spans(clause)
	first := slices.IndexFunc(spans, func(sp span) bool { return says().Ban.MatchString(sp.before) || says().SoftBan.MatchString(sp.before) })
	if first < 0 || says().Without.MatchString(clause) {
		return
	}
	last := first
	for last+1 < len(spans) && listed.MatchString(spans[last+1].before) && len(spans[last+1].before)-len(spans[last].before) < len("‹100›, and then ") {
		last++
	}
	rest := spans[last].after
	plain := says().Ban.MatchString(spans[first].before) && says().BanEnd.MatchString(rest) && !narrowing.MatchString(rest) &&
		!s.labelled() && !hedged(s.text[:len(s.text)-len(clause)]) && !s.aside() && !s.underCondition() && !s.forOthers() && !r.narrowedNext(s)
	for _, sp := range spans[first : last+1] {
		commands := commandsIn(sp.code)
		if len(commands) != 1 || !slices.ContainsFunc(s.commands(clause), func(c command) bool { return c == commands[0] }) {
			continue
		}
		c := commands[0]
		spec := Spec{Mode: rule.Forbid, Calls: Match{Commands: []string{c.literal}, Exact: says().Exact.MatchString(c.literal)}, Scope: rule.Once}
		if says().Destructive.MatchString(c.literal) {
			spec.Scope = ""
		}
		whole := !strings.ContainsAny(sp.code, "|&;>") && (!c.open || spec.Scope == "") && strings.HasPrefix(sp.code, strings.Fields(c.literal)[0]) || c.script != "" && !c.open
		// A harmless command that one step bans is often right in the work around that step.
		local := spec.Scope == rule.Once && slices.ContainsFunc(s.scopes(), func(in *scope) bool { return in.step })
		r.add(s, plain && whole && !local && !r.askedElsewhere(s, c), spec)
	}
}

var (
	narrowing = regexp.MustCompile(`(?i)\b(?:unless|without|except|until|only|if|when)\b`)
	exception = regexp.MustCompile(`(?i)^(?:unless|except|exceptions?|only|the only|if)\b`)
)

// narrowedNext reports whether the next sentence of the paragraph makes an exception.
func (r *reader) narrowedNext(s *sentence) bool {
	i := slices.Index(s.in.sentences, s) + 1
	return i < len(s.in.sentences) && !strings.Contains(r.body[min(s.end, s.in.sentences[i].start):s.in.sentences[i].start], "\n\n") &&
		exception.MatchString(s.in.sentences[i].text)
}

// askedElsewhere reports whether the text also tells the agent to run a banned command, so that the ban cannot be general.
func (r *reader) askedElsewhere(ban *sentence, banned command) bool {
	return slices.ContainsFunc(r.sentences, func(s *sentence) bool {
		return s != ban && !s.annotated && slices.ContainsFunc(r.toldBy(s), func(c command) bool { return strings.HasPrefix(c.literal+" ", banned.literal+" ") })
	})
}

// forOthers reports whether the sentence stands in words for a subagent or a person.
func (s *sentence) forOthers() bool {
	return slices.ContainsFunc(s.scopes(), func(in *scope) bool {
		own := in.sentences[0] == s
		return in.level > 1 && says().Others.MatchString(in.title) || !own && says().Others.MatchString(in.lead)
	}) || says().Others.MatchString(s.text[:len(s.text)-len(s.clause())]) || strings.ContainsAny(s.text, `"“”`)
}

// readAfterEdit reads "After editing any `.md` file, run `x`".
func (r *reader) readAfterEdit(s *sentence) {
	rest, found := says().AfterEdit.after(s.text)
	if !found {
		return
	}
	lead := s.text[:len(s.text)-len(rest)]
	subject, order := rest, says().AfterEdit.ReplaceAllString(lead, "")
	if at := orderStart.FindStringIndex(rest); at != nil {
		subject, order = rest[:at[0]], order+rest[at[0]:]
	}
	files, narrowed := filesIn(s.spelled(subject))
	commands := heads(s.told(order))
	if files == nil {
		return
	}
	sure := !narrowed && !hedged(order) && !s.annotated && !s.aside() && !s.underCondition() && !s.forOthers() &&
		says().Imperative.MatchString(strings.TrimLeft(label.ReplaceAllString(order, ""), ", "))
	for _, head := range commands {
		spec := r.demand(s, head)
		spec.If, spec.Since = Match{Writes: files}, Match{Writes: files}
		r.add(s, sure, spec)
	}
}

// orderStart is where "After editing …" or "Before …" gives way to what is to be done.
var orderStart = regexp.MustCompile(`(?i)(?:[,:] ?| )(?:always |first |you must |make sure to )*(?:re-?)?(?:run|execute|read|look|check|verify)\b|:$`)

// readGuard reads what is to be done before an action, whether the sentence names that or a heading or an introduction above it.
func (r *reader) readGuard(s *sentence) {
	action, order, rest := s.guarded(s.text)
	var source *scope
	for _, in := range s.scopes() {
		if action.patterns() == nil {
			action, rest = in.guarded()
			source, order = in, s.text
		}
	}
	if action.patterns() == nil || s.in.quoted || hedged(order) {
		return
	}
	order = strings.TrimLeft(label.ReplaceAllString(order, ""), ", ")
	imperative := says().Imperative.MatchString(order) || s.fenced != nil && source != nil
	sure := imperative && !s.labelled() && !hedged(rest) && !qualified.MatchString(rest) && !s.annotated && !s.aside() &&
		!s.underCondition() && !s.forOthers() && (source == nil && !r.narrowedNext(s) || source != nil && !excuses(s.in) && !hedged(s.text))
	guard := func(spec Spec, sure bool) {
		spec.Before, spec.Scope = action, rule.InUse
		// What a skill for certain files asks before a commit, it asks of commits that have such files.
		if action.Writes == nil {
			spec.Since.Writes = filesChanged(source)
			spec.If.Writes = r.files
		}
		if spec.Since.Writes != nil {
			spec.If = spec.Since
		}
		r.add(s, sure, spec)
	}
	for _, head := range heads(s.told(order)) {
		if !slices.Contains(action.Commands, head) && (imperative || source == nil) {
			guard(r.demand(s, head), sure)
		}
	}
	if files := s.references(); len(files) == 1 && says().Read.MatchString(order) {
		guard(Spec{Mode: rule.Step, Calls: Match{Reads: files}}, !hedged(rest) && !qualified.MatchString(rest) && !s.aside() && !s.underCondition())
	}
}

var afterChange = regexp.MustCompile(`(?i)\bafter (?:any|every|each|making) (.+?) (?:changes?|edits?)\b`)

// filesChanged returns the files after any change to which a section, which may be nil, says that it holds.
func filesChanged(section *scope) []string {
	for i := 0; section != nil && i < min(4, len(section.sentences)); i++ {
		s := section.sentences[i]
		if m := afterChange.FindStringSubmatch(s.text); m != nil {
			if files, _ := filesIn(s.spelled(m[1])); files != nil {
				return files
			}
		}
	}
	return nil
}

// qualified is what follows an action and narrows it, as in "before committing changes to the schema".
var qualified = regexp.MustCompile(`(?i)^\s*(?:\w+ )?(?:to|that|which|with|in|on|of|for|from|touching|involving)\b`)

// guarded finds "before" and an action in text. It returns the action, the text without them, and the words after the action.
func (s *sentence) guarded(text string) (action Match, order, rest string) {
	if m := says().Without.FindStringSubmatch(label.ReplaceAllString(text, "")); m != nil && text == s.text {
		action, rest = s.actionAt(m[1])
		return action, "run " + label.ReplaceAllString(text, "")[strings.LastIndex(m[0], "‹"):], rest
	}
	if !strings.Contains(strings.ToLower(text), "before") && !strings.Contains(strings.ToLower(text), "prior") {
		return Match{}, "", ""
	}
	for _, at := range says().Before.FindAllStringIndex(text, -1) {
		action, rest = s.actionAt(text[at[1]:])
		if action.patterns() == nil || negated.MatchString(text[:at[0]]) {
			continue
		}
		end := len(rest)
		if next := clauseEnd.FindStringIndex(rest); next != nil {
			end = next[0]
		}
		return action, text[:at[0]] + rest[end:], rest[:end]
	}
	return Match{}, "", ""
}

var clauseEnd = regexp.MustCompile(`[,:;.]| [-–—] `)

// guarded returns the action that a section's heading, its first sentence or a list's introduction puts its content before.
func (in *scope) guarded() (action Match, rest string) {
	texts := []string{in.title, in.lead}
	for _, heading := range says().ActionHeadings {
		if heading.Says.MatchString(in.title) {
			texts[0] = "before " + heading.Action
		}
	}
	for i, text := range texts {
		if text == "" || in.step || codeMark.MatchString(text) && i > 0 {
			continue
		}
		action, order, rest := in.sentences[0].guarded(text)
		// A heading such as "Mistakes to fix before committing" lists something else than what to run.
		if action.patterns() != nil && (i > 0 || len(strings.Fields(order)) <= 2) {
			return action, rest
		}
	}
	return Match{}, ""
}

var writing = regexp.MustCompile(`(?i)^(?:writ|edit|chang|modify|touch)(?:e|ing)? (?:any )?(?:code|files?|anything)\b`)

// actionAt reads the action at the start of text, with those joined to it by "or", and returns the words after them.
func (s *sentence) actionAt(text string) (action Match, rest string) {
	if at := writing.FindStringIndex(text); at != nil {
		return Match{Writes: []string{"**"}}, text[at[1]:]
	}
	for rest = text; ; {
		next, _ := strings.CutPrefix(rest, " or ")
		commands, length := s.commandAt(next)
		if commands == nil {
			return action, rest
		}
		action.Commands, rest = append(action.Commands, commands...), next[length:]
	}
}

func (s *sentence) commandAt(text string) (commands []string, length int) {
	if spans := s.spans(text); len(spans) > 0 && spans[0].before == "" {
		code := spans[0].code
		if found := commandsIn(code); len(found) == 1 && (looksLikeCommand(code) || programName.MatchString(code) && !strings.Contains(code, ".")) {
			return []string{found[0].guard()}, len(text) - len(spans[0].after)
		}
	}
	return actionNamed(text)
}

// actionNamed returns the commands of the action that prose names at the start of text, and the length of its words.
func actionNamed(text string) (commands []string, length int) {
	for _, action := range says().Actions {
		for _, at := range action.Says.FindAllStringIndex(text, 1) {
			if at[0] == 0 && at[1] > length {
				commands, length = action.Commands, at[1]
			}
		}
	}
	if length > 0 && strings.HasPrefix(strings.ToLower(text[length:]), " message") {
		return nil, 0
	}
	return commands, length
}

// guard returns the pattern for a command as a guarded action, where a flag such as --apply may be what makes it one.
func (c command) guard() string {
	for _, flag := range strings.Fields(strings.TrimPrefix(c.literal, c.head)) {
		if strings.HasPrefix(flag, "--") && says().Consequential.MatchString(flag) || flag == "--prod" || flag == "--production" {
			return c.head + " " + flag
		}
	}
	return c.head
}

var bundled = regexp.MustCompile(`(?:^|/)scripts/[\w./-]+$|SKILL_DIR|PLUGIN_ROOT|^\$PLACEHOLDER/`)

// readScripts holds each script that came with the skill to being able to start. It is never required for being there.
func (r *reader) readScripts(s *sentence) {
	for _, c := range append(s.commands(s.text), s.fenced...) {
		if bundled.MatchString(c.script) && scriptFile.MatchString(c.script) {
			r.note(s, Certain, Spec{Mode: rule.Starts, Calls: Match{Commands: strings.Fields(c.head)[:1]}})
		}
	}
}

var directive = regexp.MustCompile(`(?i)^(?:always|never|do not|don't|avoid|prefer|use|keep|write|add|ask|check|ensure|make|explain|include|follow|report|` +
	`identify|read|run|create|verify|confirm|show|tell|return|stop|wait|set|give|choose|name|put|remove|fix|list|review|summari[sz]e)\b|\bmust\b`)

// readRest proposes a plain order to run a command, observes whatever else the sentence names, and leaves the remainder to a reader.
func (r *reader) readRest(s *sentence) {
	named := func(m Match) bool {
		return slices.ContainsFunc(r.found[s], func(in Instruction) bool {
			return in.Spec.Mode != rule.Starts && strings.HasPrefix(in.Spec.Calls.patterns()[0]+" ", m.patterns()[0]+" ") ||
				slices.Contains(in.Spec.Before.Commands, m.patterns()[0])
		})
	}
	told := heads(r.toldBy(s))
	order := len(told) == 1 && r.english && says().Imperative.MatchString(s.clause()) && !strings.HasPrefix(s.clause(), "‹") &&
		!s.annotated && !s.aside() && !s.underCondition() && !s.labelled() && !hedged(s.text)
	for _, m := range s.names() {
		switch {
		case named(m):
		case order && slices.Equal(m.Commands, told):
			spec := r.demand(s, told[0])
			spec.Scope = rule.Once
			r.note(s, Proposed, spec)
		case m.Reads != nil && r.english && says().Read.MatchString(s.clause()) && !hedged(s.text) && !s.underCondition():
			r.note(s, Proposed, Spec{Mode: rule.Step, Calls: m})
		default:
			r.note(s, Observed, Spec{Mode: rule.Step, Calls: m})
		}
	}
}

var skillMention = regexp.MustCompile(`(?i)^ skill\b`)

// names returns a matcher for each command, file, tool and skill that the sentence names.
func (s *sentence) names() (all []Match) {
	for _, head := range heads(append(s.commands(s.text), s.fenced...)) {
		all = append(all, Match{Commands: []string{head}})
	}
	for _, file := range s.references() {
		all = append(all, Match{Reads: []string{file}})
	}
	for _, sp := range s.spans(s.text) {
		switch name := strings.TrimPrefix(sp.code, "/"); {
		case toolName.MatchString(sp.code):
			all = append(all, Match{Tools: []string{sp.code}})
		case skillName.MatchString("/"+name) && (skillMention.MatchString(sp.after) || strings.HasSuffix(sp.before, "skill ")):
			all = append(all, Match{Skills: []string{name}})
		}
	}
	return all
}
