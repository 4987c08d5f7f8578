package triage_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/rule"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// histories makes versions and runs from so few parts that they often share a text, a label or a name.
type histories struct{ *rand.Rand }

func oneOf[T any](h histories, options ...T) T { return options[h.IntN(len(options))] }

func (h histories) day(from, to int) time.Time {
	return time.Date(2024, 6, from+h.IntN(to-from), 0, 0, 0, 0, time.UTC)
}

func (h histories) text(arguments string) string {
	return oneOf(h, "Ship it.", "Run `make check` first.", "Ship "+arguments+" with care.", "Ship "+arguments+" with care. Say ack-1234.")
}

func (h histories) version(from, to int) skill.Version {
	front := fmt.Sprintf("---\nname: %s\ndescription: %s\n---\n", oneOf(h, "ship", "ship", "ship", "send"), oneOf(h, "Ships.", "Sends."))
	v := skill.NewVersion("ship", fmt.Sprint("v", h.IntN(9)), h.day(from, to), front+h.text("$ARGUMENTS"))
	v.Project, v.Origin = oneOf(h, "", "", "shop"), oneOf(h, skill.FromGit, skill.FromGit, skill.FromGit, skill.FromAPI)
	v.Package, v.Tokens = oneOf(h, "", "", "1.1", "1.2"), []int{100 + h.IntN(4)}
	switch h.IntN(10) {
	case 0:
		v.WithdrawnAt = h.day(from, 28)
	case 1:
		v.Body, v.CanonicalHash = "", v.FileHash
	}
	return v
}

func (h histories) input(t *testing.T) triage.Input {
	name := oneOf(h, "ship", "ship", "ship", "ship", "send", "kit:ship")
	r := &run.Record{
		ID: "r", Time: h.day(1, 15), Attributes: map[string]string{"project": oneOf(h, "", "shop", "blog")},
		Calls: []run.Call{{Command: oneOf(h, "make check", "ls"), Exit: new(0)}, {Command: "./deploy.sh", Exit: new(0)}},
	}
	load := run.Injection{Name: name, Version: oneOf(h, "", "", "", "v1", "v2", "1.1")}
	load.RequestedVersion = oneOf(h, "", "", "", "v3")
	switch h.IntN(8) {
	case 0:
		r.BlockTokens = []int{100 + h.IntN(4)}
	case 1:
		r.Sentinels = []string{"ack-1234"}
	case 2, 3:
		load.BodySHA256 = oneOf(h, "", h.version(1, 2).FileHash, h.version(1, 2).CanonicalHash)
	default:
		load.Body = h.text(oneOf(h, "$ARGUMENTS", "the fix"))
	}
	if r.BlockTokens == nil && r.Sentinels == nil {
		r.Injected = []run.Injection{load}
		r.Selection = &run.Selection{Candidates: []run.Candidate{{Name: name, Description: oneOf(h, "", "Ships.", "Sends.")}}}
	}
	if _, err := r.Normalize(); err != nil {
		t.Fatal(err)
	}
	input := triage.Input{Run: r, Bodies: map[string]string{}}
	for _, in := range r.Injected {
		input.Bodies[in.BodySHA256] = in.Body
	}
	return input
}

func storedParts(verdicts []triage.Verdict) (text string) {
	for _, v := range verdicts {
		text += fmt.Sprintln(v.Skill, v.Bucket, v.Cause, v.Rule, v.Call, v.Version, v.CurrentLabel(), v.Stale, v.Loaded, v.Activation, v.Compliance,
			v.Facts.InjectedSHA, v.Facts.CurrentSHA, v.Memory)
		for _, o := range v.Outcomes {
			text += fmt.Sprintln(o.Rule, o.Result)
		}
	}
	return text
}

func TestASuccessorChangesOnlyTheEarlierRunsThatItExplains(t *testing.T) {
	rules, err := rule.Parse([]byte("rules: [{id: check, quote: make check, require: {command: make check}, before: {command: ./deploy.sh}}]"))
	if err != nil {
		t.Fatal(err)
	}
	h, spared, changed := histories{rand.New(rand.NewPCG(4, 2))}, 0, 0
	for range 4000 {
		var versions []skill.Version
		for range 2 + h.IntN(3) {
			v := h.version(1, 20)
			if !slices.ContainsFunc(versions, func(other skill.Version) bool { return skill.SameVersion(v, other) }) {
				versions = append(versions, v)
			}
		}
		added, input := versions[0], h.input(t)
		known := triage.Skill{Name: "ship", Rules: oneOf(h, nil, rules), History: skill.NewHistory(versions[1:])}
		before := triage.NewCatalog([]triage.Skill{known})
		before = before.WithSightings(before.NewSightings([]*run.Record{input.Run}))
		known.History = skill.NewHistory(versions)
		after := before.With(known)
		successors, ok := triage.Successors(before, after, "ship", versions[:1])
		if !ok || !input.Run.Time.Before(added.PublishedAt) {
			continue
		}
		was, is := storedParts(triage.Judge(input, before)), storedParts(triage.Judge(input, after))
		switch explained := slices.ContainsFunc(triage.TextRefs(input.Run), successors[0].Explains); {
		case !explained && was != is:
			t.Fatalf("%+v\nchanges %s\nfrom %sto %safter %+v", added, input.Run.AppendJSON(nil), was, is, versions[1:])
		case !explained:
			spared++
		case was != is:
			changed++
		}
	}
	if spared < 100 || changed < 20 {
		t.Errorf("only %d runs were spared, and %d changed", spared, changed)
	}
}
