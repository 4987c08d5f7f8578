package redact

import (
	"regexp"
	"slices"
	"strings"
)

// finder looks for secrets, given where its trigger stands in s.
type finder func(s string, at int) []span

func one(p span) []span {
	if p.start >= p.end {
		return nil
	}
	return []span{p}
}

const minTriggerBytes = 3

// trigger is a literal of at least minTriggerBytes that every secret of some kind has in or near it.
// Nothing slower than a table look-up runs on text that has no trigger.
type trigger struct {
	literal string
	anyCase bool
	find    finder
}

func (t *trigger) startsAt(s string, at int) bool {
	head := s[at:min(len(s), at+len(t.literal))]
	return head == t.literal || t.anyCase && strings.EqualFold(head, t.literal)
}

var index = newIndex(slices.Concat(
	nameTriggers(), tokenTriggers(), commandTriggers(), stdinTriggers(), connectionTriggers(), keyTriggers(), structureTriggers(),
))

// scanPlain finds secrets in text that has no colours and is taken as it is written.
func scanPlain(s string) []span {
	secrets := loginsWithoutScheme(s)
	var last span
	for from := 0; ; {
		at, candidates := nextTrigger(s, from)
		if at < 0 {
			return secrets
		}
		if last.start <= at && at < last.end {
			from = last.end
			continue
		}
		from = at + 1
		for i := range candidates {
			if !candidates[i].startsAt(s, at) {
				continue
			}
			if found := candidates[i].find(s, at); len(found) > 0 {
				secrets, last = append(secrets, found...), found[len(found)-1]
			}
		}
	}
}

// group finds what the first group of pattern matches in the window that starts at the trigger.
func group(pattern string) finder {
	compiled := regexp.MustCompile(`\A(?:` + pattern + `)`)
	return func(s string, at int) []span {
		match := compiled.FindStringSubmatchIndex(window(s, at))
		if match == nil {
			return nil
		}
		secret := span{at + match[2], at + match[3]}
		if looksOf(secret.of(s)) == standIn {
			return nil
		}
		return one(secret)
	}
}

// valueAfter finds the value that follows pattern, if a name of kind k would give it away.
func valueAfter(pattern string, k kind) finder {
	compiled := regexp.MustCompile(`\A(?:` + pattern + `)`)
	return func(s string, at int) []span {
		head := compiled.FindString(window(s, at))
		if head == "" || !startsWord(s, at) {
			return nil
		}
		return k.keep(s, valueAt(s, at+len(head)).span)
	}
}

const slotBits = 15

// triggerIndex files triggers under a hash of their first three bytes, letter case aside.
type triggerIndex struct {
	// slots holds a place in groups, where 0 is the empty group.
	slots  [1 << slotBits]uint8
	groups [][]trigger
}

func slot(lastBytes uint32) uint32 {
	return (lastBytes<<8 | 0x20202000) * 0x9e3779b1 >> (32 - slotBits)
}

func newIndex(triggers []trigger) *triggerIndex {
	x := &triggerIndex{groups: make([][]trigger, 1)}
	for _, t := range triggers {
		place := &x.slots[slot(uint32(t.literal[0])<<16|uint32(t.literal[1])<<8|uint32(t.literal[2]))]
		if *place == 0 {
			*place = uint8(len(x.groups))
			x.groups = append(x.groups, nil)
		}
		x.groups[*place] = append(x.groups[*place], t)
	}
	if len(x.groups) > 1<<8 {
		panic("redact: more groups of triggers than a slot can number")
	}
	return x
}

// nextTrigger returns the first place at or after from where a trigger may start, or -1, and the triggers that may.
func nextTrigger(s string, from int) (int, []trigger) {
	if len(s)-from < minTriggerBytes {
		return -1, nil
	}
	slots, last := &index.slots, uint32(s[from])<<8|uint32(s[from+1])
	for i := from + 2; i < len(s); i++ {
		last = last<<8 | uint32(s[i])
		if place := slots[slot(last)]; place != 0 {
			return i - 2, index.groups[place]
		}
	}
	return -1, nil
}
