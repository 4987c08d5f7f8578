package derive

import (
	"regexp"
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/shell"
)

// command is a command as a skill's text writes it.
type command struct {
	// head is the program and its subcommands, which any way of running it has. literal goes on up to the first placeholder.
	head, literal string
	// open says that a placeholder follows literal.
	open bool
	// looks says that it only shows something.
	looks bool
	// script is the path of the script that it runs, if it runs one.
	script string
}

const placeholder = "$PLACEHOLDER"

var (
	placeholders = regexp.MustCompile(`\$\((?:[^()]|\([^()]*\))*\)|<[\w/.][^<>\n]*>|\$?\{+[^{}\n]*\}+|(?:^|\s)\[[^\]\n]*\]|\s(?:\.\.\.|…)(?:\s|$)`)
	programName  = regexp.MustCompile(`^[a-z][a-z0-9_+-]*(?:\.[a-z]+)?$`)
	subcommand   = regexp.MustCompile(`^[a-z][a-z0-9:_-]*$`)
	scriptFile   = regexp.MustCompile(`\.(?:sh|bash|py|js|mjs|cjs|ts|rb|ps1|pl)$`)
	prompt       = regexp.MustCompile(`(?m)^\s*[$%] `)
	control      = regexp.MustCompile(`(?m)^\s*#|\s#\s|^\s*(?:if|case|for|while)\s|\|\|`)
)

// runWords stand between a package manager and a script's name, or may be left out.
var runWords = map[string]string{"npm": "run", "pnpm": "run", "yarn": "run", "bun": "run"}

// commandsIn returns the commands of a shell line, without those that only serve them.
func commandsIn(line string) (commands []command) {
	line = placeholders.ReplaceAllStringFunc(line, func(found string) string {
		return found[:len(found)-len(strings.TrimLeft(found, " \t\n"))] + placeholder + found[len(strings.TrimRight(found, " \t\n")):]
	})
	parsed := shell.Parse(line, shell.Bash)
	for i := range parsed {
		c, ok := newCommand(&parsed[i])
		if ok && !slices.ContainsFunc(commands, func(other command) bool { return other.literal == c.literal }) {
			commands = append(commands, c)
		}
	}
	return commands
}

func newCommand(parsed *shell.Command) (c command, ok bool) {
	words := parsed.Innermost()
	program := shell.BaseName(words[0])
	if scriptFile.MatchString(program) || strings.Contains(words[0], "/") {
		c.script = words[0]
	}
	if !programName.MatchString(strings.ToLower(program)) || c.script == "" && !programName.MatchString(program) || says().Plumbing[program] {
		return c, false
	}
	head, literal, heading := []string{program}, []string{program}, true
	for _, word := range words[1:] {
		if strings.ContainsAny(word, "$*\"' \n<>|&;()#") || word != strings.ToLower(word) && word == strings.ToUpper(word) && word[0] != '-' && word != "HEAD" {
			c.open = true
			break
		}
		literal, heading = append(literal, word), heading && subcommand.MatchString(word) && len(head) < headWords(program)
		if heading && (len(head) > 1 || runWords[program] != word) {
			head = append(head, word)
		}
	}
	c.head, c.literal, c.looks = strings.Join(head, " "), strings.Join(literal, " "), parsed.OnlyLooks()
	return c, true
}

// headWords is how many words name a command of a program. Git's further words are branches and files.
func headWords(program string) int {
	if program == "git" || program == "make" || runWords[program] != "" {
		return 2
	}
	return 3
}

// fencedCommands returns the commands of a code block, and whether it has comments or branches.
// A block that is not marked as shell holds commands only if it starts with one that is known.
func fencedCommands(block string, isShell bool) (commands []command, annotated bool) {
	if prompt.MatchString(block) {
		var typed strings.Builder
		for line := range strings.Lines(block) {
			if prompt.MatchString(line) {
				typed.WriteString(prompt.ReplaceAllString(line, ""))
			}
		}
		block, isShell = typed.String(), true
	}
	first, _, _ := strings.Cut(strings.TrimSpace(block), "\n")
	if !isShell && !looksLikeCommand(first) {
		return nil, false
	}
	code, _, _ := strings.Cut(block, "<<")
	return commandsIn(block), control.MatchString(code)
}

