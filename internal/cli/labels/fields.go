package labels

import (
	"strings"
	"unicode"
)

// field is what a column or a key holds.
type field int

const (
	otherField field = iota
	skillField
	requestField
	wantedField
)

func fieldNamed(name string) field {
	switch fold(name) {
	case "skill", "skillname":
		return skillField
	case "query", "prompt", "request":
		return requestField
	case "shouldtrigger", "expecttrigger", "wanted":
		return wantedField
	}
	return otherField
}

// fold makes should_trigger, shouldTrigger and "Should trigger?" one name.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune("_-?", r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

func (e *entry) set(f field, value string) {
	switch f {
	case skillField:
		e.skill = strings.TrimSpace(value)
	case requestField:
		e.request = value
	case wantedField:
		e.wanted = value
	}
}
