package redact

import (
	"regexp"
	"strings"
)

// value is the place of a value, without its quotes.
type value struct {
	span
	quoted bool
}

// quotes has the longer before the shorter. The first two are a shell's ways to put a single quote between single quotes.
var quotes = [...]string{`'"'"'`, `'\''`, `"""`, `'''`, `''`, `"`, `'`, "`"}

// valueAt returns the value that starts at s[at].
func valueAt(s string, at int) value {
	opening := at
	if isOneOf(byteAt(s, at), "brufNE@$") && isOneOf(byteAt(s, at+1), `"'`) && isAlnum(byteAt(s, at+2)) {
		opening++
	}
	for _, quote := range quotes {
		if strings.HasPrefix(s[opening:], quote) && (quote != `''` || isAlnum(byteAt(s, opening+2))) {
			return quotedValue(s, opening, quote)
		}
	}
	return value{span: bareValue(s, at)}
}

// quotedValue stops short where the quote may really have closed a string, as in
// grep "token=" f && make "x", or where the shell would run a part of the value.
func quotedValue(s string, opening int, quote string) value {
	start := opening + len(quote)
	end := closingQuote(s, start, quote)
	if end < 0 {
		if quote == "`" || !isAlnum(byteAt(s, start)) {
			return value{}
		}
		return value{bareValue(s, start), false}
	}
	text := s[start:end]
	spaced := strings.ContainsAny(text, " \t")
	switch {
	case quote == "`" && (spaced || looksOf(text) < mixed):
		return value{}
	case quote == `"` && (strings.Contains(text, "$(") && (spaced || strings.Contains(text, ")")) || strings.Count(text, "`") > 1):
		return value{bareValue(s, start), true}
	case len(quote) == 1 && mayClose(s, opening) && (spaced || isOneOf(s[start], ",+)]}.;:&|>")):
		return value{}
	}
	return value{span{start, end}, true}
}

// closingQuote returns where the string that starts at s[start] ends on its line, or -1.
func closingQuote(s string, start int, quote string) int {
	for at := start; at < min(len(s), start+maxValueBytes) && !isLineEnd(s[at]); at++ {
		if strings.HasPrefix(s[at:], quote) {
			return at
		}
		if s[at] == '\\' && quote != "'" {
			at++
		}
	}
	return -1
}

// mayClose reports whether the quote at s[at] may end a string that began earlier.
func mayClose(s string, at int) bool {
	if isOneOf(byteAt(s, at+1), " \t") {
		return true
	}
	before := lineBefore(s, at)
	// A name in quotes of its own, as in JSON, shows which side of a string this is.
	if strings.HasSuffix(strings.TrimRight(before, " :=>]"), s[at:at+1]) {
		return false
	}
	return len(before) == windowBytes || strings.Count(before, s[at:at+1])%2 == 1
}

// bareValue returns a value that has no quotes. It ends at white space, and at a sign that leads on to something else.
// Of a long one it returns a window, which is enough to judge it.
func bareValue(s string, start int) span { return bareValueWithin(s, start, start+windowBytes) }

func bareValueWithin(s string, start, limit int) span {
	end, depth := start, 0
	for end < min(len(s), limit) {
		size := valueBytes(s, end, &depth)
		if size == 0 {
			break
		}
		end += size
	}
	for end > start && isOneOf(s[end-1], ",.:") && byteAt(s, end-2) != '\\' && !strings.HasSuffix(s[start:end], "...") {
		end--
	}
	return span{start, end}
}

// valueBytes returns how many bytes at s[at] go on with a value without quotes, in which depth brackets are open.
func valueBytes(s string, at int, depth *int) int {
	c, next := s[at], byteAt(s, at+1)
	switch {
	case isAlnum(c):
		return 1
	case c <= ' ', c == '"', c == '`', c == '$' && isOneOf(next, "({"):
		return 0
	case c == '\\':
		if startsEscape(s, at) {
			return 0
		}
		return 2
	case c == '\'':
		if !isAlnum(next) || strings.Contains(lineBefore(s, at), "'") || strings.Contains(lineAfter(s, at+1), "'") {
			return 0
		}
	case isOneOf(c, operators):
		return joiningBytes(s, at)
	case isOneOf(c, "([{"):
		*depth++
	case isOneOf(c, ")]}"):
		opener := "([{"[strings.IndexByte(")]}", c)]
		if *depth == 0 && (!isAlnum(next) && !isOneOf(next, "!@#$%^*_") || strings.IndexByte(lineBefore(s, at), opener) >= 0) {
			return 0
		}
		*depth = max(0, *depth-1)
	}
	return 1
}

