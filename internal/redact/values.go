package redact

import (
	"regexp"
	"strings"
)

func (p span) of(s string) string { return s[p.start:p.end] }

func isAlnum(c byte) bool    { return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' }
func isNameByte(c byte) bool { return isAlnum(c) || c == '_' || c == '-' }

const maxValueBytes = 16 << 10

// value returns the value that starts at s[at], without its quotes.
func value(s string, at int) (v span, quoted bool) {
	for _, quote := range [...]string{`"`, `'`, `\"`} {
		if strings.HasPrefix(s[at:], quote) {
			return quotedValue(s, at+len(quote), quote), true
		}
	}
	return bareValue(s, at), false
}

// quotedValue stops short where the quote may really have closed a string, as in
// grep "token=" f && make "x", or where the shell would run a part of the value.
func quotedValue(s string, start int, quote string) span {
	for end := start; end < min(len(s), start+maxValueBytes) && s[end] != '\n'; end++ {
		if strings.HasPrefix(s[end:], quote) {
			if holdsShell(s[start:end], quote) {
				break
			}
			return span{start, end}
		}
		if s[end] == '\\' && quote != "'" {
			end++
		}
	}
	return bareValue(s, start)
}

var shellOperator = regexp.MustCompile(`\A[\s;&|)<>,].*\s|\A\s|\s[;&|]|[;&|]\s`)

func holdsShell(text, quote string) bool {
	return quote != "'" && (strings.Contains(text, "$(") || strings.Contains(text, "`")) ||
		strings.ContainsAny(text, " \t") && shellOperator.MatchString(text)
}

// bareValue ends at anything that means something to a shell, to JSON or in a URL's query.
func bareValue(s string, start int) span {
	end, limit := start, min(len(s), start+maxValueBytes)
	for ; end < limit; end++ {
		c, next := s[end], byte(0)
		if end+1 < len(s) {
			next = s[end+1]
		}
		if c == '\\' && strings.IndexByte(`&;|<>()$!#*?`, next) >= 0 {
			end++
		} else if c <= ' ' || strings.IndexByte("\"'`\\;&|<>(){}[]", c) >= 0 || c == '$' && strings.IndexByte(`({'"`, next) >= 0 {
			break
		}
	}
	return span{start, start + len(strings.TrimRight(s[start:end], ",."))}
}

func optionValue(s string, at int) span {
	if v, _ := value(s, at); secretName.admits(v.of(s)) && s[v.start] != '-' {
		return v
	}
	return span{}
}

func cookieValue(s string, at int) span {
	if match := quotedCookies.FindStringSubmatchIndex(s[at:]); match != nil {
		return span{at + match[2], at + match[3]}
	}
	return optionValue(s, at)
}

func randomValue(s string, at int) span {
	if v := bareValue(s, at); doubtful.admits(v.of(s)) {
		return v
	}
	return span{}
}

func looksRandom(text string) bool {
	return len(text) >= 16 && !strings.Contains(text, " ") &&
		(strings.ContainsAny(text, "0123456789") || text != strings.ToLower(text) && text != strings.ToUpper(text))
}

// placeholder matches what stands for a secret without being one: a variable, a template, a path, a type or a plain word.
var placeholder = regexp.MustCompile(`\A(?:\$[A-Za-z_]\w*|\$[{(].*|%\w+%|%[sqv]|\{.*\}|<.*>|[*xX.…]*|\d{1,3}|` +
	`(?:~|\.\.?)/.*|/(?:home|Users|tmp|var|etc|run|srv|opt|work|root|usr|mnt|app)\b.*|(?:process\.env|os\.environ|secrets|env|var|self)\.[\w.]+|` +
	`(?i:true|false|yes|no|on|off|null|nil|none|undefined|string|str|required|optional|flag|option|and|or|is|to|for|in))\z`)

func isPlaceholder(text string) bool { return placeholder.MatchString(text) }

// urlPassword finds the password in scheme://user:password@host, or a token that stands in the user's place.
func urlPassword(s string, at int) span {
	start := at + len("://")
	authority := window(s, start)
	if end := strings.IndexAny(authority, "/ \t\r\n\"'`<>|\\"); end >= 0 {
		authority = authority[:end]
	}
	if rest := window(s, start)[len(authority):]; strings.HasPrefix(rest, "/") && strings.Contains(rest, "@") &&
		mayHoldSlash(s[max(0, at-32):at], authority) {
		authority = s[start : start+len(authority)+len(slashedTail.FindString(rest))]
	}
	end := strings.LastIndexByte(authority, '@')
	if end < 0 || strings.Contains(authority[:end], "$(") || strings.Contains(authority[:end], "&&") {
		return span{}
	}
	user, password, _ := strings.Cut(authority[:end], ":")
	switch {
	case !isPlaceholder(password):
		return span{start + len(user) + 1, start + end}
	case doubtful.admits(user):
		return span{start, start + len(user)}
	}
	return span{}
}

const urlEnd = `\s"'<>|\\?;&(),` + "`"

var (
	// port matches the start of a port, or of what stands for one.
	port = regexp.MustCompile(`\A(?:\d+\b|[$%{*]|(?i:\w*port)\z|\z)`)
	// slashedTail matches a password from its first slash, up to the @ before the host.
	slashedTail = regexp.MustCompile(`\A[^@` + urlEnd + `]*(?:@[^/` + urlEnd + `]*)*@`)
	// storeScheme matches the schemes whose paths have no @ of their own.
	storeScheme = regexp.MustCompile(`(?:postgres(?:ql)?|mysql|mariadb|mongodb|rediss?|amqps?|clickhouse|mssql)(?:\+\w+)?\z`)
)

// mayHoldSlash reports whether head, the part of a URL up to its first slash, may end inside a password and not in a host.
func mayHoldSlash(scheme, head string) bool {
	_, tail, found := strings.Cut(head, ":")
	if !found || head[0] == '[' {
		return false
	}
	return !strings.Contains(head, "@") && !port.MatchString(tail) || storeScheme.MatchString(scheme)
}

var (
	// keyLines are the lines of a key, whose ends may be written \n as in JSON, and which may be numbered as by cat -n.
	keyLines = regexp.MustCompile(`\A(?:\s|\\[rn])+((?:(?:\s|\\[rn]|\d+[\t→])*(?:[A-Za-z0-9+/=]{16,}|[A-Z][\w-]+: [\w,.-]+))+)`)
	lastLine = regexp.MustCompile(`\A((?:(?:\s|\\[rn]|\d+[\t→])+[A-Za-z0-9+/=]{1,15}){1,2}?)(?:\s|\\[rn]|\d+[\t→])+-----END`)
	keyFence = regexp.MustCompile(`-----(BEGIN|END) [A-Z0-9 ]*\z`)
)

// privateKey finds the lines of a PEM block. Either fence may be missing, since long output is cut.
func privateKey(s string, at int) span {
	fence := keyFence.FindStringSubmatch(s[max(0, at-32):at])
	switch {
	case fence == nil:
		return span{}
	case fence[1] == "END":
		return keyBefore(s, at-len(fence[0]))
	}
	start := len(s) - len(strings.TrimLeft(strings.TrimPrefix(s[at+len("PRIVATE KEY"):], " BLOCK"), "-"))
	lines := keyLines.FindStringSubmatchIndex(s[start:])
	if lines == nil {
		return span{}
	}
	key := span{start + lines[2], start + lines[3]}
	if last := lastLine.FindStringSubmatch(window(s, key.end)); last != nil {
		key.end += len(last[1])
	}
	return key
}

// keyBefore finds the rest of a key with which a text begins.
func keyBefore(s string, fence int) span {
	if fence > maxValueBytes || strings.ContainsFunc(s[:fence], func(r rune) bool {
		return r > 'z' && r != '→' || r <= 'z' && !isAlnum(byte(r)) && !strings.ContainsRune("+/=\\\r\n\t ", r)
	}) {
		return span{}
	}
	if lines := strings.TrimRight(s[:fence], " \r\n"); looksRandom(strings.ReplaceAll(lines, " ", "")) && strings.ContainsAny(s[:fence], "\n\\") {
		return span{0, len(lines)}
	}
	return span{}
}
