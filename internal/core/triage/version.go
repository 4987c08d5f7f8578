package triage

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/skill"
)

// findCopy returns the versions and rules that the run is judged by. Another project's copy does not stand in
// for a skill that only shares its name.
func (j *judge) findCopy() *Copy {
	i := slices.IndexFunc(j.loads, func(l load) bool { return l.BodySeen && !l.Partial })
	if i < 0 {
		return j.skill.copyFor(j.Run.Project(), "")
	}
	l := j.loads[i]
	c := j.skill.copyFor(j.Run.Project(), l.BodySHA256)
	if c.Project == "" || j.Run.Project() == "" || c.Project == j.Run.Project() || c.hasText(l.BodySHA256) {
		return c
	}
	body, there := j.Bodies[l.BodySHA256]
	differs := func() bool {
		ownCopy := j.Run.Workdir != "" && strings.HasPrefix(l.Dir, j.Run.Workdir)
		return c.History.FilledIn(body, j.Run.Time) == nil && (ownCopy || !c.History.Resembles(body))
	}
	if j.memory.Holds(there, differs, "another skill", strconv.Itoa(l.place), c.Project) {
		return &Copy{Rules: j.skill.Rules}
	}
	return c
}

// resolve traces a load to a published version. Whatever it goes by must be in a TextRef, and known to Successor.Explains.
func (j *judge) resolve(l load) (*skill.Version, Resolution) {
	find := func(fits func(*skill.Version) bool) *skill.Version { return j.copy.History.Find(j.Run.Time, fits) }
	if l.hinted != nil {
		return find(func(v *skill.Version) bool { return v.Label == l.hinted.Label && v.FileHash == l.hinted.FileHash }), ByHint
	}
	if v := find(func(v *skill.Version) bool { return v.HasHash(l.BodySHA256) }); v != nil {
		return j.release(v, l), ByHash
	}
	if !l.BodySeen {
		if v := find(func(v *skill.Version) bool { return l.VersionID != "" && v.RegistryID == l.VersionID }); v != nil {
			return v, ByRegistryID
		}
		if v := find(func(v *skill.Version) bool { return l.Version != "" && v.Label == l.Version }); v != nil {
			return v, ByLabel
		}
		return nil, Unresolved
	}
	// A version may be known only by the hash of the whole file that came with the load.
	if v := find(func(v *skill.Version) bool { return v.Body == "" && v.HasHash(skill.Sum(j.Bodies[l.BodySHA256])) }); v != nil {
		return v, ByHash
	}
	if v := j.madeFrom(l, "filled in", j.copy.History.FilledIn); v != nil {
		return j.release(v, l), ByTemplate
	}
	if v := j.madeFrom(l, "garbled", j.copy.History.GarbledFrom); v != nil {
		return v, ByLikeness
	}
	return nil, Unresolved
}

// release returns, of the versions with the text of v, the one whose package the load names, or else v.
func (j *judge) release(v *skill.Version, l load) *skill.Version {
	named := j.copy.History.Find(j.Run.Time, func(other *skill.Version) bool { return names(l.Injection, other) && other.SameText(v) })
	if named == nil {
		return v
	}
	return named
}

// names reports whether a load names the release of a plugin or of a registry's package that a version came in.
func names(in *run.Injection, v *skill.Version) bool {
	if in.VersionID != "" {
		return in.VersionID == v.RegistryID
	}
	return in.Version != "" && (in.Version == v.Package || v.RegistryID != "" && in.Version == v.Label)
}

// madeFrom returns the version from which a load's body was made in some way, also after the body has expired.
func (j *judge) madeFrom(l load, way string, find func(body string, t time.Time) *skill.Version) *skill.Version {
	place := strconv.Itoa(l.place)
	body, there := j.Bodies[l.BodySHA256]
	if !there {
		return j.copy.History.Find(j.Run.Time, func(v *skill.Version) bool { return j.memory.Recall(way, place, v.CanonicalHash) })
	}
	v := find(body, j.Run.Time)
	if v != nil {
		j.memory.Learn(way, place, v.CanonicalHash)
	}
	return v
}

// identify fills in which text the agent had.
func (j *judge) identify(l load) {
	v := &j.verdict
	if !l.assumed {
		v.Injection = l.Injection
	}
	v.Via = l.Via
	v.Had, v.Resolution = j.resolve(l)
	oldPlugin := v.Current != nil && v.Current.Supersedes(l.Version)
	if v.Had != nil {
		if !oldPlugin {
			v.Current = cmp.Or(j.currentRelease(v.Had), v.Current)
		}
		v.Version, v.Stale = v.Had.Label, oldPlugin || j.stale(l)
		if oldPlugin && !names(l.Injection, v.Had) {
			v.Version = l.Version
		}
		v.Facts.InjectedSHA = v.Had.CanonicalHash
		if v.Current != nil && v.Had.SameText(v.Current) {
			v.Facts.InjectedSHA = v.Current.CanonicalHash
		}
		return
	}
	v.Version, v.Stale = l.Version, oldPlugin
	hash, whole := skill.ParseHash(l.BodySHA256)
	if !whole || l.Partial {
		return
	}
	v.Facts.InjectedSHA = hash
	v.UnknownVersion = !oldPlugin && j.copy.History.Published(j.Run.Time)
	if l.Version == "" || j.labelled(l.Version, func(*skill.Version) bool { return true }) {
		v.Version = ObservedPrefix + hash[:12]
	}
}

