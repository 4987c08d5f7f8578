package api

import (
	"cmp"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/cause"
)

// The kinds of suspect, besides "attr." and an attribute's name. Each is also a filter parameter.
const (
	KindVersion = "version"
	KindRival   = "rival"
	KindCause   = "cause"
	// Only comparisons have these: the verdict's skill, and another that was loaded in the same run.
	KindSkill = "skill"
	KindWith  = "with"
	// KindCurrent is the version that was current, which is all that a run without the skill says of versions.
	KindCurrent = "current"
)

// Trait is something that runs have and that a filter can pick.
type Trait struct {
	Kind  string `json:"kind"`
	Value string `json:"value"`
}

// Attr returns the attribute's name if the trait is the value of one.
func (t Trait) Attr() (name string, ok bool) { return strings.CutPrefix(t.Kind, AttrPrefix) }

// WithTrait returns f for the runs that have t.
func (f Filter) WithTrait(t Trait) Filter {
	switch t.Kind {
	case KindVersion:
		f.Version = t.Value
	case KindRival:
		f.Rival = t.Value
	case KindCause:
		f.Cause = cause.Cause(t.Value)
	case KindSkill:
		f.Skill = t.Value
	case KindCurrent:
		f.Current = t.Value
	case KindWith:
		f.With = t.Value
	default:
		name, _ := t.Attr()
		f = f.WithAttr(name, t.Value)
	}
	return f
}

// KindTitle names the trait's kind in lower case.
func (t Trait) KindTitle() string {
	if name, ok := t.Attr(); ok {
		return name
	}
	return cmp.Or(map[string]string{KindWith: "loaded with", KindCurrent: "current version"}[t.Kind], t.Kind)
}

// ValueTitle puts the trait's value into words.
func (t Trait) ValueTitle() string {
	if t.Kind == KindCause {
		return cause.Cause(t.Value).Title()
	}
	return cmp.Or(t.Value, "not set")
}
