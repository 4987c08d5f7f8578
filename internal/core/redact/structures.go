package redact

import (
	"regexp"
	"strings"
)

func structureTriggers() []trigger {
	return []trigger{
		{literal: "kind: Secret", find: secretManifest},
		{literal: `"kind": "Secret"`, find: secretManifest},
		{literal: "login(", anyCase: true, find: func(s string, at int) []span { return secondArgument(s, at+len("login")) }},
	}
}

var (
	scheme = regexp.MustCompile("\\A(?:f?[\"'`])?(?i:bearer|basic|token|api-?key|key|negotiate|ntlm|bot|ssws|splunk|oauth) +")
	// Quoted cookies may hold more kinds of bytes, since the quote says where they end.
	cookies = regexp.MustCompile("\\A(?:[\"']([\\w.-]+=[^\"'\\\\\\n\\x00$`]+)[\"'\\\\$`]|" +
		"[\"']?([\\w.-]+=[\\w.%+/=:~-]+(?:; ?[\\w.-]+=[\\w.%+/=:~-]+)*))")
)

// header finds the credentials in a value that starts at s[at] and has the form of an HTTP header's.
func (m mention) header(at int) (secrets []span, isHeader bool) {
	if strings.HasSuffix(m.lower, "cookie") && m.s[at-1] != '(' {
		secrets = cookiesAt(m.s, at)
		return secrets, secrets != nil
	}
	prefix := scheme.FindString(window(m.s, at))
	if prefix == "" {
		return nil, false
	}
	credentials, k := bareValue(m.s, at+len(prefix)), doubtful
	if strings.HasSuffix(m.lower, "authorization") {
		k = certain
		if isWordy(credentials.of(m.s)) && byteAt(m.s, credentials.end) == ' ' || strings.EqualFold(credentials.of(m.s), "token") {
			return nil, true
		}
	}
	return k.keep(m.s, credentials), true
}

func cookiesAt(s string, at int) []span {
	match := cookies.FindStringSubmatchIndex(s[at:min(len(s), at+maxValueBytes)])
	if match == nil {
		return nil
	}
	return one(span{at + max(match[2], match[4]), at + max(match[3], match[5])})
}

var (
	// userAndPassword matches auth=("user", and SetBasicAuth("user", up to the password.
	userAndPassword = regexp.MustCompile(`\A\(?\s*["'][^"'\n]{0,64}["'],\s*`)
	blockScalar     = regexp.MustCompile(`\A[|>][-+]?\r?\n`)
	phrase          = regexp.MustCompile(`\A[a-z]+(?: [a-z]+){2,}\z`)
)

// structured finds a value at s[at] that is more than a word or a string on the name's line.
func (m mention) structured(sign sign, at int) []span {
	s := m.s
	switch {
	case strings.HasSuffix(m.lower, "auth") || strings.HasSuffix(m.lower, "credential") || strings.HasSuffix(m.lower, "credentials"):
		if secrets := secondArgument(s, at); secrets != nil {
			return secrets
		}
		if sign == tight || sign == spaced {
			return likely.keep(s, afterUser(s, valueAt(s, at).span, ":"))
		}
	case sign >= blank:
	case byteAt(s, at) == '[':
		return m.listed(at + 1)
	case blockScalar.MatchString(window(s, at)):
		return m.kind.keep(s, blockBelow(s, m.name.start))
	case isLineEnd(byteAt(s, at)) && s[at-1] != '=':
		if below := blockBelow(s, m.name.start); below.end > 0 && !strings.ContainsAny(below.of(s), " \n:") && !isCode(s, below.start, true) {
			return min(m.kind, likely).keep(s, valueAt(s, below.start).span)
		}
	case containsAny(m.lower, "passphrase", "mnemonic") && phrase.MatchString(lineAfter(s, at)):
		return certain.keep(s, span{at, at + len(lineAfter(s, at))})
	}
	return nil
}

// secondArgument finds the password in ("user", "password"), from the bracket or from just after it.
func secondArgument(s string, at int) []span {
	head := userAndPassword.FindString(window(s, at))
	if head == "" || head[0] != '(' && s[at-1] != '(' {
		return nil
	}
	return likely.keep(s, quotedAt(s, at+len(head)))
}

func quotedAt(s string, at int) span {
	if v := valueAt(s, at); v.quoted {
		return v.span
	}
	return span{}
}

// afterUser returns the password in a value such as user:password, where separator is the colon.
func afterUser(s string, v span, separator string) span {
	user, password, found := strings.Cut(v.of(s), separator)
	if !found || strings.ContainsAny(user, " (") || strings.HasPrefix(password, "//") || strings.HasPrefix(password, ":") {
		return span{}
	}
	return span{v.end - len(password), v.end}
}

// listed finds the strings of the list that goes on at s[at].
func (m mention) listed(at int) []span {
	var secrets []span
	for {
		item := quotedAt(m.s, skip(m.s, at, ", \t\r\n"))
		if !min(m.kind, likely).admits(item.of(m.s)) {
			return secrets
		}
		secrets, at = append(secrets, item), item.end+1
	}
}

// blockBelow returns the lines below the key at s[key] that are indented further than it, without the space around them.
func blockBelow(s string, key int) span {
	indent := len(lineBefore(s, key))
	var block span
	for at := key + len(lineAfter(s, key)); at < min(len(s), key+maxValueBytes); {
		start := skip(s, at, "\r\n")
		text := skipBlanks(s, start)
		if text-start <= indent || start == at {
			break
		}
		at = text + runOf(s[text:], func(c byte) bool { return !isLineEnd(c) })
		if block.end == 0 {
			block.start = text
		}
		block.end = at
	}
	return block
}

