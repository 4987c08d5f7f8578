package redact

import (
	"regexp"
	"strings"
)

// mention is a name that suggests a secret, where it stands in a text.
type mention struct {
	s    string
	name span
	kind kind
	// lower is the name in lower case.
	lower string
}

// named finds the value of the variable, flag, field, parameter, header or element whose name covers s[at].
func named(s string, at int) []span {
	name := span{runStart(s, at, maxNameBytes, isNameByte), at + runOf(s[at:min(len(s), at+maxNameBytes)], isNameByte)}
	if !isOneOf(byteAt(s, name.end), "=: \t\r\n\"'`<>(*]?,%") || byteAt(s, name.start-1) == '$' && !isOneOf(byteAt(s, skipBlanks(s, name.end)), "=") {
		return nil
	}
	// An escape such as \n is no part of the name.
	if byteAt(s, name.start-1) == '\\' && name.start < at {
		name.start++
	}
	m := mention{s: s, name: name}
	m.kind = m.classify()
	if m.kind == ordinary {
		return nil
	}
	m.lower = strings.ToLower(name.of(s))
	if secrets := m.paired(); secrets != nil {
		return secrets
	}
	return m.assigned()
}

// classify also reads what stands before a name that says little by itself, as in "API key", tls.key and ?key=.
func (m mention) classify() kind {
	name, before := m.name.of(m.s), byteAt(m.s, m.name.start-1)
	if !strings.EqualFold(strings.TrimLeft(name, "-"), "key") && !strings.EqualFold(name, "token") {
		return classify(name)
	}
	if before == ' ' || before == '.' {
		owner := m.s[runStart(m.s, m.name.start-1, maxNameBytes, isLetter):m.name.end]
		if k := classify(owner); k == certain {
			return k
		}
	}
	if before == '?' || before == '&' || m.isFlag() || name == "KEY" {
		return max(classify(name), doubtful)
	}
	return classify(name)
}

func (m mention) isFlag() bool { return m.s[m.name.start] == '-' && isNameByte(m.s[m.name.start+1]) }

func (m mention) inCapitals() bool { return m.name.of(m.s) == strings.ToUpper(m.lower) }

func (m mention) isPassword() bool {
	return containsAny(m.lower, "password", "passwd", "passphrase", "passcode")
}

// sign is what stands between a name and its value.
type sign int

const (
	noSign sign = iota
	// tight is the = of a shell, a URL or a log.
	tight
	// setting is the white space after a flag, or after a name in a command that sets one.
	setting
	// spaced is the : of YAML and JSON, and the = of code and of INI files.
	spaced
	// blank is white space alone.
	blank
	// hint is anything else after which a value may come: a default, a table's cell, or "is".
	hint
	// operator is a hint in code, after which only a string is a value: a comparison, a fallback or a call.
	operator
)

// signs has the longer before the shorter.
var signs = []struct {
	text string
	sign sign
}{
	{"::", noSign}, {"===", operator}, {"==", operator}, {"!==", operator}, {"!=", operator}, {":=", spaced}, {"?=", spaced}, {"=>", spaced}, {":-", hint},
	{"=", tight}, {"%3D", tight}, {":**", spaced}, {":", spaced}, {"||", operator}, {"??", operator}, {"(", operator}, {"| ", hint}, {"│", hint}, {"-> ", hint},
	{"is: ", hint}, {"is ", hint}, {"was ", hint}, {"to ", hint}, {"set to ", hint},
}

var (
	// declaredType matches what stands between a name and its value in password: str = "x".
	declaredType = regexp.MustCompile(`\A(?:: ?| )&?(?i:(?:'static )?str(?:ing)?|secretstr|optional\[str\])\?? ?= ?`)
	// whose matches the words between a name and its value in "the password for admin is x", and in a prompt.
	whose = regexp.MustCompile(`\A (?:(?:is \w+ )?(?i:for|of) (?:\S+ ){0,3}?(?:\S+:|is|=)|\d:) +`)
)

// signAfter returns the sign that follows the name, and where the value starts.
func (m mention) signAfter() (sign, int) {
	s := m.s
	if head := declaredType.FindString(window(s, m.name.end)); head != "" {
		return spaced, m.name.end + len(head)
	}
	if head := whose.FindString(window(s, m.name.end)); head != "" {
		return hint, m.name.end + len(head)
	}
	closed := skip(s, m.name.end, "\"'`]*")
	at := skipBlanks(s, closed)
	if closed > m.name.end && byteAt(s, at) == ',' && strings.HasSuffix(strings.TrimRight(lineBefore(s, m.name.start), `"'#. `), "(") {
		return operator, skipBlanks(s, at+1)
	}
	for _, candidate := range signs {
		if !strings.HasPrefix(s[at:], candidate.text) {
			continue
		}
		end := at + len(candidate.text)
		switch {
		case candidate.sign == tight && at == closed:
			return tight, end
		case candidate.sign == tight:
			return spaced, skipBlanks(s, end)
		case candidate.text == "(" && at > m.name.end:
			return noSign, at
		case candidate.text == ":" && at > closed && isLetter(byteAt(s, end)):
			// This is a symbol of Ruby's, or a parameter of SQL.
			return noSign, at
		}
		return candidate.sign, skipBlanks(s, end)
	}
	if at > closed {
		return blank, at
	}
	return noSign, at
}