// looksLikeCommand reports whether a piece of code is a command even with no verb to say so.
func looksLikeCommand(code string) bool {
	words := strings.Fields(code)
	switch {
	case len(words) == 0:
		return false
	case says().Programs[words[0]]:
		return len(words) > 1
	case scriptFile.MatchString(words[0]):
		return strings.HasPrefix(words[0], "./") || strings.Contains(words[0], "scripts/")
	}
	return len(words) > 1 && subcommand.MatchString(words[0]) && (subcommand.MatchString(words[1]) || strings.HasPrefix(words[1], "--")) &&
		!strings.ContainsAny(code, "=(;") && !strings.HasSuffix(words[0], ":") && !says().English[words[0]] && !keywords[words[0]]
}

var keywords = map[string]bool{"import": true, "export": true, "func": true, "type": true, "var": true, "const": true, "let": true,
	"package": true, "return": true, "async": true, "await": true, "class": true, "def": true, "throw": true, "defer": true}

// commands returns those of a part of the sentence's text.
func (s *sentence) commands(part string) (commands []command) {
	told := false
	for _, sp := range s.spans(part) {
		told = says().Run.MatchString(sp.before) || told && listed.MatchString(sp.before)
		// One word is a command only after a verb, and a file's name is none.
		oneWord := !strings.Contains(sp.code, " ") && !scriptFile.MatchString(sp.code)
		other := isToolOrSkill(sp.code) || oneWord && (strings.Contains(sp.code, ".") || invoked.MatchString(sp.before) || skillMention.MatchString(sp.after))
		if told && !other || looksLikeCommand(sp.code) {
			commands = append(commands, commandsIn(sp.code)...)
		}
	}
	return commands
}

// invoked is said of tools, functions and skills as well as of commands.
var invoked = regexp.MustCompile(`(?i)(?:invoke|call)\w*(?: the)? $`)

// listed is what stands between two items of a list of commands.
var listed = regexp.MustCompile(`›(?:,|,? (?:and|or|then|and then))? $`)

func heads(commands []command) (list []string) {
	for _, c := range commands {
		if !slices.Contains(list, c.head) {
			list = append(list, c.head)
		}
	}
	return list
}

var (
	toolName  = regexp.MustCompile(`^mcp__[\w-]+$|^(?:AskUserQuestion|TodoWrite|WebFetch|WebSearch|EnterPlanMode|ExitPlanMode|Task|Agent)$`)
	skillName = regexp.MustCompile(`^/[a-z][\w:-]+$`)
	reference = regexp.MustCompile(`(?:^|[\s(/])((?:references?|docs|resources|assets|templates|examples)/[\w./-]*\w\.\w+)`)
	document  = regexp.MustCompile(`^(?:\./)?([\w-]+(?:/[\w.-]+)*\.(?:md|txt))(?:#.*)?$`)
)

func isToolOrSkill(code string) bool {
	return toolName.MatchString(code) || skillName.MatchString(code)
}

// references returns the files of the skill that the sentence names.
func (s *sentence) references() (files []string) {
	if !s.namesAnything() {
		return nil
	}
	for _, m := range reference.FindAllStringSubmatch(s.spelled(codeMark.ReplaceAllStringFunc(s.text, s.hideCommands)), -1) {
		files = append(files, m[1])
	}
	for _, sp := range s.spans(s.text) {
		if m := document.FindStringSubmatch(sp.code); m != nil && says().Read.MatchString(s.clause()) {
			files = append(files, m[1])
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

func (s *sentence) hideCommands(mark string) string {
	if code := s.spans(mark)[0].code; strings.Contains(code, " ") || strings.Contains(code, "://") {
		return ""
	}
	return " " + mark
}