var (
	// namesAField matches what introduces the name in a pair of a name and a value.
	namesAField = regexp.MustCompile(`(?i:name|key|variable|id)(?:["']? ?[:=] *|>| )["']?(?:[\w./:-]*[./:])?\z`)
	// leadsToValue matches from the end of such a name to its value, past at most two other fields.
	leadsToValue = regexp.MustCompile(`\A(?:</\w+>\s*<(?:string|value)>|["']?` + fieldGap +
		`(?:["']?(?i:type|description|sensitive|id|class)["']? *[:=] *(?:"[^"\n]*"|\w+)` + fieldGap + `){0,2}` +
		`["']?(?i:(?:parameter|option_?)?value|default)["']? *[:=] *)`)
)

// fieldGap matches what parts two fields, also where the lines are numbered or belong to a diff.
const fieldGap = `[ ,{]*(?:\r?\n(?:[\w./-]+[:-]\d+[:-]|\s*\d+[\t→:-]|[+>]|-  )?\s*)?`

// paired finds the value where the name is a tag of XML, or is itself a value, as in Kubernetes' name: and value:.
func (m mention) paired() []span {
	s := m.s
	if content := elementContent(s, m.name); content.end > 0 {
		return m.kind.keep(s, content)
	}
	if secrets := m.valueAbove(); secrets != nil {
		return secrets
	}
	rest := window(s, m.name.end)
	if !containsAny(rest, "alue", "default", "<string>") {
		return nil
	}
	head := leadsToValue.FindString(rest)
	if head == "" || !namesAField.MatchString(lineBefore(s, m.name.start)) {
		return nil
	}
	at := m.name.end + len(head)
	switch {
	case strings.HasSuffix(head, ">"):
		return m.kind.keep(s, span{at, at + max(0, strings.Index(lineAfter(s, at), "</"))})
	case blockScalar.MatchString(window(s, at)):
		return m.kind.keep(s, blockBelow(s, m.name.end+strings.LastIndex(strings.ToLower(head), "value")))
	}
	v := valueAt(s, at)
	if isCode(s, at, true) || !v.quoted && isExpression(v.of(s)) {
		return nil
	}
	return m.kind.keep(s, v.span)
}

var valueThenName = regexp.MustCompile(`(?:- |\{\s*)"?value"?: *(\S.*?),?\s+"?(?:name|key)"?: *["']?\z`)

// valueAbove finds the value of a pair that gives it before the name.
func (m mention) valueAbove() []span {
	from := max(0, m.name.start-windowBytes)
	before := m.s[from:m.name.start]
	if label := strings.TrimRight(before, `"': `); !strings.HasSuffix(label, "name") && !strings.HasSuffix(label, "key") {
		return nil
	}
	match := valueThenName.FindStringSubmatchIndex(before)
	if match == nil || strings.ContainsAny(before[match[2]:match[3]], "{}") || strings.HasSuffix(before[:match[3]], " -") {
		return nil
	}
	return m.kind.keep(m.s, valueAt(m.s, from+match[2]).span)
}

// elementContent finds the text of the XML element whose tag ends in name. Without its end tag, <password> is a placeholder.
func elementContent(s string, name span) span {
	start := runStart(s, name.start, maxNameBytes, func(c byte) bool { return isNameByte(c) || c == ':' || c == '.' })
	if byteAt(s, start-1) != '<' {
		return span{}
	}
	at := name.end + strings.IndexByte(window(s, name.end), '>') + 1
	if at == name.end {
		return span{}
	}
	at, stop := skip(s, at, " \t\r\n"), "<"
	if strings.HasPrefix(s[at:], "<![CDATA[") {
		at, stop = at+len("<![CDATA["), "]]>"
	}
	content, rest, _ := strings.Cut(s[at:min(len(s), at+windowBytes*16)], stop)
	if !strings.HasPrefix(strings.TrimLeft(rest, "< \t\r\n"), "/"+s[start:name.end]+">") || containsAny(content, "$(", "`", " && ") {
		return span{}
	}
	return span{at, at + len(strings.TrimRight(content, " \t\r\n"))}
}

var (
	dataKey   = regexp.MustCompile(`(?m)^ *"?(?:data|stringData)"?:(?: \{)?\r?$`)
	dataEntry = regexp.MustCompile(`(?m)^ *"?([\w.-]+)"?: +`)
	// notSecretData are the entries of a Secret that only go with one.
	notSecretData = setOf("user username host hostname port namespace database name crt email region")
)

// secretManifest finds the values in a Kubernetes Secret, whatever their names. Kubectl prints them before the kind.
func secretManifest(s string, at int) []span {
	const reach = 8 << 10
	if strings.HasPrefix(s[at:], "kind") && !isLineEnd(byteAt(s, at+len("kind: Secret"))) {
		return nil
	}
	document := span{max(0, at-reach), min(len(s), at+reach)}
	for _, boundary := range [...]string{"kind: ", `"kind": `, "\n---", "apiVersion"} {
		document.start += max(0, strings.LastIndex(s[document.start:at], boundary))
	}
	for _, boundary := range [...]string{"kind: ", `"kind": `, "\n---"} {
		if next := strings.Index(s[at+2:document.end], boundary); next >= 0 {
			document.end = at + 2 + next
		}
	}
	var secrets []span
	for _, key := range dataKey.FindAllStringIndex(document.of(s), 2) {
		block := blockBelow(s, skipBlanks(s, document.start+key[0]))
		for _, entry := range dataEntry.FindAllStringSubmatchIndex(block.of(s), -1) {
			if !hasWord(block.of(s)[entry[2]:entry[3]], notSecretData) {
				secrets = append(secrets, likely.keep(s, valueAt(s, block.start+entry[1]).span)...)
			}
		}
	}
	return secrets
}
