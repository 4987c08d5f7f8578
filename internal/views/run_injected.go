package views

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/diff"
	"github.com/skilltriage/skilltriage/internal/core/format"
	"github.com/skilltriage/skilltriage/internal/core/hub"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// remark is one thing that is known, or not known, about the text that the agent had.
type remark struct {
	// good is yes for what speaks for the text, and no for what speaks against it.
	good triage.Answer
	text string
	link Link
}

// remarks tells of the text that the agent had, what matters most first.
func (r RunView) remarks() []remark {
	all := []remark{
		r.quoteRemark(), r.reachRemark(), r.versionRemark(), r.registryRemark(), r.companyRemark(), recoveryRemark(r.Lead), proofRemark(r.Lead),
	}
	return slices.DeleteFunc(all, func(m remark) bool { return m.text == "" })
}

func (r RunView) quoteRemark() remark {
	broken := r.Lead.Broken()
	switch {
	case broken == nil || r.Lead.Bucket == triage.NeverLoaded:
		return remark{}
	case r.Lead.QuoteSeen == triage.Yes:
		return remark{good: triage.Yes, text: "The rule " + broken.Rule + " was in the text that ran" + r.depth() + "."}
	case r.Lead.QuoteSeen == triage.No:
		return remark{good: triage.No, text: "The rule " + broken.Rule + " was not in the text that the agent had when it acted."}
	case broken.Of.Quotes == nil:
		return remark{text: "The rule " + broken.Rule + " has no quote, so it is not known whether it was in the text that ran."}
	}
	return remark{text: "It is not known whether the rule " + broken.Rule + " was in the text that ran."}
}

// depth says how far down the text the rule first stands.
func (r RunView) depth() string {
	body := strings.TrimRight(r.Texts.Value.Had.Body, "\r\n")
	found := skill.FindQuotes(body, r.quotes())
	if len(found) == 0 {
		return ""
	}
	line := slices.MinFunc(found, func(a, b skill.Lines) int { return cmp.Compare(a.First, b.First) }).First
	lines := strings.Count(body, "\n") + 1
	return fmt.Sprintf(", at line %d of %d, %s of the way down", line, lines, format.Share(line, lines))
}

// quotes returns the wordings of the rule that the verdict turns on.
func (r RunView) quotes() []string {
	if o := cmp.Or(r.Lead.Broken(), r.Lead.Outcome()); o != nil {
		return o.Of.Quotes
	}
	return nil
}

func (r RunView) versionRemark() remark {
	v := r.Lead
	switch {
	case v.Stale:
		m := r.staleRemark()
		m.link = Link{"Who else runs an old one", api.VersionsURL(v.Skill, r.period())}
		return m
	case v.UnknownVersion:
		return remark{triage.No, "The text that ran is none of the published versions.", Link{"Versions", api.VersionsURL(v.Skill, r.period())}}
	case v.Current == nil:
		return remark{text: "No version was published then, so nothing can be said about staleness. “skilltriage sync” sends a skill's history from git."}
	case v.Had == nil:
		return remark{text: "The record does not say enough to tell which version ran."}
	case !v.Had.SameText(v.Current):
		return remark{good: triage.Yes, text: v.Had.Label + " was published later than the version current then, so it is not stale."}
	}
	return remark{good: triage.Yes, text: "The version that loaded was the current one."}
}

func (r RunView) staleRemark() remark {
	v, who := r.Lead, "The agent"
	if worker := cmp.Or(r.Run.Attributes["worker"], r.Run.Attributes["host"]); worker != "" {
		who = "The worker (" + worker + ")"
	}
	if v.Had == nil || v.Had.SameText(v.Current) {
		return remark{good: triage.No, text: who + " ran the old release " + v.Version + ", whose scripts may differ from the current one's."}
	}
	since := formatSpan(r.Run.Time.Sub(v.Current.PublishedAt)) + " after " + v.Current.Label + " was published"
	if v.Had.Withdrawn(r.Run.Time) {
		since = formatSpan(r.Run.Time.Sub(v.Had.WithdrawnAt)) + " after it was withdrawn"
	}
	return remark{good: triage.No, text: who + " still ran " + v.Had.Label + ", " + since + "."}
}

// reachRemark tells of a text that the agent had only in part, or only for a while.
func (r RunView) reachRemark() remark {
	switch in := r.Lead.Injection; {
	case in == nil:
	case in.LostAt != nil && in.Via == run.ViaCarried && *in.LostAt <= 1:
		return remark{good: triage.No, text: "Compaction had dropped the text before this turn."}
	case in.LostAt != nil:
		return remark{triage.No, "Compaction dropped the text before", Link{fmt.Sprintf("call %d", *in.LostAt), "#" + callAnchor(*in.LostAt)}}
	case in.Partial:
		return remark{good: triage.No, text: "Only part of the text was loaded."}
	}
	return remark{}
}

// registryRemark brings a mismatch up from the foot of the page.
func (r RunView) registryRemark() remark {
	if slices.ContainsFunc(r.Registry.Value, func(c hub.Check) bool { return c.Skill == r.Lead.Skill && c.Mismatch() }) {
		return remark{triage.No, "A version id or digest that the run recorded differs from the registry's.", Link{"See which", "#registry"}}
	}
	return remark{}
}

