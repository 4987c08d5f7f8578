package redact

import (
	"regexp"
	"slices"
	"strings"
)

// usage says where a program takes a secret that no telling name goes with.
type usage struct {
	// programs are how the names of the programs begin.
	programs string
	// when are words that the command must have, all of them.
	when string
	// options take the secret as the next word, after an =, or glued on if they are short.
	options string
	// glued says that an option's next word is something else, as with mysql -p.
	glued bool
	// operand is the place of the secret among the words after the program that are no options. The last is -1.
	operand int
	// everyOperand says that each of those words holds a secret.
	everyOperand bool
	// after is what parts a user or a name from the secret in the same word.
	after string
}

var usages = []usage{
	{programs: "curl", options: "-u -U --user --proxy-user", after: ":"},
	{programs: "curl", options: "-b", after: "="},
	{programs: "http xh", options: "-a", after: ":"},
	{programs: "mysql mariadb 7z 7za unrar", options: "-p", glued: true},
	{programs: "mysqladmin", when: "password", operand: -1},
	{programs: "sshpass", options: "-p"},
	{programs: "login mongo cqlsh twine useradd usermod unlock-keychain create-keychain rabbitmqadmin", options: "-p"},
	{programs: "redis-cli valkey-cli", options: "-a AUTH auth"},
	{programs: "sqlcmd bcp isql zip unzip ipmitool ssh-keygen", options: "-P"},
	{programs: "mosquitto_", options: "-P"}, //nolint:misspell // The broker is spelt so.
	{programs: "ssh-keygen", options: "-N"},
	{programs: "ldap add-generic-password add-internet-password", options: "-w"},
	{programs: "openssl", options: "-k -K"},
	{programs: "openssl", when: "passwd", operand: -1},
	{programs: "nuget", when: "push", options: "-k"},
	{programs: "smbclient rpcclient", options: "-U --user", after: "%"},
	{programs: "lftp", options: "-u", after: ","},
	{programs: "sqlplus expdp impdp", operand: 1, after: "/"},
	{programs: "htpasswd", when: "-b", operand: -1},
	{programs: "rabbitmqctl", when: "add_user", operand: 3},
	{programs: "rabbitmqctl", when: "change_password", operand: 3},
	{programs: "vault cargo", when: "login", operand: 2},
	{programs: "snyk", when: "auth", operand: 2},
	{programs: "wpa_passphrase", operand: 2},
	{programs: "ConvertTo-SecureString", operand: 1},
	{programs: "secret", when: "set", options: "-b --body --value"},
	{programs: "put-parameter", when: "SecureString", options: "--value"},
	{programs: "secret", when: "generic", options: "--from-literal", after: "="},
	{programs: "secrets", when: "set", everyOperand: true, after: "="},
	{programs: "vault", when: "kv put", everyOperand: true, after: "="},
	{programs: "net", when: "user /add", operand: 3},
	{programs: "alias", when: "set", operand: 5},
	{programs: "pulumi", when: "set --secret", operand: 4},
}

func commandTriggers() []trigger {
	var triggers []trigger
	for _, u := range usages {
		for program := range strings.FieldsSeq(u.programs) {
			if len(program) < minTriggerBytes {
				program += " "
			}
			triggers = append(triggers, trigger{literal: program, find: u.finder(program)})
		}
	}
	return triggers
}

func (u usage) finder(program string) finder {
	when, options := strings.Fields(u.when), strings.Fields(u.options)
	return func(s string, at int) []span {
		if !startsWord(s, at) {
			return nil
		}
		end := at + runOf(window(s, at), func(c byte) bool { return isNameByte(c) || c == '.' })
		if byteAt(s, end) != ' ' {
			return nil
		}
		var room [16]argument
		arguments, _ := argumentsAt(room[:0], s, end, program)
		for _, word := range when {
			if !slices.ContainsFunc(arguments, func(a argument) bool { return a.is(s, word) }) {
				return nil
			}
		}
		if u.operand != 0 {
			return u.secretIn(s, operand(s, arguments, u.operand))
		}
		var secrets []span
		for i := range arguments {
			if u.everyOperand && !arguments[i].isOption(s) {
				secrets = append(secrets, u.secretIn(s, arguments[i].span)...)
			}
			secrets = append(secrets, u.secretIn(s, u.optionValue(s, arguments[i:], options))...)
			// What follows the option of sshpass is another program, with options of its own.
			if program == "sshpass" && !arguments[i].isOption(s) {
				break
			}
		}
		return secrets
	}
}