// assigned finds the value that follows the name.
func (m mention) assigned() []span {
	sign, at := m.signAfter()
	if sign == noSign || m.isPlace() {
		return nil
	}
	if sign == blank && m.takesNextWord() {
		at = skipContinuation(m.s, at)
		if byteAt(m.s, at) == '-' {
			return nil
		}
		sign = setting
	}
	if secrets, isHeader := m.header(at); isHeader {
		return secrets
	}
	if secrets := m.structured(sign, at); secrets != nil {
		return secrets
	}
	// Prose has a plain word after most names, and it is not worth a closer look.
	if plain := runOf(window(m.s, at), isLower); sign >= blank && plain < 12 && byteAt(m.s, at+plain) <= ' ' || isCode(m.s, at, sign > setting) {
		return nil
	}
	v := valueAt(m.s, at)
	if v.start == v.end {
		return nil
	}
	return m.kindFor(sign, v).keep(m.s, v.span)
}

// isPlace holds where the name is part of a path, an address or a test's verdict, and a colon after it assigns nothing.
func (m mention) isPlace() bool {
	s, before := m.s, byteAt(m.s, m.name.start-1)
	if byteAt(s, m.name.end) != ':' {
		return m.name.of(s) == "PASS" && byteAt(s, m.name.end) != '=' || before == '/' && byteAt(s, m.name.end) == ' '
	}
	return before == '/' || before == ':' && !isOneOf(byteAt(s, m.name.end+1), ` "'`) || m.name.of(s) == "PASS" || m.name.of(s) == "Pass"
}

// kindFor lowers the name's kind by as much as its surroundings resemble prose or code.
func (m mention) kindFor(sign sign, v value) kind {
	text, k := v.of(m.s), m.kind
	given := sign == setting || sign == tight && m.isFlag()
	switch {
	case sign == operator && !v.quoted, sign == setting && !v.quoted && startsSentence(m.s, v.span):
		return ordinary
	case given && strings.HasSuffix(m.lower, "token"), sign == tight && m.lower == "pwd":
		return certain
	case given:
		return k
	case !v.quoted && isExpression(text) && (sign != tight || !m.inCapitals() || hasWord(text, codeWords)):
		return ordinary
	case !v.quoted && sign != tight && (nextField.MatchString(text) || m.isStatement(v)):
		return ordinary
	case sign == blank && v.quoted && m.isPassword():
		return k
	case sign == blank && (!m.isPassword() && !m.inCapitals() || strings.Contains(text, "/")):
		return m.bareMention(text)
	case sign >= blank:
		return min(k, likely)
	case sign == tight && m.inCapitals():
		return k
	case repeatsName(m.lower, text):
		return ordinary
	case v.quoted:
		return k
	case sign == tight && !m.isArgument(v), sign == spaced && (m.fillsLine(v) || m.fillsHeader(v)):
		return k
	}
	return min(k, likely)
}

// startsSentence holds for the word after a flag in "--token requires a value".
func startsSentence(s string, word span) bool {
	next := s[skipBlanks(s, word.end):]
	next = next[:runOf(window(next, 0), isNameByte)]
	return (sentenceWords[word.of(s)] || sentenceWords[next] || next == "a") && runOf(word.of(s), isLower) == word.end-word.start
}

// bareMention is the kind of a name that only white space parts from the next word.
func (m mention) bareMention(next string) kind {
	if m.kind != certain && !strings.HasSuffix(m.lower, "token") || strings.Contains(next, "/") && !m.inCapitals() || strings.HasSuffix(m.lower, "secret") && strings.Contains(next, "-") {
		return ordinary
	}
	return doubtful
}

var (
	fieldPath       = regexp.MustCompile(`\A[&*]?[A-Za-z_]\w*(?:(?:[?!]?\.|::)[A-Za-z_]\w*)+[!?]?\z`)
	startsWithField = regexp.MustCompile(`\A[a-z_]{3,}\.[a-z_]{3,}`)
	nextField       = regexp.MustCompile(`\A[a-z][a-z_]{2,15}=(?:[^=]|\z)`)
	typeName        = regexp.MustCompile(`\A[A-Z]\w*(?:String|Str|Type|Field|Bytes|Hash|Text|Data|Input|Token|Key|Error|Config|Options)\??\z|\A[&*]`)
)

