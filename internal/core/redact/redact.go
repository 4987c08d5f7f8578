// Package redact removes secrets from text before it is stored.
//
// It replaces a secret's value and nothing around it, so a shell line keeps its commands and JSON stays JSON.
// The cost is linear: a table look-up for each byte, and a bounded look around each trigger.
package redact

import (
	"cmp"
	"slices"
	"strings"
)

// Mark stands where a secret was.
const Mark = "[redacted]"

// span is the place of a secret in a text. The zero span is none.
type span struct{ start, end int }

func (p span) of(s string) string { return s[p.start:p.end] }

// Text returns s with each secret replaced by Mark. Redacting twice changes nothing.
func Text(s string) string {
	// A replacement can change how the text beside it reads, so what changed is read again.
	const maxPasses = 4
	for range maxPasses {
		secrets := find(s)
		if len(secrets) == 0 {
			break
		}
		s = replace(s, span{0, len(s)}, secrets)
	}
	return s
}

// Field is Text for a value whose name is kept apart from it, as an attribute's is.
func Field(name, value string) string {
	if mentionsSecret(name) && classify(name).admits(value) {
		return Mark
	}
	return Text(value)
}

// find returns the secrets of s in order. None overlaps or touches another.
func find(s string) []span {
	secrets := scan(s, 0)
	if len(secrets) == 0 {
		return nil
	}
	secrets = slices.DeleteFunc(secrets, func(p span) bool { return p.start >= p.end || strings.HasPrefix(s[p.start:], Mark) })
	slices.SortFunc(secrets, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	merged := secrets[:0]
	for _, p := range secrets {
		if last := len(merged) - 1; last >= 0 && p.start <= merged[last].end {
			merged[last].end = max(merged[last].end, p.end)
		} else {
			merged = append(merged, p)
		}
	}
	return merged
}

// replace returns a copy of a part of s, with Mark for each secret that reaches into the part.
func replace(s string, part span, secrets []span) string {
	var out strings.Builder
	out.Grow(part.end - part.start)
	first, _ := slices.BinarySearchFunc(secrets, part.start+1, func(p span, at int) int { return cmp.Compare(p.end, at) })
	copied := part.start
	for _, p := range secrets[first:] {
		if p.start >= part.end {
			break
		}
		out.WriteString(s[copied:max(copied, p.start)])
		out.WriteString(Mark)
		copied = min(p.end, part.end)
	}
	out.WriteString(s[copied:part.end])
	return out.String()
}
