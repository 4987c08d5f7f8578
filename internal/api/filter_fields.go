package api

import (
	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// Subject says what a field of the filter asks about.
type Subject int

// The subjects.
const (
	// AboutSkill asks of a verdict what holds however the run turned out, and AboutOutcome asks how it turned out.
	AboutSkill Subject = iota
	AboutOutcome
	// AboutRun asks of the run, whether or not it has a verdict.
	AboutRun
	// AboutPeriod goes along to every other page, as the time range does.
	AboutPeriod
)

// Test says how a field's values are held against its column.
type Test int

// The tests.
const (
	// NoColumn is for a field that package query looks up in a way of its own.
	NoColumn Test = iota
	IsOneOf
	IsTrue
	// HasElement is for an array, and HasName for a run's list of skills.
	HasElement
	HasName
	// HasOutcome takes "result:rule", where an empty rule stands for any.
	HasOutcome
	IsSession
)

// Field is one row of the table that drives a filter's URL, its SQL, the choice of a rollup and the filter bar.
type Field struct {
	Param   string
	Subject Subject
	Column  string
	Test    Test
	// Label names the field on its chip. It is empty where a button of the bar spells the value out.
	Label string
	// OfOneSkill marks a value that means nothing for another skill.
	OfOneSkill bool

	// in returns the field's place in a filter, which is a *string or a *bool.
	in func(*Filter) any
	// kind reads the column from a rollup's row. It is nil for a column that the rollups lack.
	kind func(*VerdictKind) any
	// allowed is nil for a field that takes any text.
	allowed []string
	// means returns the stored values that the field stands for, where those are not the value itself.
	means func(Filter) []string
	// title puts a value into words.
	title func(string) string
}

var tallies = names(triage.Hit, triage.Miss, triage.Undecided, Counted)

// fields has a row for each parameter of a filter but its attributes and its times.
var fields = []Field{
	{Param: "skill", Column: "skill", Test: IsOneOf,
		in: func(f *Filter) any { return &f.Skill }, kind: func(k *VerdictKind) any { return k.Skill }},
	{Param: "version", Column: "version", Test: IsOneOf, OfOneSkill: true,
		in: func(f *Filter) any { return &f.Version }, kind: func(k *VerdictKind) any { return k.Version }},
	{Param: "current", Column: "current_version", Test: IsOneOf, Label: "while current", OfOneSkill: true,
		in: func(f *Filter) any { return &f.Current }, kind: func(k *VerdictKind) any { return k.Current }},
	{Param: "with", Column: "loaded_with", Test: HasElement, Label: "loaded with",
		in: func(f *Filter) any { return &f.With }},

	{Param: "bucket", Subject: AboutOutcome, Column: "bucket", Test: IsOneOf, Label: "bucket",
		in: func(f *Filter) any { return (*string)(&f.Bucket) }, kind: func(k *VerdictKind) any { return string(k.Bucket) },
		allowed: names(append(triage.Buckets(), AnyFailure, AnyChecked)...),
		means:   func(f Filter) []string { return names(BucketsOf(f.Bucket)...) },
		title:   func(value string) string { return BucketTitle(triage.Bucket(value)) }},
	{Param: "cause", Subject: AboutOutcome, Column: "cause", Test: IsOneOf, Label: "cause",
		in: func(f *Filter) any { return (*string)(&f.Cause) }, kind: func(k *VerdictKind) any { return string(k.Cause) },
		allowed: names(cause.OfVerdicts()...), title: func(value string) string { return cause.Cause(value).Title() }},
	{Param: "rival", Subject: AboutOutcome, Column: "rival", Test: IsOneOf, Label: "outranked by", OfOneSkill: true,
		in: func(f *Filter) any { return &f.Rival }, kind: func(k *VerdictKind) any { return k.Rival }},
	{Param: "rule", Subject: AboutOutcome, Column: "rule", Test: IsOneOf, Label: "rule", OfOneSkill: true,
		in: func(f *Filter) any { return &f.Rule }, kind: func(k *VerdictKind) any { return k.Rule }, means: decidingRule},
	{Param: "result", Subject: AboutOutcome, Column: "outcomes", Test: HasOutcome, Label: "result", OfOneSkill: true,
		in: func(f *Filter) any { return (*string)(&f.Result) }, kind: func(k *VerdictKind) any { return k.Outcomes },
		means: func(f Filter) []string { return []string{string(f.Result) + ":" + f.Rule} }},
	{Param: "via", Subject: AboutOutcome, Column: "via", Test: IsOneOf, Label: "via",
		in: func(f *Filter) any { return (*string)(&f.Via) }, kind: func(k *VerdictKind) any { return string(k.Via) },
		allowed: names(run.ViaModel, run.ViaUser, run.ViaPreload, run.ViaRead, run.ViaCarried)},
	{Param: "activation", Subject: AboutOutcome, Column: "activation", Test: IsOneOf, Label: "activation",
		in: func(f *Filter) any { return (*string)(&f.Activation) }, kind: func(k *VerdictKind) any { return string(k.Activation) },
		allowed: tallies, means: func(f Filter) []string { return talliesOf(f.Activation) }},
	{Param: "compliance", Subject: AboutOutcome, Column: "compliance", Test: IsOneOf, Label: "compliance",
		in: func(f *Filter) any { return (*string)(&f.Compliance) }, kind: func(k *VerdictKind) any { return string(k.Compliance) },
		allowed: tallies, means: func(f Filter) []string { return talliesOf(f.Compliance) }},
	{Param: "reported", Subject: AboutOutcome, Column: "reported", Test: IsTrue,
		in: func(f *Filter) any { return &f.Reported }, kind: func(k *VerdictKind) any { return k.Reported }},
	{Param: "stale", Subject: AboutOutcome, Column: "stale", Test: IsTrue, Label: "version",
		in: func(f *Filter) any { return &f.Stale }, kind: func(k *VerdictKind) any { return k.Stale },
		title: func(string) string { return "stale" }},
	{Param: "loaded", Subject: AboutOutcome, Column: "loaded", Test: IsTrue, Label: "skill",
		in: func(f *Filter) any { return &f.Loaded }, kind: func(k *VerdictKind) any { return k.Loaded },
		title: func(string) string { return "loaded" }},

	{Param: "listed", Subject: AboutRun, Column: "listed", Test: HasName, Label: "listed",
		in: func(f *Filter) any { return &f.Listed }},
	{Param: "name_only", Subject: AboutRun, Column: "name_only", Test: HasName, Label: "listed by name only",
		in: func(f *Filter) any { return &f.NameOnly }},
	{Param: "session", Subject: AboutRun, Column: "thread", Test: IsSession, Label: "session",
		in: func(f *Filter) any { return &f.Session }},
	{Param: "q", Subject: AboutRun, Label: "search", in: func(f *Filter) any { return &f.Search }},
	{Param: "control", Subject: AboutRun, Label: "control", in: func(f *Filter) any { return &f.Audit.Control }},
	{Param: "version_id", Subject: AboutRun, Label: "version id", in: func(f *Filter) any { return &f.Audit.VersionID }},
	{Param: "digest", Subject: AboutRun, Label: "digest", in: func(f *Filter) any { return &f.Audit.Digest }},
	{Param: "registry", Subject: AboutRun, Label: "registry", in: func(f *Filter) any { return &f.Audit.Registry }},
	{Param: "mismatch", Subject: AboutRun, Label: "mismatch", in: func(f *Filter) any { return &f.Audit.Mismatch }},

	{Param: "source", Subject: AboutPeriod, in: func(f *Filter) any { return (*string)(&f.Source) },
		allowed: names(run.Production, run.Eval, AllSources)},
}

// decidingRule asks nothing beside a result, which then names the rule itself.
func decidingRule(f Filter) []string {
	if f.Result != "" {
		return nil
	}
	return []string{f.Rule}
}

func talliesOf(t triage.Tally) []string {
	if t == Counted {
		return names(triage.Hit, triage.Miss)
	}
	return names(t)
}

func names[T ~string](values ...T) []string {
	var out []string
	for _, v := range values {
		out = append(out, string(v))
	}
	return out
}

// InRollups reports whether the rollups of verdicts have the field's column.
func (d Field) InRollups() bool { return d.kind != nil }
