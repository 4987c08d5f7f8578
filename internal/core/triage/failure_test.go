package triage_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

func TestARunThatMakesJudgingPanicIsUnknown(t *testing.T) {
	catalog := catalogOf(t, guard)
	healthy := caseOf(t, loaded(`"version":"1"`), skips)
	poison := caseOf(t, loaded(`"version":"1"`), `"tool_calls":[{"command":"check","exit":0,"output":"ok"},`+act+`]`)
	// A regexp that was never compiled panics on any output.
	catalog.Skill(deploy).Rules.Rules[0].FailsIf = new(regexp.Regexp)
	session := triage.NewSession(healthy.Run, poison.Run)
	healthy.Session, poison.Session, poison.Turn = session, session, 1
	poison.Memories = map[string]triage.Memory{deploy: {7}}

	v := triage.Judge(poison, catalog)[0]
	if v.Bucket != triage.Unknown || v.Cause != cause.JudgeFailed || v.Compliance != triage.Undecided || v.Failure == nil || len(v.Memory) != 1 {
		t.Errorf("got %+v", v)
	}
	if !strings.Contains(v.Explanation(), "a bug in skilltriage") || !strings.Contains(v.Fix(), "log") {
		t.Errorf("got %q and %q", v.Explanation(), v.Fix())
	}
	if v := triage.Judge(healthy, catalog)[0]; v.Cause != cause.Skipped {
		t.Errorf("the turn before it is %s, %s", v.Bucket, v.Cause)
	}
}

func TestASessionThatCannotBeReadIsUnknownUntilItChanges(t *testing.T) {
	catalog := catalogOf(t, guard)
	c := caseOf(t, loaded(`"version":"1"`), obeys, `"carries_loads":true`)
	c.Session = triage.NewSession(c.Run, nil)
	for range c.BodyHashes(catalog) {
		t.Error("the run has no body")
	}
	if v := triage.Judge(c, catalog)[0]; v.Cause != cause.JudgeFailed {
		t.Errorf("got %s, %s", v.Bucket, v.Cause)
	}
	c.Session.Replace(1, nil)
	if v := triage.Judge(c, catalog)[0]; v.Bucket != triage.Followed {
		t.Errorf("without the bad turn: %s, %s", v.Bucket, v.Cause)
	}
}
