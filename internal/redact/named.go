package redact

import (
	"regexp"
	"slices"
	"strings"
)

// kind is what a name says about its value.
type kind int

const (
	ordinary kind = iota
	// doubtful names, such as STRIPE_KEY, hold a secret only if the value looks random.
	doubtful
	secretName
	authorization
	cookie
)

// classify goes by the end of a name, so that max_tokens and PASSWORD_FILE are ordinary.
func classify(name string) kind {
	lower := strings.ReplaceAll(strings.ToLower(name), "-", "_")
	endsIn := func(suffixes ...string) bool {
		return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(lower, suffix) })
	}
	switch {
	case endsIn("authorization"):
		return authorization
	case endsIn("cookie"):
		return cookie
	case endsIn("page_token", "pagetoken", "per_token", "public_key", "cache_key", "oldpwd"):
		return ordinary
	case endsIn("password", "passwd", "passphrase", "_pass", "requirepass", "pwd", "secret", "token", "secret_key_base",
		"apikey", "api_key", "accesskey", "access_key", "secretkey", "secret_key", "privatekey", "private_key",
		"accountkey", "signing_key", "encryption_key", "master_key", "license_key"):
		return secretName
	case strings.HasSuffix(name, "_KEY") || endsIn("auth", "credential", "credentials", "signature", "_key_data") || lower == "sig":
		return doubtful
	}
	return ordinary
}

func (k kind) admits(value string) bool {
	return k != ordinary && !isPlaceholder(value) && (k != doubtful || looksRandom(value))
}

var (
	separator = regexp.MustCompile(`\A(?:\\?["'])?\]?[ \t]*(?::=|=>|=|:)[ \t]*|\A is:? +|\A\\?["'] value=|\A["']? +`)
	scheme    = regexp.MustCompile(`\A(?:\\?["'])?(?i:bearer|basic|token|apikey|digest|negotiate|bot) +`)
	cookies   = regexp.MustCompile("\\A(?:\\\\?[\"'])?([\\w.-]+=[\\w.%+/=:~-]+(?:; ?[\\w.-]+=[\\w.%+/=:~-]+)*)")
	// quotedCookies may hold more kinds of bytes, since the quote says where they end.
	quotedCookies = regexp.MustCompile("\\A\\\\?[\"']([\\w.-]+=[^\"'\\\\\\n$`]+)[\"'\\\\$`]")
	// aSwitch is a flag that takes no value, however its name ends.
	aSwitch = regexp.MustCompile(`\A--?(?:no|with|without|use|skip|ask|show|print|prompt|reset|rotate)-`)
	// setter is a command that takes a name and then its value, up to the last part of the name.
	setter = regexp.MustCompile(`\b(?:(?:config|configure|secrets|npm|pnpm)` + flags + ` (?:--)?set|` +
		`(?:git|composer|ngrok)` + flags + ` config|setx|setenv)` + flags + ` +[^\s;&|]*\z`)
)

var (
	testName = regexp.MustCompile(`\A(?:test_|[Tt]est[A-Z]|should_|it_)|_test_`)
	// outcome matches a word that says what became of a test or a secret, or names a type.
	outcome = regexp.MustCompile(`\A(?:[A-Za-z][a-z]+(?:ed|ing)|[A-Z]+(?:ED|ING)|(?i:ok|pass|fail|failure|error|skip|success|` +
		`(?:in)?valid|(?:un|re)?set|empty|unknown|absent|present|bool(?:ean)?|number|bytes|any|(?:u?int|float|[uif])(?:8|16|32|64)?))\z`)
	// expression matches a field of an object, a type's name, or a place in a file.
	expression = regexp.MustCompile(`\A(?:[A-Za-z_]\w*(?:\??\.[A-Za-z_]\w{0,23})+!?|(?:[A-Za-z][a-z]+)(?:[A-Z][a-z]+)+|\d+:\d+:?|\d+(?:\.\d+)?m?s)\z`)
)

const flags = `(?: -\S+(?: [^\s;&|-]+)?)*`

const maxNameBytes = 80

