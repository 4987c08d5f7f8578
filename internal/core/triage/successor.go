package triage

import (
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/skill"
)

// TextRef is one thing that a run says about which text it had: a load, or else a token count or a sentinel.
type TextRef struct {
	Skill, Hash, Version, VersionID, RequestedVersion string
	BodySeen                                          bool

	Tokens   int
	Sentinel string
}

// TextRefs returns all that the judge goes by when it traces r's loads to versions.
func TextRefs(r *run.Record) (refs []TextRef) {
	for i := range r.Injected {
		in := &r.Injected[i]
		refs = append(refs, TextRef{
			Skill: in.Name, Hash: in.BodySHA256, Version: in.Version, VersionID: in.VersionID, RequestedVersion: in.RequestedVersion, BodySeen: in.BodySeen,
		})
	}
	for _, tokens := range r.BlockTokens {
		refs = append(refs, TextRef{Tokens: tokens})
	}
	for _, sentinel := range r.Sentinels {
		refs = append(refs, TextRef{Sentinel: strings.TrimSpace(sentinel)})
	}
	return refs
}

// Successor is a new version that only continues a history, as most do. It changes no verdict in a session that was over
// before it was published, unless it Explains one of the session's TextRefs.
type Successor struct {
	skill.Version
	// earlier are the versions that came before it from the same project and origin. Any Copy that has it has those.
	earlier []skill.Version
}

// Successors returns the versions of a skill that after has and before lacks. It reports false unless they are all that
// was changed in the skill's history, and each is a Successor.
func Successors(before, after *Catalog, name string, added []skill.Version) ([]Successor, bool) {
	old, all := before.Skill(name).History.Versions(), after.Skill(name).History.Versions()
	if len(all) != len(old)+len(added) || !slices.Equal(before.Aliases(name), after.Aliases(name)) {
		return nil, false
	}
	// A description can tell which skill a run means by another name, whenever that run took place.
	hasOtherNames := slices.ContainsFunc(after.Related(name), func(other string) bool { return other != name && after.Seen(other) })
	var successors []Successor
	// The history's own records also have the token counts that runs have reported.
	for _, v := range all {
		if !slices.ContainsFunc(added, func(sent skill.Version) bool { return skill.SameVersion(sent, v) }) {
			continue
		}
		earlier := slices.DeleteFunc(slices.Clone(old), func(other skill.Version) bool {
			return other.Project != v.Project || other.Origin != v.Origin || !other.PublishedAt.Before(v.PublishedAt)
		})
		description := skill.ReadFrontmatter(v.Body).Description
		isLive := func(other skill.Version) bool { return other.WithdrawnAt.IsZero() }
		readsAlike := func(other skill.Version) bool { return skill.ReadFrontmatter(other.Body).Description == description }
		if !slices.ContainsFunc(earlier, isLive) || hasOtherNames && !slices.ContainsFunc(earlier, readsAlike) {
			return nil, false
		}
		successors = append(successors, Successor{v, earlier})
	}
	return successors, len(successors) == len(added)
}

// Explains reports whether ref may be traced to the version, as when a run tried it out before it was published.
// A load must be of the version's skill, under any of its Related names.
func (s *Successor) Explains(ref TextRef) bool {
	isNamed := func(given string, names ...string) bool { return given != "" && slices.Contains(names, given) }
	switch {
	case ref.Skill == "":
		return slices.Contains(s.Tokens, ref.Tokens) || ref.Sentinel != "" && (ref.Sentinel == s.Sentinel || strings.Contains(s.Body, ref.Sentinel))
	case isNamed(ref.Version, s.Label, s.Package), isNamed(ref.VersionID, s.RegistryID), isNamed(ref.RequestedVersion, s.Label):
		return true
	case slices.ContainsFunc(s.earlier, func(v skill.Version) bool { return v.HasHash(ref.Hash) }):
		return false
	}
	// A body that no version has the hash of may have been made from this one.
	return ref.BodySeen || s.HasHash(ref.Hash)
}