// companyRemark names the other skills of a run in which a rule was disregarded, since one of them may say otherwise.
func (r RunView) companyRemark() remark {
	if r.Lead.Bucket != triage.Disregarded {
		return remark{}
	}
	var others []string
	for _, in := range r.Run.Injected {
		others = append(others, in.Name)
	}
	for _, v := range r.Verdicts {
		if v.Loaded {
			others = append(others, v.Skill)
		}
	}
	slices.Sort(others)
	others = slices.DeleteFunc(slices.Compact(others), func(name string) bool { return name == r.Lead.Skill })
	if len(others) == 0 {
		return remark{good: triage.Yes, text: "No other skill is known to have been loaded with it."}
	}
	disregarded := r.period().WithSkill(r.Lead.Skill).WithBucket(triage.Disregarded)
	return remark{text: "Loaded with " + strings.Join(others, ", ") + ", which may say otherwise.", link: Link{"What sets such runs apart", api.CompareURL(disregarded)}}
}

func recoveryRemark(v *triage.Verdict) remark {
	if v.Injection == nil {
		return remark{text: "The record does not list what was injected, so the skill counts as loaded because it was selected."}
	}
	switch v.Injection.Recovered {
	case run.FromPrompt:
		return remark{good: triage.Yes, text: "The runtime did not report this load. It was recovered by finding the body in the rendered prompt, which can be trusted."}
	case run.FromTokens:
		return remark{text: "The runtime did not report this load. It was recovered from a token count that fits only this version, " +
			"which is weak evidence: any other block of that length would look the same."}
	case run.FromSentinel:
		return remark{text: "The runtime did not report this load. It was recovered from a sentinel that the agent echoed, " +
			"which is the last resort: it shows that the agent saw the marker, but not when, or how much of the text."}
	}
	return remark{}
}

func proofRemark(v *triage.Verdict) remark {
	switch v.Resolution {
	case triage.ByHash:
		return remark{good: triage.Yes, text: "The text was verified: its hash is that of " + v.Had.Label + "."}
	case triage.ByTemplate:
		return remark{good: triage.Yes, text: "The text was verified: it is " + v.Had.Label + " with its placeholders filled in."}
	case triage.ByRegistryID:
		return remark{text: "The text was not verified: the version was found by its registry id, not by a hash."}
	case triage.ByLabel:
		return remark{text: "The text was not verified: the version was found by its label, not by a hash."}
	case triage.ByHint:
		return remark{text: "The text was not verified."}
	}
	return remark{}
}

// textDiff compares two texts. A body seen in a run has no frontmatter, so beside one a file loses its own.
func textDiff(before, after api.SkillText, quotes []string) diff.Diff {
	if before.Observed || after.Observed {
		return diff.Texts(skill.Canonical(before.Body), skill.Canonical(after.Body), quotes)
	}
	return diff.Texts(before.Body, after.Body, quotes)
}

// howLoaded says in a few words by which way, and when, a text entered the context.
func howLoaded(in *run.Injection) string {
	how := map[run.Via]string{
		run.ViaModel: "chosen by the model", run.ViaUser: "typed by the user", run.ViaPreload: "preloaded",
		run.ViaRead: "read as a file", run.ViaCarried: "carried from an earlier turn",
	}[in.Via]
	parts := []string{how}
	switch {
	case in.At != nil:
		parts = append(parts, fmt.Sprintf("at call %d", *in.At))
	case in.Via != run.ViaCarried && in.Recovered == "":
		parts = append(parts, "from the start")
	}
	if in.Agent != "" {
		parts = append(parts, "into "+in.Agent)
	}
	if in.Position != "" {
		parts = append(parts, "position "+in.Position)
	}
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), ", ")
}

// identity is what tells one text of a skill from another. Each field is empty where it is not known.
type identity struct{ version, hash, tokens, published string }

func (r RunView) identityOf(v *skill.Version) identity {
	if v == nil {
		return identity{}
	}
	var tokens []string
	for _, n := range v.Tokens {
		tokens = append(tokens, format.Count(n))
	}
	return identity{v.Label, v.CanonicalHash, strings.Join(tokens, " or "), format.Time(v.PublishedAt, r.Zone)}
}

// identities returns the text that ran, in the record's own words where it has any, and the one that was current.
func (r RunView) identities() (had, current identity) {
	v := r.Lead
	had, current = r.identityOf(v.Had), r.identityOf(v.Current)
	had.version = cmp.Or(had.version, v.Version)
	if in := v.Injection; in != nil {
		had.hash = in.BodySHA256
		if in.Tokens > 0 {
			had.tokens = format.Count(in.Tokens)
		}
		// A version has two hashes, and only like can be compared with like.
		if v.Had != nil && v.Current != nil && in.BodySHA256 == v.Had.FileHash {
			current.hash = v.Current.FileHash
		}
	}
	return had, current
}

// otherLoads returns the run's loads but the one that the verdict is about.
func (r RunView) otherLoads() []*run.Injection {
	var loads []*run.Injection
	for i := range r.Run.Injected {
		if in := &r.Run.Injected[i]; r.Lead == nil || in != r.Lead.Injection {
			loads = append(loads, in)
		}
	}
	return loads
}

// appendedArguments returns what the runtime put after the body of a load, which may be nil.
func appendedArguments(in *run.Injection) string {
	if in == nil || in.Arguments == "" || in.HasArguments {
		return ""
	}
	return "\n\nARGUMENTS: " + in.Arguments
}
