package demo

import (
	"strconv"
	"time"
)

// runtime is an agent program. Each records its runs in its own way.
type runtime struct {
	name, selector    string
	shell, read, edit string
}

var (
	// shipbot is the team's own runtime. It scores the candidates and puts the winners into the system prompt.
	shipbot    = &runtime{"shipbot", "description-match@v3", "bash", "read", "edit"}
	claudeCode = &runtime{"claude-code", "model", "Bash", "Read", "Edit"}
	// helpdesk cannot say what it loaded.
	helpdesk = &runtime{"helpdesk-bot", "", "bash", "read", "edit"}
)

const (
	// weeklyWorker has its skills baked into an image that is rebuilt on Mondays.
	weeklyWorker = "worker-08"
	// stuckWorker's rebuild has failed since before deploy-release got its rule.
	stuckWorker  = "worker-07"
	stuckDaysAgo = 47
	// repackagedSkill is on stuckWorker in a package that is not the registry's.
	repackagedSkill = "security/rotate-credentials"
)

// place is where a run takes place.
type place struct {
	runtime *runtime
	worker  string
}

func (p place) interactive() bool { return p.runtime == claudeCode }

func (a *author) anyPlace() place {
	switch n := a.IntN(100); {
	case n < 3:
		return place{helpdesk, "helpdesk-1"}
	case n < 7:
		return place{shipbot, stuckWorker}
	case n < 15:
		return place{shipbot, weeklyWorker}
	}
	return a.freshPlace()
}

// freshPlace is one that always has the current skills, and says what it loaded.
func (a *author) freshPlace() place {
	if a.chance(0.25) {
		return place{claudeCode, "laptop-" + strconv.Itoa(a.between(11, 19))}
	}
	return place{shipbot, "worker-0" + strconv.Itoa(a.between(1, 6))}
}

// checkout returns when the skills that a worker has at some time were copied from the repository.
func (t *Team) checkout(worker string, at time.Time) time.Time {
	monday := at.Truncate(7 * day)
	stuck := t.edited(stuckDaysAgo).Truncate(7 * day)
	switch {
	case worker == stuckWorker && at.After(stuck):
		return stuck
	case worker == stuckWorker || worker == weeklyWorker:
		return monday
	}
	return at
}

func (a *author) attributes(p place, at time.Time) map[string]string {
	attributes := map[string]string{
		"runtime": p.runtime.name, "worker": p.worker, "model": a.say("{model}"), "project": a.say("{project}"),
	}
	switch {
	case p.runtime == claudeCode:
		attributes["model"] = pick(a, []string{"claude-3-opus", "claude-3-sonnet"})
	case p.worker == stuckWorker || p.worker == weeklyWorker:
		attributes["image"] = "baked-" + a.checkout(p.worker, at).Format(time.DateOnly)
	case p.runtime == shipbot:
		attributes["image"] = "slim-1.4"
	}
	return attributes
}
