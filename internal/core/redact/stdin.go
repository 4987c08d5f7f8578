package redact

import (
	"regexp"
	"strings"
)

func stdinTriggers() []trigger {
	triggers := []trigger{{literal: "echo ", find: pipedSecret}, {literal: "printf ", find: pipedSecret}, {literal: "<<<", find: hereString}}
	for _, opening := range [...]string{"<<E", "<<-", "<<'", `<<"`, "<< "} {
		triggers = append(triggers, trigger{literal: opening, find: hereDocument})
	}
	return triggers
}

// readsSecret matches a command that takes a secret on its standard input.
var readsSecret = regexp.MustCompile(`-(?:password|passphrase|token|key)-(?:stdin|fd)|--with-(?:token|api-key)|\bsudo(?: -\w+)* -\w*S\b|` +
	`\b(?:chpasswd|smbpasswd|passwd|kinit|cryptsetup|login|htpasswd)(?:\s|\z)|\bsecrets? (?:set|put|create|versions add)\b|\benv add\b|` +
	`\bsecret-tool store\b|\bpass insert\b|\bencrypt_string\b`)

// pipedSecret finds what echo or printf hands to a command that reads a secret.
func pipedSecret(s string, at int) []span {
	if !startsWord(s, at) || !strings.Contains(s[at:min(len(s), at+maxCommandBytes)], "|") {
		return nil
	}
	program := s[at : at+runOf(s[at:], isLower)]
	var room [8]argument
	arguments, end := argumentsAt(room[:0], s, at+len(program), program)
	if len(arguments) == 0 || byteAt(s, end) != '|' || byteAt(s, end+1) == '|' {
		return nil
	}
	words, stop := argumentsAt(make([]argument, 0, 8), s, skip(s, end+1, " \n"), program)
	if len(words) == 0 {
		return nil
	}
	return secretFor(s[words[0].start:stop], s, arguments[len(arguments)-1].value(s))
}

func hereString(s string, at int) []span {
	if byteAt(s, at+len("<<<")) == '<' {
		return nil
	}
	before := lineBefore(s, at)
	command := before[strings.LastIndexAny(before, ";&|")+1:] + lineAfter(s, at)
	return secretFor(command, s, valueAt(s, skipBlanks(s, at+len("<<<"))).span)
}

var oneLineDocument = regexp.MustCompile(`\A<<-? ?["']?([A-Z]+)\b.*\n\s*(\S+)\n\s*([A-Z]+)\b`)

// hereDocument finds a document of one word that is given to a command that reads a secret.
func hereDocument(s string, at int) []span {
	match := oneLineDocument.FindStringSubmatchIndex(window(s, at))
	if match == nil || s[at+match[2]:at+match[3]] != s[at+match[6]:at+match[7]] {
		return nil
	}
	return secretFor(lineBefore(s, at)+lineAfter(s, at), s, span{at + match[4], at + match[5]})
}

// secretFor returns the secret in a value that command reads, if it reads one.
func secretFor(command, s string, v span) []span {
	if strings.HasSuffix(v.of(s), `\n`) {
		v.end -= len(`\n`)
	}
	switch {
	case strings.HasPrefix(command, "base64"):
		return likely.keep(s, afterUser(s, v, ":"))
	case !readsSecret.MatchString(command) || containsAny(command, "grep ", "rg "):
		return nil
	case strings.Contains(command, "chpasswd"):
		v = afterUser(s, v, ":")
	}
	return certain.keep(s, v)
}