// isExpression reports whether text is a field of an object.
func isExpression(text string) bool {
	return len(text) < maxJudgedBytes && fieldPath.MatchString(text) && isWordy(strings.NewReplacer("?", "", "!", "").Replace(text))
}

// repeatsName holds for password=password in a call, and for a label or a constant such as "password": "Password".
func repeatsName(name, text string) bool {
	if len(text) > maxNameBytes {
		return false
	}
	return strings.EqualFold(strings.Join(splitWords(nil, name), ""), strings.Join(splitWords(nil, text), "")) && isWordy(text)
}

// isStatement holds for an assignment whose value can only be an expression, since code would have quoted a secret.
func (m mention) isStatement(v value) bool {
	sign := strings.TrimSpace(m.s[m.name.end:v.start])
	return sign == ":=" && !m.inCapitals() || sign == "=" && startsWithField.MatchString(window(m.s, v.start))
}

// isArgument holds for name=value in a call, where the value is a variable.
func (m mention) isArgument(v value) bool {
	if text := v.of(m.s); strings.HasSuffix(text, "_"+m.lower) && byteAt(m.s, m.name.start-1) == ' ' && isOneOf(byteAt(m.s, m.name.start-2), " ,") {
		return true
	}
	return byteAt(m.s, v.end) == ')' || byteAt(m.s, v.end) == ',' && !isAlnum(byteAt(m.s, v.end+1))
}

// fillsHeader holds for "X-Api-Key: value" as one word of a command.
func (m mention) fillsHeader(v value) bool {
	quote := byteAt(m.s, m.name.start-1)
	return isOneOf(quote, `"'`) && byteAt(m.s, v.end) == quote && strings.Contains(m.lower, "-")
}

// lineHead matches what may come before a key: indentation, a list's dash, a diff's sign, a line's number, the key's parents.
var lineHead = regexp.MustCompile(`\A(?:[\w./-]+:\d+:|\s*\d+[\t→:])?([-+>#\s]*)(?:[\w-]+\.)*\z`)

// fillsLine holds for a line of YAML or of an INI file, and not for one of code that looks like it.
func (m mention) fillsLine(v value) bool {
	rest := strings.TrimSpace(lineAfter(m.s, v.end))
	head := lineHead.FindStringSubmatch(lineBefore(m.s, m.name.start))
	if head == nil || rest != "" && rest[0] != '#' || typeName.MatchString(v.of(m.s)) {
		return false
	}
	sign := strings.TrimSpace(m.s[m.name.end:v.start])
	return sign == ":" || sign == "=" && strings.Trim(head[1], "+-") == "" && !hasWord(v.of(m.s), codeWords)
}

var codeWords = setOf("password token secret key input arg args value")

var (
	// aSwitch is a flag that takes no value, however its name ends.
	aSwitch = regexp.MustCompile(`\A--?(?:no|with|without|use|skip|ask|show|print|prompt|reset|rotate|generate|random)-`)
	// setter is a command that takes a name and then its value, up to the last part of the name.
	setter = regexp.MustCompile(`(?:\b(?:(?:config|configure|secrets|npm|pnpm|dotenv)` + flags + ` (?:--)?set|` +
		`(?:git|composer|ngrok|poetry)` + flags + ` config|setx|setenv|set -\w*x\w*)|\A\s*(?:ENV|SetEnv))` + flags + ` +[^\s;&|]*\z`)
	// netrcEntry matches an entry of a .netrc file up to its password.
	netrcEntry = regexp.MustCompile(`(?:\bmachine\s+\S+|\bdefault\s+login\s+\S+|\n[ \t]*login +\S+\r?\n)(?:\s+(?:login|account)\s+\S+){0,2}\s*\z`)
	// directives are the settings of Redis, whose values follow a space.
	directives = setOf("requirepass masterauth")
)

const flags = `(?: -\S+(?: [^\s;&|-]+)?)*`

// takesNextWord holds where the name is a flag or a setting whose value follows after white space.
func (m mention) takesNextWord() bool {
	line := lineBefore(m.s, m.name.start)
	switch {
	case m.isFlag():
		// A manual aligns its flags' descriptions with more spaces.
		return skipBlanks(m.s, m.name.end) == m.name.end+1 && !aSwitch.MatchString(m.lower)
	case directives[m.lower] && strings.TrimSpace(line) == "":
		return true
	case m.name.of(m.s) == "password":
		before := m.s[max(0, m.name.start-windowBytes):m.name.start]
		if containsAny(before, "machine", "login") && netrcEntry.MatchString(before) {
			return true
		}
	}
	return containsAny(line, " config ", "set ", "setx ", "setenv ", "ENV ", "SetEnv ") && setter.MatchString(line)
}

// skipContinuation skips a backslash that joins the next line to this one.
func skipContinuation(s string, at int) int {
	if strings.HasPrefix(s[at:], "\\\n") {
		return skipBlanks(s, at+2)
	}
	return at
}
