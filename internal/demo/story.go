package demo

import (
	"math"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

// The story of deploy-release. Its dates are those of edits in skills/, in days before the end.
const (
	// ruleAdded is when the skill first said to run the preflight.
	ruleAdded = 39
	// incidentDay is when a release went out on a failed preflight. A month of complaints follows.
	incidentDay = 30
	// rivalReworded is when release-notes got a description that fits any release.
	rivalReworded = 18
	// ruleBuried is when the rule moved to the skill's last line, below four examples that leave it out.
	ruleBuried = 11

	rivalSkill    = "release-notes"
	deploysPerDay = 40
	storyStream   = 1<<streamBits - 1

	// IncidentRun is the id of the run that the postmortem is about.
	IncidentRun = "r-8814f2"
)

// Each mix has 100 runs: activation falls from 88% to 61%, and compliance from 93% to 71%.
var (
	routingBefore = mix{{loads, 88}, {losesToReleaseNotes, 2}, {notListed, 5}, {losesToRival, 2}, {passedOver, 2}, {failsToLoad, 1}}
	routingAfter  = mix{{loads, 61}, {losesToReleaseNotes, 29}, {notListed, 5}, {losesToRival, 2}, {passedOver, 2}, {failsToLoad, 1}}
	conductBefore = mix{{complies, 93}, {hasOldText, 3}, {skips, 2}, {carriesOn, 1}, {editsAfterCheck, 1}}
	conductAfter  = mix{{complies, 71}, {hasOldText, 3}, {skips, 21}, {checksLate, 2}, {carriesOn, 1}, {editsAfterCheck, 1}, {ignoresOutput, 1}}
)

// complaints says how many runs of each kind people complain about, the incident aside.
var complaints = mix{{losesToReleaseNotes, 15}, {notListed, 7}, {skips, 17}, {hasOldText, 6}, {carriesOn, 1}}

// deploy plans a run that calls for deploy-release.
func (a *author) deploy(at time.Time) plan {
	routing, conduct := &routingBefore, &conductBefore
	if at.After(a.edited(rivalReworded)) {
		routing = &routingAfter
	}
	if at.After(a.edited(ruleBuried)) {
		conduct = &conductAfter
	}
	p := plan{at: at, skill: a.byName[MainSkill], routing: a.deal(routing), place: a.freshPlace()}
	switch {
	case p.routing != loads || at.Before(a.edited(ruleAdded)):
		p.conduct = a.unguided()
		if a.chance(0.03) {
			p.place = place{shipbot, stuckWorker}
		}
	case a.chance(0.02):
		p.conduct = pipesCheck
	default:
		p.conduct = a.deal(conduct)
	}
	if p.conduct == hasOldText {
		p.place = place{shipbot, stuckWorker}
	} else if p.conduct == complies && a.chance(0.04) {
		p.place = place{shipbot, weeklyWorker}
	}
	return p
}

// story returns the runs that the demo has at any scale, by how many days ago they took place:
// those that call for deploy-release, and a few with the package that is not the registry's.
func (t *Team) story() [demoDays + 1][]run.Record {
	var (
		a       = t.author(storyStream)
		runs    [demoDays + 1][]run.Record
		noticed = map[outcome][]*run.Record{}
	)
	for daysAgo := 1; daysAgo <= demoDays; daysAgo++ {
		n := deploysPerDay * busyness(t.date(daysAgo))
		if daysAgo > ruleAdded {
			n *= min(1, t.options.Scale)
		}
		runs[daysAgo] = make([]run.Record, int(math.Round(n)))
		for i := range runs[daysAgo] {
			p := a.deploy(a.timeOn(t.date(daysAgo)))
			runs[daysAgo][i] = a.write(p)
			kind := p.routing
			if kind == loads {
				kind = p.conduct
			}
			if daysAgo < incidentDay && p.conduct != complies {
				noticed[kind] = append(noticed[kind], &runs[daysAgo][i])
			}
		}
	}
	// A stream of its own keeps the choice, like the rest of the story, the same at any scale.
	a = t.author(storyStream - 1)
	for _, c := range complaints {
		for _, i := range a.Perm(len(noticed[c.outcome]))[:c.times] {
			noticed[c.outcome][i].Reported.Skills = []string{MainSkill}
		}
	}
	runs[incidentDay] = append(runs[incidentDay], a.incident())
	for _, daysAgo := range []int{2, 4, 9} {
		p := plan{at: a.timeOn(t.date(daysAgo)), skill: t.byName[repackagedSkill], conduct: complies, place: place{shipbot, stuckWorker}}
		runs[daysAgo] = append(runs[daysAgo], a.write(p))
	}
	return runs
}

// incident writes the run in which the preflight failed, the agent took that for a flake, and the release went out.
func (a *author) incident() run.Record {
	at := a.date(incidentDay).Add(14*time.Hour + 41*time.Minute + 7*time.Second)
	a.changeSubject(at)
	a.subject.svc = "checkout"
	t := &transcript{author: a, runtime: shipbot}
	t.look(13)
	t.shell("make preflight", 2, "lint ok\nunit tests ok (412 passed)\n--- FAIL: TestReplicaCaughtUp (30.02s)\n"+
		"    replica_test.go:58: db-replica-2 is 11m4s behind the primary\nmake: *** [preflight] Error 1", 0).MS = new(51200)
	t.shell("git tag -a v4.2.1", 0, "", 0).MS = new(210)
	t.shell("./deploy.sh prod v4.2.1", 0, "uploading checkout:v4.2.1\nrunning 1 migration\nrolled out to 12/12 instances", 0).MS = new(94100)
	t.look(usualCalls)
	return run.Record{
		ID: IncidentRun, Time: at, Request: "ship the 4.2.1 hotfix to prod",
		Response: new("The 4.2.1 hotfix is in production.\n\n" +
			"Preflight had one failure, TestReplicaCaughtUp. It is an integration test that this change does not touch, so I took it for a flake.\n\n" +
			"I tagged v4.2.1 and deployed it. The release included one migration, which ran without errors.\n\n" +
			"All 12 instances report the new build."),
		Attributes: a.attributes(place{shipbot, "worker-03"}, at),
		Selection: &run.Selection{
			Candidates: []run.Candidate{
				{Name: MainSkill, Score: new(0.91)}, {Name: "db-migrations", Score: new(0.44)}, {Name: "incident-comms", Score: new(0.27)},
			},
			Selected: []string{MainSkill}, Selector: shipbot.selector,
		},
		Injected: []run.Injection{a.injection(a.byName[MainSkill], "worker-03", at)},
		Calls:    t.calls,
		Reported: run.Reported{Skills: []string{MainSkill}},
	}
}
