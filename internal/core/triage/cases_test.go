package triage_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/rule"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

const deploy = "deploy-release"

func readFile(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/deploy-release/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func readLines[T any](t testing.TB, name string) (values []T) {
	t.Helper()
	for line := range bytes.Lines(readFile(t, name)) {
		var value T
		if err := json.Unmarshal(line, &value); err != nil {
			t.Fatal(err)
		}
		values = append(values, value)
	}
	return values
}

func rules(t testing.TB, source string) *rule.Set {
	t.Helper()
	set, err := rule.Parse([]byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return set
}

// deploySkill returns the skill of the cases: three versions and two rules.
func deploySkill(t testing.TB) triage.Skill {
	t.Helper()
	var versions []skill.Version
	for _, v := range readLines[struct {
		Version, Body string
		At            time.Time `json:"published_at"`
	}](t, "versions.jsonl") {
		versions = append(versions, skill.NewVersion(deploy, v.Version, v.At, v.Body))
	}
	return triage.Skill{Name: deploy, History: skill.NewHistory(versions), Rules: rules(t, string(readFile(t, "triage.yaml")))}
}

// stored returns the case of a run as the store would hold it, with its bodies apart.
func stored(t testing.TB, r run.Record) triage.Input {
	t.Helper()
	if _, err := r.Normalize(); err != nil {
		t.Fatal(err)
	}
	c := triage.Input{Run: &r, Bodies: map[string]string{}}
	r.Injected = slices.Clone(r.Injected)
	for i, in := range r.Injected {
		if in.Body != "" {
			c.Bodies[in.BodySHA256] = in.Body
			r.Injected[i].Body, r.Injected[i].BodySeen = "", true
		}
	}
	return c
}

// expired returns the case once its text is gone, with what its verdicts remembered.
func expired(c triage.Input, verdicts []triage.Verdict) triage.Input {
	strip := func(r run.Record) *run.Record {
		r.Ended = r.Ending()
		r.TextExpired, r.Request, r.Response, r.Calls = true, "", nil, slices.Clone(r.Calls)
		for i := range r.Calls {
			r.Calls[i].Input, r.Calls[i].Output = "", ""
		}
		return &r
	}
	var turns []*run.Record
	for _, r := range c.Turns() {
		turns = append(turns, strip(*r))
	}
	gone := triage.Input{Run: turns[c.Turn], Session: triage.NewSession(turns...), Turn: c.Turn, Marks: c.Marks, Memories: map[string]triage.Memory{}}
	for _, v := range verdicts {
		gone.Memories[v.Skill] = v.Memory
	}
	return gone
}

// judge returns the verdict on deploy-release or nil, having checked that it outlives the run's text, twice over.
func judge(t *testing.T, c triage.Input, catalog *triage.Catalog) *triage.Verdict {
	t.Helper()
	verdicts := triage.Judge(c, catalog)
	later := triage.Judge(expired(c, verdicts), catalog)
	for _, again := range [][]triage.Verdict{later, triage.Judge(expired(c, later), catalog)} {
		if !slices.EqualFunc(verdicts, again, func(a, b triage.Verdict) bool {
			return a.Bucket == b.Bucket && a.Finding() == b.Finding() && a.Version == b.Version && slices.Equal(a.Memory, b.Memory)
		}) {
			t.Errorf("the verdicts changed when the text expired:\n%q\n%q", explanations(verdicts), explanations(again))
		}
	}
	if i := slices.IndexFunc(verdicts, func(v triage.Verdict) bool { return v.Skill == deploy }); i >= 0 {
		return &verdicts[i]
	}
	return nil
}

func explanations(verdicts []triage.Verdict) (list []string) {
	for _, v := range verdicts {
		list = append(list, fmt.Sprint(v.Explanation(), v.Memory))
	}
	return list
}

func summary(v *triage.Verdict) string {
	if v == nil {
		return "none"
	}
	return strings.TrimSpace(string(v.Bucket) + " " + string(v.Cause))
}

func TestCases(t *testing.T) {
	type testCase struct {
		Name string
		Want *struct {
			Bucket, Cause string
			Stale         *bool
		}
		Run run.Record
	}
	cases := readLines[testCase](t, "cases.jsonl")
	catalog := triage.NewCatalog([]triage.Skill{deploySkill(t)})
	for _, tc := range cases {
		t.Run(tc.Name, func(t *testing.T) {
			c := stored(t, tc.Run)
			var earlier []*run.Record
			for _, other := range cases {
				if tc.Run.SessionID != "" && other.Run.SessionID == tc.Run.SessionID && other.Run.Time.Before(tc.Run.Time) {
					earlier = append(earlier, &other.Run)
				}
			}
			slices.SortFunc(earlier, func(a, b *run.Record) int { return a.Time.Compare(b.Time) })
			c.Session, c.Turn = triage.NewSession(append(earlier, c.Run)...), len(earlier)
			want := "none"
			if tc.Want != nil {
				want = strings.TrimSpace(tc.Want.Bucket + " " + tc.Want.Cause)
			}
			v := judge(t, c, catalog)
			if summary(v) != want {
				t.Fatalf("got %s, want %s", summary(v), want)
			}
			if v != nil {
				t.Log(v.Explanation())
				if tc.Want.Stale != nil && v.Stale != *tc.Want.Stale {
					t.Errorf("stale = %v", v.Stale)
				}
			}
		})
	}
}
