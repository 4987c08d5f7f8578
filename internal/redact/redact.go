// Package redact removes common secrets from text before it is stored.
//
// It replaces a secret's value and nothing around it, so a shell line keeps its commands and JSON stays JSON.
package redact

import (
	"strings"

	"github.com/skilltriage/skilltriage/internal/run"
)

// Mark stands where a secret was.
const Mark = "[redacted]"

// Record redacts all the free text of r, in place. Call it after Normalize, which hashes the bodies.
func Record(r *run.Record) {
	r.Request = Text(r.Request)
	if r.Response != nil {
		*r.Response = Text(*r.Response)
	}
	for name, value := range r.Attributes {
		if clean := attribute(name, value); clean != value {
			r.Attributes[name] = clean
		}
	}
	for i := range r.Calls {
		c := &r.Calls[i]
		c.Command, c.Path, c.Input, c.Output = Text(c.Command), Text(c.Path), Text(c.Input), Text(c.Output)
	}
	r.URL = Text(r.URL)
	for i := range r.Injected {
		in := &r.Injected[i]
		in.Body, in.Arguments, in.URL = Text(in.Body), Text(in.Arguments), Text(in.URL)
	}
}

func attribute(name, value string) string {
	if at, _ := nextTrigger(name, 0); at >= 0 && classify(name).admits(value) {
		return Mark
	}
	return Text(value)
}

// Text returns s with each secret replaced by Mark. Redacting twice changes nothing.
func Text(s string) string {
	// A replacement can change how the text beside it reads, so what changed is read again.
	const maxPasses = 4
	for range maxPasses {
		clean, changed := replace(s)
		if !changed {
			break
		}
		s = clean
	}
	return s
}

func replace(s string) (string, bool) {
	var out []byte
	copied := 0
	for from := 0; ; {
		at, found := nextTrigger(s, from)
		if at < 0 {
			break
		}
		from = at + 1
		for _, t := range found {
			if !t.startsAt(s, at) {
				continue
			}
			if secret := t.find(s, at); secret.start >= copied && secret.end > secret.start && !strings.HasPrefix(s[secret.start:], Mark) {
				out = append(append(out, s[copied:secret.start]...), Mark...)
				copied, from = secret.end, max(from, secret.end)
				break
			}
		}
	}
	if out == nil {
		return s, false
	}
	return string(append(out, s[copied:]...)), true
}
