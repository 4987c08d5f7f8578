package triage_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

const (
	oldText = "Deploy $ARGUMENTS. Echo marker-old-1."
	newText = "Run check. Deploy $ARGUMENTS now."
	guard   = "{id: guard, quote: run  CHECK, require: {command: check}, before: {command: act}, fails_if: FAIL}"

	act     = `{"command":"act","exit":0}`
	pass    = `{"command":"check","exit":0}`
	fail    = `{"command":"check","exit":2}`
	skips   = `"tool_calls":[` + act + `]`
	obeys   = `"tool_calls":[` + pass + `,` + act + `]`
	nothing = `"skills_injected":[]`
)

func day(n int) time.Time { return time.Date(2024, 6, n, 0, 0, 0, 0, time.UTC) }

func version(label string, published int, body string) skill.Version {
	return skill.NewVersion(deploy, label, day(published), body)
}

func catalogOf(t *testing.T, ruleList string, versions ...skill.Version) *triage.Catalog {
	t.Helper()
	return triage.NewCatalog([]triage.Skill{{Name: deploy, History: skill.NewHistory(versions), Rules: rules(t, "rules: ["+ruleList+"]")}})
}

// caseOf returns a run of 10 June with the given fields, in which $D is the skill's name and $OLD and $NEW are hashes.
func caseOf(t *testing.T, fields ...string) triage.Input {
	t.Helper()
	text := strings.NewReplacer("$D", deploy, "$OLD", skill.Sum(oldText), "$NEW", skill.Sum(newText), "$OTHER", skill.Sum("other")).
		Replace(`{"run_id":"r","ts":"2024-06-10T00:00:00Z",` + strings.Join(fields, ",") + "}")
	r, _, err := run.Decode([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return stored(t, r)
}

// loaded lists an injection of the skill for each set of fields.
func loaded(each ...string) string {
	return `"skills_injected":[{"name":"$D",` + strings.Join(each, `},{"name":"$D",`) + `}]`
}

func TestVerdictTable(t *testing.T) {
	catalog := catalogOf(t, guard+", {id: never, forbid: {command: force}}", version("1", 1, oldText), version("2", 5, newText))
	const (
		v1, v2   = `"version":"1"`, `"version":"2"`
		reported = `"reported_failure":["$D"]`
		forces   = `"tool_calls":[{"command":"force"}]`
	)
	for _, tc := range []struct {
		name, want, tallies string
		fields              []string
	}{
		{"selected stands for loaded", "followed", "hit hit", []string{`"skill_selection":{"selected":["$D"]}`, obeys}},
		{"no selection", "unknown no_selection", "undecided ", []string{`"skill_selection":{"candidates":["$D"]}`, obeys}},
		{"rival known only from its load", "never_loaded outranked", "miss ", []string{`"skill_selection":{"candidates":["$D"]},"skills_injected":[{"name":"x"}]`, obeys}},
		{"needed only by a report", "never_loaded not_selected", " ", []string{nothing, reported}},
		{"a report of all makes no need", "none", "", []string{nothing, `"reported_failure":true`}},
		{"a forbidden action makes no need", "none", "", []string{nothing, forces}},
		{"a denied action makes no need", "none", "", []string{nothing, `"tool_calls":[{"command":"act","status":"denied"}]`}},
		{"typed by the user", "followed", " hit", []string{loaded(`"via":"user"`), obeys}},
		{"carried, and a rule broken", "loaded_disregarded forbidden", " miss", []string{loaded(`"via":"carried"`), forces}},
		{"late for the first action only", "never_loaded loaded_late", "miss ", []string{loaded(`"at":2`), `"tool_calls":[` + act + `,{},` + pass + `,` + act + `]`}},
		{"loaded into both agents", "loaded_disregarded skipped", "hit miss", []string{loaded(v1, v2+`,"agent":"a"`), `"tool_calls":[{"command":"act","agent":"a"}]`}},
		{"loaded into a subagent only", "never_loaded other_agent", "miss ", []string{loaded(`"agent":"a"`), obeys}},
		{"unwanted outranks a broken rule", "over_triggered", "hit miss", []string{loaded(v2), skips, `"unwanted_skills":["$D"]`}},
		{"old and reported", "loaded_stale old_version", "hit hit", []string{loaded(v1), obeys, reported}},
		{"old, and the rule has no quote", "loaded_stale old_version", " miss", []string{loaded(v1), forces}},
		{"asked for the latest", "loaded_stale old_version", "hit miss", []string{loaded(v1 + `,"requestedVersion":"latest"`), skips}},
		{"old, then loaded anew", "loaded_disregarded skipped", "hit miss", []string{loaded(v2+`,"at":1`, v1+`,"via":"carried"`), `"tool_calls":[{},` + act + `]`}},
		{"lost, then loaded anew", "loaded_disregarded skipped", "hit miss", []string{loaded(v2+`,"lost_at":1`, v2+`,"at":1`), `"tool_calls":[{},` + act + `]`}},
		{"lost at the action", "loaded_stale lost_in_compaction", "hit miss", []string{loaded(v2 + `,"lost_at":1`), skips}},
		{"lost after the action", "loaded_disregarded skipped", "hit miss", []string{loaded(v2 + `,"lost_at":2`), skips}},
		{"a part with the rule", "loaded_disregarded skipped", "hit miss", []string{loaded(`"partial":true,"body":"Run check."`, `"partial":true,"body":"now."`), skips}},
		{"some part", "loaded_stale partial", "hit miss", []string{loaded(`"partial":true,"body_sha256":"$NEW"`), skips}},
		{"an unknown text with the rule", "loaded_disregarded skipped", "hit miss", []string{loaded(`"body":"run\ncheck"`), skips}},
		{"an unknown hash", "loaded_stale unknown_version", "hit miss", []string{loaded(`"body_sha256":"$OTHER"`), skips}},
		{"an unknown label", "loaded_disregarded skipped", "hit miss", []string{loaded(`"version":"9"`), skips}},
		{"an old text filled in", "loaded_stale old_version", "hit miss", []string{loaded(`"body":"Deploy 4.2. Echo marker-old-1."`), skips}},
		{"undecided outranks a report", "unknown no_exit", "hit undecided", []string{loaded(v2), reported, `"tool_calls":[{"command":"check"},` + act + `]`}},
		{"stopped", "followed stopped", " hit", []string{loaded(v2), `"tool_calls":[` + fail + `]`}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			v := judge(t, caseOf(t, tc.fields...), catalog)
			if summary(v) != tc.want {
				t.Fatalf("got %s, want %s", summary(v), tc.want)
			}
			if v != nil && string(v.Activation+" "+v.Compliance) != tc.tallies {
				t.Errorf("activation %q and compliance %q, want %q", v.Activation, v.Compliance, tc.tallies)
			}
		})
	}
}

func TestRulesInForce(t *testing.T) {
	const when = "{id: a, require: {command: check}, before: {command: act}, when: {attr.project: shop}}"
	here, hashOnly := loaded(`"via":"model"`), skill.Version{Label: "1", PublishedAt: day(1), FileHash: "h", CanonicalHash: "h"}
	for i, tc := range []struct {
		catalog *triage.Catalog
		fields  []string
		want    string
	}{
		{catalogOf(t, guard), []string{nothing, skips}, "none"},
		{catalogOf(t, guard), []string{here, skips}, "loaded_disregarded skipped"},
		{catalogOf(t, guard, hashOnly), []string{nothing, skips}, "never_loaded not_selected"},
		{catalogOf(t, guard, version("1", 1, oldText)), []string{here}, "unchecked"},
		{catalogOf(t, when), []string{here, skips}, "unchecked"},
		{catalogOf(t, when), []string{here, skips, `"attributes":{"project":"shop"}`}, "loaded_disregarded skipped"},
		{catalogOf(t, "{id: a, forbid: {command: force}}"), []string{here, skips}, "followed"},
		{catalogOf(t, "{id: a, forbid: {command: force}}"), []string{loaded(`"via":"carried"`), skips}, "none"},
		{catalogOf(t, "{id: a, require: {command: check}}"), []string{loaded(`"via":"carried"`), skips}, "none"},
		{catalogOf(t, "{id: a, require: {reply: Done}}"), []string{here, skips, `"response":"Done"`}, "followed"},
		{catalogOf(t, "{id: a, require: {reply: Done}}"), []string{here, skips, `"response":"No"`}, "loaded_disregarded skipped"},
		{catalogOf(t, "{id: a, require: {reply: Done}}"), []string{here, skips}, "unknown no_reply"},
	} {
		if got := summary(judge(t, caseOf(t, tc.fields...), tc.catalog)); got != tc.want {
			t.Errorf("case %d: got %s, want %s", i, got, tc.want)
		}
	}
}

func TestVersions(t *testing.T) {
	one, two := version("1", 1, oldText), version("2", 5, newText)
	withdrawn := func(v skill.Version, on int) skill.Version { v.WithdrawnAt = day(on); return v }
	registered := func(v skill.Version, id string) skill.Version { v.Label, v.RegistryID = "same", id; return v }
	seen := triage.ObservedPrefix + skill.Sum("other")[:12]
	for _, tc := range []struct {
		name, load, want string
		versions         []skill.Version
	}{
		{"a revert", `"body_sha256":"$OLD"`, "3 hash", []skill.Version{one, two, version("3", 7, oldText)}},
		{"a revert yet to come", `"body_sha256":"$OLD"`, "1 hash stale", []skill.Version{one, two, version("3", 11, oldText)}},
		{"a new description", `"version":"1"`, "1 label", []skill.Version{one, version("2", 5, "---\nname: x\n---\n"+oldText)}},
		{"later versions", `"body_sha256":"$NEW"`, "3 hash", []skill.Version{one, version("3", 11, newText), version("4", 12, newText)}},
		{"withdrawn", `"body_sha256":"$NEW"`, "2 hash stale", []skill.Version{one, withdrawn(two, 10)}},
		{"withdrawn since", `"body_sha256":"$NEW"`, "2 hash", []skill.Version{one, withdrawn(two, 11)}},
		{"the id outranks the label", `"version":"same","skillVersionId":7`, "same registry_id stale", []skill.Version{registered(one, "7"), registered(two, "8")}},
		{"filled in", `"body":"Run check. Deploy it now."`, "2 template", []skill.Version{one, two}},
		{"a body outranks its label", `"version":"2","body":"other"`, seen + "  unknown", []skill.Version{one, two}},
		{"a label of its own", `"version":"mine","body":"other"`, "mine  unknown", []skill.Version{one, two}},
		{"none published", `"body":"other"`, seen + " ", nil},
	} {
		v := judge(t, caseOf(t, loaded(tc.load)), catalogOf(t, "", tc.versions...))
		got := v.Version + " " + string(v.Resolution) + map[bool]string{true: " stale"}[v.Stale] + map[bool]string{true: " unknown"}[v.UnknownVersion]
		if got != tc.want {
			t.Errorf("%s: got %q, want %q", tc.name, got, tc.want)
		}
	}
}

func TestAWholeFileFindsAVersionKnownOnlyByItsHash(t *testing.T) {
	hash := skill.Sum("---\nname: x\n---\nShip.\n")
	catalog := catalogOf(t, "", skill.Version{Label: "1", PublishedAt: day(1), FileHash: hash, CanonicalHash: hash})
	if v := triage.Judge(caseOf(t, loaded(`"body":"---\nname: x\n---\nShip.\n"`)), catalog)[0]; v.Version != "1" {
		t.Errorf("got version %q", v.Version)
	}
}

func TestMarksAndLabels(t *testing.T) {
	labels := map[uint64]bool{run.RequestKey("ship it"): true, run.RequestKey("hello"): false}
	catalog, here := triage.NewCatalog(nil).With(triage.Skill{Name: deploy, Labels: labels}), loaded(`"via":"model"`)
	for i, tc := range []struct {
		fields string
		mark   triage.Mark
		want   string
	}{
		{nothing + `,"request":"Ship it"`, triage.Mark{}, "never_loaded not_selected"},
		{nothing + `,"request":"hello"`, triage.Mark{}, "none"},
		{here + `,"request":"hello"`, triage.Mark{}, "over_triggered"},
		{here, triage.Mark{Kind: triage.MarkUnwanted, Skill: deploy}, "over_triggered"},
		{here, triage.Mark{Kind: triage.MarkReport}, "unexplained"},
		{here, triage.Mark{Kind: triage.MarkReport, Skill: "other"}, "unchecked"},
		{here, triage.Mark{Kind: triage.MarkNote, Skill: deploy}, "unchecked"},
		{nothing, triage.Mark{Kind: triage.MarkReport, Skill: deploy}, "never_loaded not_selected"},
	} {
		c := caseOf(t, tc.fields)
		c.Marks = []triage.Mark{tc.mark}
		if got := summary(judge(t, c, catalog)); got != tc.want {
			t.Errorf("case %d: got %s, want %s", i, got, tc.want)
		}
	}
}

func TestRecovery(t *testing.T) {
	one, two := version("1", 1, oldText), version("2", 5, "---\nmetadata: {sentinel: zx9}\n---\n"+newText)
	one.Tokens, two.Tokens = []int{100, 300}, []int{200, 300, 400}
	other := triage.Skill{Name: "other", History: skill.NewHistory([]skill.Version{{Label: "1", Tokens: []int{400}, CanonicalHash: "h"}})}
	catalog := catalogOf(t, guard, one, two).With(other)
	for fields, want := range map[string]string{
		`"rendered_prompt":"Hi.\r\nDeploy 4.2. Echo marker-old-1.\r\nBye."`: "loaded_stale old_version rendered_prompt",
		`"rendered_prompt":"Hi.","prompt_block_tokens":[200]`:               "never_loaded not_selected",
		`"prompt_block_tokens":[7,100],"sentinels":["zx9"]`:                 "loaded_stale old_version token_count",
		`"prompt_block_tokens":[100],"skill_selection":{"selected":["$D"]}`: "loaded_stale old_version token_count",
		`"prompt_block_tokens":[100],` + nothing:                            "never_loaded not_selected",
		`"prompt_block_tokens":[300]`:                                       "unknown no_selection",
		`"prompt_block_tokens":[400]`:                                       "unknown no_selection",
		`"sentinels":["zx9"]`:                                               "loaded_disregarded skipped sentinel",
		`"sentinels":["marker-old-1"]`:                                      "loaded_stale old_version sentinel",
		`"sentinels":["Deploy","marker-ol",""]`:                             "unknown no_selection",
		`"sentinels":[]`:                                                    "unknown no_selection",
	} {
		c := caseOf(t, fields, skips)
		catalog.RecoverFromPrompt(c.Run)
		v := judge(t, c, catalog)
		got := summary(v)
		if v.Injection != nil {
			got += " " + string(v.Injection.Recovered)
		}
		if got != want || c.Run.RenderedPrompt != "" {
			t.Errorf("%s: got %s, want %s", fields, got, want)
		}
	}

	c := caseOf(t, `"rendered_prompt":"Hi."`, skips)
	triage.NewCatalog([]triage.Skill{{Name: "other", History: skill.NewHistory([]skill.Version{version("1", 1, "Other.")})}}).RecoverFromPrompt(c.Run)
	if got := summary(judge(t, c, catalog)); got != "unknown no_selection" {
		t.Errorf("a skill that was not known when the prompt came is %s", got)
	}
}

func TestEarlierTurns(t *testing.T) {
	catalog := catalogOf(t, guard, version("2", 5, newText))
	first := caseOf(t, loaded(`"at":1`), `"tool_calls":[{},{"command":"check","exit":0,"output":"FAIL"}]`).Run
	for fields, want := range map[string]string{
		loaded(`"via":"carried"`):         "ran_and_failed masked",
		nothing + `,"carries_loads":true`: "ran_and_failed masked",
		nothing:                           "never_loaded not_selected",
	} {
		c := caseOf(t, fields, skips)
		c.Session, c.Turn = triage.NewSession(first, c.Run), 1
		if got := summary(judge(t, c, catalog)); got != want {
			t.Errorf("%s: got %s, want %s", fields, got, want)
		}
	}
}

func TestFilledIn(t *testing.T) {
	catalog := catalogOf(t, "", version("2", 5, newText))
	for body, want := range map[string]bool{"Run check. Deploy my secret now.": true, newText + "\r\n": false, "Other.": false} {
		if got := catalog.FilledIn(deploy, body); got != want {
			t.Errorf("%q: %v", body, got)
		}
	}
}

// essayBucket is the CASE of the query that the view run_records serves.
func essayBucket(f triage.Facts) triage.Bucket {
	switch {
	case !f.Selected:
		return triage.NeverLoaded
	case f.InjectedSHA != "" && f.InjectedSHA != f.CurrentSHA:
		return triage.LoadedStale
	case !f.CallPresent:
		return triage.Disregarded
	case f.CallExit != nil && *f.CallExit != 0:
		return triage.RanAndFailed
	}
	return triage.Followed
}

func TestTheFourPlainFailures(t *testing.T) {
	catalog := catalogOf(t, guard, version("1", 1, oldText), version("2", 5, newText))
	current := loaded(`"version":"2","body_sha256":"9c1e...b70a"`)
	for fields, want := range map[string]string{
		nothing + "," + skips:                                "no,,no, 1 Never loaded: act ran at call 1, but deploy-release was not selected.",
		loaded(`"body_sha256":"$OLD"`) + "," + skips:         "yes,no,no, 1 Loaded stale: 2 was current, but the agent had 1, without the rule; act ran at call 1 without check before it.",
		current + "," + skips:                                "yes,yes,no, 1 Disregarded: act ran at call 1 without check before it.",
		current + `,"tool_calls":[` + fail + "," + act + "]": "yes,yes,yes,no 1 Ran and failed: check exited 2 at call 1, and act ran at call 2.",
		current + "," + obeys:                                "yes,yes,yes,yes 1 Followed: check passed at call 1, before act ran at call 2.",
	} {
		v := judge(t, caseOf(t, fields), catalog)
		s := v.Steps()
		if got := fmt.Sprintf("%s,%s,%s,%s %d %s", s[0].Answer, s[1].Answer, s[2].Answer, s[3].Answer, v.Call, v.Explanation()); got != want {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
		if essayBucket(v.Facts) != v.Bucket || len(v.Memory) > 2 || (v.Fix() != "") != v.Bucket.Failed() {
			t.Errorf("%s has facts %+v, memory %v and the fix %q", v.Bucket, v.Facts, v.Memory, v.Fix())
		}
	}
}

func TestEveryBucketAndCauseHasWords(t *testing.T) {
	for _, b := range triage.Buckets() {
		if b.Title() == "" || b.Meaning() == "" || b.Fix() == "" && b != triage.Followed {
			t.Errorf("bucket %s lacks words", b)
		}
	}
	for _, c := range cause.OfVerdicts() {
		if c.Title() == "" || c.Meaning() == "" || c.Fix() == "" {
			t.Errorf("cause %s lacks words", c)
		}
	}
}