// currentRelease returns the current one of the versions that hold everywhere, if the run had the text of one of those and
// is judged by another project's copy. What that project has not released, this one could not have had.
func (j *judge) currentRelease(had *skill.Version) *skill.Version {
	project, releases := j.Run.Project(), j.skill.shared.History
	borrowed := project != "" && j.copy.synced && j.copy.Project != project && !j.copy.liesIn(project)
	isRelease := func(v *skill.Version) bool {
		return v.Origin != skill.FromGit && !v.PublishedAt.After(j.Run.Time) && (skill.SameVersion(*v, *had) || v.SameText(had))
	}
	if !borrowed || releases.Find(j.Run.Time, isRelease) == nil {
		return nil
	}
	return releases.Current(j.Run.Time)
}

// stale also holds for an old package with the current text, since its scripts may differ.
func (j *judge) stale(l load) bool {
	had, current := j.verdict.Had, j.verdict.Current
	oldPackage := current != nil && current.RegistryID != "" && had.RegistryID != "" && names(l.Injection, had) && had.PublishedAt.Before(current.PublishedAt)
	return oldPackage || had.Stale(current, j.Run.Time)
}

// labelled reports whether a published version that has the label fits.
func (j *judge) labelled(label string, fits func(*skill.Version) bool) bool {
	return j.copy.History.Find(j.Run.Time, func(v *skill.Version) bool { return v.Label == label && fits(v) }) != nil
}

// wrongText says what was wrong with the text that the agent had at m, or nothing.
func (j *judge) wrongText(l load, m moment) cause.Cause {
	switch v := &j.verdict; {
	case j.lostBy(l, m):
		return cause.LostInCompaction
	case l.Partial:
		return cause.Partial
	case v.Stale && v.Had != nil && j.labelled(l.RequestedVersion, v.Had.SameText):
		return cause.Pinned
	case v.Stale:
		return cause.OldVersion
	case v.Resolution == ByLikeness:
		return cause.Garbled
	case v.Resolution == ByTemplate && v.QuoteSeen == No && j.quotedInHad:
		return cause.Overwritten
	case v.UnknownVersion:
		return cause.UnknownVersion
	}
	return ""
}

// quoteSeen says whether the quote of the rule at index i was in any text that the acting agent had at m.
func (j *judge) quoteSeen(i int, m moment) Answer {
	seen := No
	for _, l := range j.loads {
		if !l.covers(m) || j.lostBy(l, m) {
			continue
		}
		switch j.quoteIn(l, i) {
		case Yes:
			return Yes
		case NotKnown:
			seen = NotKnown
		}
	}
	return seen
}

// noPlaceholder is a dollar sign and a digit that their author did not mean for an argument: a price, or a field in awk.
var noPlaceholder = regexp.MustCompile(`\$\d[.,]?\d|\{[^}]*\$\d|(?i:over|under|than|costs?|up to|of) \$\d`)

func (j *judge) quoteIn(l load, i int) Answer {
	r := &j.copy.Rules.Rules[i]
	if r.Quotes == nil {
		return NotKnown
	}
	had, resolution := j.resolve(l)
	published := j.copy.quotes(had, i)
	switch {
	case resolution == ByTemplate && published == Yes && !slices.ContainsFunc(r.Quotes, noPlaceholder.MatchString):
		// A sentence whose placeholders were filled in as its author meant is still that sentence.
	case l.BodySeen && (resolution != ByHash || published == NotKnown):
		body, there := j.Bodies[l.BodySHA256]
		read := func() bool { return r.QuotedIn(skill.Fold(body)) }
		if yes, known := j.memory.Ask(there, read, "quote", strconv.Itoa(l.place), strings.Join(r.Quotes, "\n")); known {
			return answer(yes)
		}
	case l.Partial && published == Yes:
		// The version has the quote, but nothing says which part of it was read.
		return NotKnown
	}
	return published
}

// hasRule reports whether the skill had the rule at index i at the time of the run, as far as is known.
// The current version decides, unless there was none or the agent had a later text.
func (j *judge) hasRule(i int) bool {
	current := j.verdict.Current
	inCurrent := j.copy.quotes(current, i)
	if inCurrent == Yes || j.copy.Rules.Rules[i].Quotes == nil || inCurrent == NotKnown && current != nil {
		return true
	}
	whole := false
	for _, l := range j.loads {
		had, _ := j.resolve(l)
		switch quoted := j.quoteIn(l, i); {
		case quoted == Yes && (had == nil || !had.Stale(current, j.Run.Time)):
			return true
		case quoted == No && !l.Partial:
			whole = true
		}
	}
	if current != nil || whole {
		return false
	}
	return j.copy.quotes(j.copy.History.Find(j.Run.Time, func(*skill.Version) bool { return true }), i) != No
}
