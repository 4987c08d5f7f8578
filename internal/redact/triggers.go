package redact

import (
	"regexp"
	"strings"
)

// span is the place of a secret in a text. The zero span is none.
type span struct{ start, end int }

// trigger is a literal of three or more bytes that every secret of some kind has in or before it.
// Nothing slower than a table look-up runs on text that has no trigger.
type trigger struct {
	literal string
	anyCase bool
	// find looks for the secret, given where the literal stands.
	find func(s string, at int) span
}

func (t *trigger) startsAt(s string, at int) bool {
	head := s[at:min(len(s), at+len(t.literal))]
	return head == t.literal || t.anyCase && strings.EqualFold(head, t.literal)
}

var index = newIndex(
	word("pass", named), word("pwd", named), word("secret", named), word("token", named), word("key", named),
	word("credential", named), word("auth", named), word("cookie", named), word("sig", named),
	word("bearer ", after(`(?i)bearer +`, randomValue)),
	trigger{literal: "://", find: urlPassword},
	trigger{literal: "PRIVATE KEY", find: privateKey},

	option("curl", `(?:-u ?|-U |--(?:proxy-)?user[ =])["']?[^\s:"']*:`),
	// Without a = in it, the value of -b names a file.
	optionOf("curl", "=", `(-[fikLsSv]*b ?)(?:\\?["'])?[\w.-]+=[^$]`, cookieValue),
	option("mysql", `-p`), option("mariadb", `-p`), option("sshpass", `-p ?`),
	option("redis-cli", `-a `), option("login", `-p `), option("mongo", `-p `),

	token("ghp_", `\w{20,}`), token("gho_", `\w{20,}`), token("ghu_", `\w{20,}`), token("ghs_", `\w{20,}`),
	token("ghr_", `\w{20,}`), token("github_pat_", `\w{20,}`), token("glpat-", `[\w.-]{19,}\w`),
	token("sk-", `(?:ant|proj|svcacct|admin|or)-[\w-]{20,}|[A-Za-z0-9]{20,}`),
	token("sk_", `(?:live|test)_\w{10,}|[\w-]{40,}`), token("rk_live_", `\w{10,}`), token("whsec_", `[\w+/=]{20,}`),
	token("xox", `[abeprs]-[\w-]{10,}`), token("xapp-", `\d-[\w-]{10,}`),
	token("AKIA", `[A-Z0-9]{16}\b`), token("ASIA", `[A-Z0-9]{16}\b`),
	token("AIza", `[\w-]{30,}`), token("ya29.", `[\w.-]{19,}\w`), token("GOCSPX-", `[\w-]{20,}`),
	token("npm_", `[A-Za-z0-9]{30,}`), token("pypi-", `AgE[\w-]{30,}`), token("hf_", `[A-Za-z0-9]{30,}`),
	token("dckr_pat_", `[\w-]{20,}`), token("dop_v1_", `\w{30,}`), token("shpat_", `\w{30,}`),
	token("hvs.", `[\w-]{20,}`), token("SG.", `[\w-]{16,}\.[\w-]{16,}`), token("AGE-SECRET-KEY-1", `\w{30,}`),
	token("eyJ", `[\w-]{8,}\.[\w-]{8,}\.[\w-]*`),
	trigger{literal: "hooks.slack.com/", find: after(`hooks\.slack\.com/\w+/`, randomValue)},
)

func word(literal string, find func(string, int) span) trigger {
	return trigger{literal: literal, anyCase: true, find: find}
}

// token is a secret that its issuer's prefix gives away.
func token(prefix, rest string) trigger {
	pattern := regexp.MustCompile(`\A(?:` + rest + `)`)
	return trigger{literal: prefix, find: func(s string, at int) span {
		if !startsWord(s, at) {
			return span{}
		}
		if match := pattern.FindString(s[at+len(prefix):]); match != "" {
			return span{at, at + len(prefix) + len(match)}
		}
		return span{}
	}}
}

// option is a password that follows one of program's short options.
func option(program, flag string) trigger { return optionOf(program, " -", flag, optionValue) }

// optionOf looks for flag only where hint, a literal, follows the program.
func optionOf(program, hint, flag string, value func(string, int) span) trigger {
	find := after(program+`\w*(?: (?:[^\n|;&]|\\\n)*?)?? `+flag, value)
	return trigger{literal: program, find: func(s string, at int) span {
		if !startsWord(s, at) || !strings.Contains(window(s, at), hint) {
			return span{}
		}
		return find(s, at)
	}}
}

// after finds the value that follows a pattern, or its group if it has one.
func after(pattern string, value func(string, int) span) func(string, int) span {
	compiled := regexp.MustCompile(`\A` + pattern)
	return func(s string, at int) span {
		if match := compiled.FindStringSubmatchIndex(window(s, at)); match != nil {
			return value(s, at+match[len(match)-1])
		}
		return span{}
	}
}

// window bounds how far a trigger looks ahead, which keeps the work linear in text that is full of triggers.
func window(s string, at int) string { return s[at:min(len(s), at+512)] }

// startsWord also holds after an escape such as \n in JSON text.
func startsWord(s string, at int) bool {
	return at == 0 || !isAlnum(s[at-1]) || at > 1 && s[at-2] == '\\'
}

const slotBits = 13

// triggerIndex files triggers under a hash of their first three bytes, letter case aside.
type triggerIndex struct {
	// slots holds a place in groups, where 0 is the empty group.
	slots  [1 << slotBits]uint8
	groups [][]trigger
}

func slot(lastBytes uint32) uint32 {
	return (lastBytes<<8 | 0x20202000) * 0x9e3779b1 >> (32 - slotBits)
}

func newIndex(triggers ...trigger) *triggerIndex {
	x := &triggerIndex{groups: make([][]trigger, 1)}
	for _, t := range triggers {
		group := &x.slots[slot(uint32(t.literal[0])<<16|uint32(t.literal[1])<<8|uint32(t.literal[2]))]
		if *group == 0 {
			*group = uint8(len(x.groups))
			x.groups = append(x.groups, nil)
		}
		x.groups[*group] = append(x.groups[*group], t)
	}
	return x
}

// nextTrigger returns the first place at or after from where a trigger may start, or -1, and the triggers that may.
func nextTrigger(s string, from int) (int, []trigger) {
	if len(s)-from < 3 {
		return -1, nil
	}
	slots, last := &index.slots, uint32(s[from])<<8|uint32(s[from+1])
	for i := from + 2; i < len(s); i++ {
		last = last<<8 | uint32(s[i])
		if group := slots[slot(last)]; group != 0 {
			return i - 2, index.groups[group]
		}
	}
	return -1, nil
}