// cluster matches short options that share a dash. The last may take a value.
var cluster = regexp.MustCompile(`\A-[A-Za-z]{2,6}\z`)

// optionValue returns the value of the first of arguments, if that is one of the options.
func (u usage) optionValue(s string, arguments []argument, options []string) span {
	first := arguments[0]
	for _, option := range options {
		rest, found := strings.CutPrefix(first.of(s), option)
		if u.after != "" && len(option) == 2 && cluster.MatchString(first.of(s)) && s[first.end-1] == option[1] {
			rest, found = "", true
		}
		switch {
		case !found:
		case rest == "":
			if len(arguments) > 1 && !u.glued && !arguments[1].isOption(s) {
				return arguments[1].value(s)
			}
		case rest[0] == '=':
			return argument{span{first.end - len(rest) + 1, first.end}}.value(s)
		case len(option) == 2 && (u.glued || u.after != "" || !isWordy(rest) || isOneOf(rest[0], `"'`)):
			return argument{span{first.end - len(rest), first.end}}.value(s)
		}
	}
	return span{}
}

func operand(s string, arguments []argument, place int) span {
	operands := slices.DeleteFunc(arguments, func(a argument) bool { return a.isOption(s) })
	if place < 0 && len(operands) > 1 {
		place = len(operands)
	}
	if place < 1 || place > len(operands) || strings.Contains(strings.TrimRight(operands[place-1].of(s), `="'`), "=") {
		return span{}
	}
	return operands[place-1].value(s)
}

var portMapping = regexp.MustCompile(`\A[\d.]+(?::\d+)+\z`)

func (u usage) secretIn(s string, v span) []span {
	if v.start == v.end {
		return nil
	}
	k := certain
	if u.operand != 0 && u.after == "" || u.everyOperand {
		k = likely
	}
	if u.after == "=" && hasWord(s[v.start:v.start+max(0, strings.Index(v.of(s), "="))], notSecretData) || portMapping.MatchString(v.of(s)) {
		return nil
	}
	if u.after != "" {
		v = afterUser(s, v, u.after)
	}
	if v.start < v.end && u.after == "=" && isOneOf(s[v.start], `"'`) {
		v = valueAt(s, v.start).span
	}
	if u.after == "/" {
		v.end = v.start + runOf(v.of(s), func(c byte) bool { return c != '@' })
	}
	return k.keep(s, v)
}

// argument is a word of a shell command, with its quotes.
type argument struct{ span }

func (a argument) isOption(s string) bool { return s[a.start] == '-' }

// is also holds for a short option in a cluster, as for -b in -cb.
func (a argument) is(s, word string) bool {
	text := a.of(s)
	return text == word || len(word) == 2 && word[0] == '-' && text[0] == '-' && len(text) <= 5 && strings.Contains(text, word[1:])
}

func (a argument) value(s string) span { return valueAt(s, a.start).span }

const maxCommandBytes = 2 << 10

// argumentsAt appends the words of the command that goes on at s[at], and returns where it ends. It stops before a word
// that starts like program, whose own trigger reads on from there.
func argumentsAt(dst []argument, s string, at int, program string) ([]argument, int) {
	for limit := at + maxCommandBytes; at < limit; {
		at = skipContinuation(s, skipBlanks(s, at))
		end := wordEnd(s, at, limit)
		if end == at || strings.HasPrefix(s[at:], program) && byteAt(s, at+len(program)) == ' ' && len(dst) > 1 {
			break
		}
		dst, at = append(dst, argument{span{at, end}}), end
	}
	return dst, at
}

func wordEnd(s string, at, limit int) int {
	for start := at; at < min(len(s), limit); at++ {
		switch c := s[at]; {
		case c == '"' || c == '\'':
			closing := closingQuote(s[:min(len(s), limit+windowBytes)], at+1, s[at:at+1])
			if closing < 0 || at > start && byteAt(s, at+1) <= ' ' {
				return at
			}
			at = closing
		case c == '\\' && !startsEscape(s, at):
			at++
		case c <= ' ' || c == '\\' || c == '`' || isOneOf(c, ";&|<>") && (at == start || joiningBytes(s, at) == 0):
			return at
		}
	}
	return at
}