// startsEscape holds for a backslash that scan undoes, or that ends a line. A shell's backslash is part of a word.
func startsEscape(s string, at int) bool {
	_, size := escapeAt(s[at:])
	return size > 0 || byteAt(s, at+1) <= ' '
}

const operators = ";&|,<>"

// loneCommands are often run with no argument, or have a name that is not a word.
var loneCommands = setOf(`make ls env pwd exit true false done fi esac wait cat sh bash zsh tee base64 jq pytest tox just yarn npm psql mysql
	python python3 pip3 node pbcopy hostname whoami date amp`)

// statement matches the start of a subshell, or of an assignment in PowerShell.
var statement = regexp.MustCompile(`\A(?:\( ?[a-z./]{2,} |\$\w+ = )`)

// joiningBytes returns the size of the operators at s[at] if they stand inside a password, and 0 if they lead on to a
// command, a file, a parameter or a field.
func joiningBytes(s string, at int) int {
	const maxOperators = 3
	after := skip(s[:min(len(s), at+maxOperators+1)], at, operators)
	if after-at > maxOperators {
		return 0
	}
	operator, rest := s[at:after], lineAfter(s, after)
	piece := rest[:runOf(rest, func(c byte) bool { return isNameByte(c) || c == '.' || c == '/' })]
	rest = rest[len(piece):]
	if piece == "" {
		if rest == "" || isOneOf(rest[0], " \t\"'`\\~{[") || containsAny(rest[:min(2, len(rest))], "${", "$(") || statement.MatchString(rest) {
			return 0
		}
		return len(operator)
	}
	isWord, isSmall := isWordy(piece) && !isDigit(piece[0]), piece == strings.ToLower(piece)
	words := strings.SplitN(rest, " ", 3)
	switch {
	case isOneOf(piece[0], "./"), loneCommands[piece], strings.Contains(operator, ">&"):
		return 0
	case strings.HasPrefix(rest, "=") && (isWord || isSmall && isLetter(piece[0])):
		return 0
	case !isWord, operator == "&":
		return len(operator)
	case operator == ";" || operator == "|":
		takesArguments := len(words) > 1 && words[0] == "" && !isOneOf(byteAt(words[1], 0), "&|;#")
		if takesArguments && len(piece) > 1 && (isSmall || strings.Contains(piece, "-") || strings.Contains(words[1], "=")) {
			return 0
		}
		return len(operator)
	case operator == "," && !strings.HasPrefix(rest, ":"), len(operator) == 1 && len(piece) <= 2 && !strings.HasPrefix(rest, ">"):
		return len(operator)
	}
	return 0
}

// isCode reports whether a call, an index, a generic type or a literal in brackets starts at s[at].
// Spaced is for a value that stands apart from its name, as it does in most code.
func isCode(s string, at int, spaced bool) bool {
	line := lineAfter(s, at)
	size := runOf(line, func(c byte) bool { return isAlnum(c) || isOneOf(c, "_.:&*$?!") })
	callee, rest := line[:size], line[size:]
	bracket := strings.IndexByte("([{<", byteAt(rest, 0))
	if bracket < 0 {
		return strings.HasPrefix(rest, "->") && isWordy(strings.TrimLeft(callee, "$"))
	}
	closing := strings.IndexByte(rest, ")]}>"[bracket])
	switch {
	case closing == 1 && !isAlnum(byteAt(rest, 2)), len(rest) == 1:
		return true
	case closing < 0:
		return isOneOf(rest[1], " \"'`{[(\\") || isOneOf(rest[len(rest)-1], ",({[") || len(line) == windowBytes ||
			isWordy(callee) && (strings.Contains(callee, ".") || spaced && strings.Contains(rest, " "))
	case isAlnum(byteAt(rest, closing+1)) && (callee != "" || closing > 1):
		return false
	}
	callee = strings.Trim(callee, "$!?")
	return isWordy(callee) || spaced && (strings.Contains(callee, ".") || runOf(callee, isLower) >= 4 && !isDigit(callee[len(callee)-1]) ||
		callee == strings.ToLower(callee))
}