// named finds the value of a variable, flag, field, parameter, header or element whose name covers s[at].
func named(s string, at int) span {
	start, end := at, at
	for start > 0 && at-start < maxNameBytes && isNameByte(s[start-1]) {
		start--
	}
	for end < len(s) && end-at < maxNameBytes && isNameByte(s[end]) {
		end++
	}
	name, before := s[start:end], s[:start]
	if end == len(s) || !strings.ContainsRune(`=: "'\>`, rune(s[end])) || strings.HasSuffix(before, "$") || strings.HasSuffix(before, "${") {
		return span{}
	}
	k := classify(name)
	if name == "key" && (strings.HasSuffix(before, "?") || strings.HasSuffix(before, "&")) {
		k = doubtful
	}
	if k == ordinary {
		return span{}
	}
	if content := elementContent(s, span{start, end}); content.end > 0 && k.admits(content.of(s)) {
		return content
	}
	a := assignment{text: s, name: span{start, end}, gap: separator.FindString(window(s, end)), kind: k}
	if a.gap == "" || a.isSpaced() && !a.isFlag() && !endsInSetter(before) {
		return span{}
	}
	return a.secret()
}

func endsInSetter(before string) bool {
	line := before[max(0, len(before)-2*maxNameBytes):]
	line = line[strings.LastIndexByte(line, '\n')+1:]
	return (strings.Contains(line, " config ") || strings.Contains(line, "set ") || strings.Contains(line, "setx ") ||
		strings.Contains(line, "setenv ")) && setter.MatchString(line)
}

// elementContent finds the text of the XML element whose tag ends in name. Without its end tag, <password> is a placeholder.
func elementContent(s string, name span) span {
	start := name.start
	for start > 0 && name.start-start < maxNameBytes && (isNameByte(s[start-1]) || s[start-1] == ':' || s[start-1] == '.') {
		start--
	}
	if start == 0 || s[start-1] != '<' {
		return span{}
	}
	at := name.end + strings.IndexByte(window(s, name.end), '>') + 1
	content, _, closed := strings.Cut(s[at:min(len(s), at+maxValueBytes)], "</"+s[start:name.end]+">")
	text := strings.TrimSpace(content)
	if data, ok := strings.CutPrefix(text, "<![CDATA["); ok {
		text = strings.TrimSuffix(data, "]]>")
	} else if strings.Contains(text, "<") {
		return span{}
	}
	if !closed || at == name.end || holdsShell(text, `"`) {
		return span{}
	}
	at += strings.LastIndex(content, text)
	return span{at, at + len(text)}
}

// assignment is a name that suggests a secret, and the gap between it and its value.
type assignment struct {
	text string
	name span
	gap  string
	kind kind
}

// isSpaced holds where only spaces, and the name's closing quote, come before the value.
func (a assignment) isSpaced() bool { return strings.Trim(a.gap, ` "'`) == "" }

func (a assignment) isFlag() bool {
	return a.gap[0] == ' ' && a.text[a.name.start] == '-' && !aSwitch.MatchString(a.name.of(a.text))
}

func (a assignment) secret() span {
	s, at := a.text, a.name.end+len(a.gap)
	if a.kind == cookie {
		for _, pattern := range [...]*regexp.Regexp{quotedCookies, cookies} {
			if match := pattern.FindStringSubmatchIndex(s[at:]); match != nil {
				return span{at + match[2], at + match[3]}
			}
		}
	}
	if prefix := scheme.FindString(window(s, at)); prefix != "" {
		if secret := bareValue(s, at+len(prefix)); a.kind == authorization && secretName.admits(secret.of(s)) {
			return secret
		}
		return randomValue(s, at+len(prefix))
	}
	secret, quoted := value(s, at)
	if a.kind.admits(secret.of(s)) && (quoted || a.assigns(secret)) {
		return secret
	}
	return span{}
}

// assigns tells a value without quotes from prose ("bad token: expired") and code ("token = next()").
func (a assignment) assigns(value span) bool {
	text, rest := value.of(a.text), a.text[value.end:]
	switch {
	case strings.HasPrefix(rest, "(") || text[0] == '=' || text[0] == ':':
		return false
	case a.gap == "=":
		return !outcome.MatchString(text)
	case a.isSpaced():
		return text[0] != '-'
	case testName.MatchString(a.name.of(a.text)) || outcome.MatchString(text) || expression.MatchString(text) || strings.Contains(a.gap, ":="):
		return false
	}
	return strings.ContainsAny(text, "0123456789!@#%^+") || len(text) >= 20 && !strings.Contains(text, ".") || a.fillsLine(rest)
}

// fillsLine holds for a line of YAML or of an INI file.
func (a assignment) fillsLine(rest string) bool {
	before := strings.TrimRight(a.text[max(0, a.name.start-maxNameBytes):a.name.start], " \t-")
	return (before == "" || strings.HasSuffix(before, "\n")) && (rest == "" || rest[0] == '\n' || rest[0] == '\r') &&
		!strings.Contains(a.gap, "is")
}
