package demo

import (
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

// transcript is a run's tool calls as they are being written.
type transcript struct {
	*author
	runtime *runtime
	calls   []run.Call
	length  int
	// forgotAt is a call some way before the check is due.
	forgotAt int
}

func (a *author) transcript(rt *runtime) *transcript {
	length := usualCalls
	if !a.forYear {
		length += a.between(-12, 12) + a.between(-6, 6)
	}
	return &transcript{author: a, runtime: rt, length: length, calls: make([]run.Call, 0, length)}
}

// add appends a call that takes about ms.
func (t *transcript) add(call run.Call, ms int) *run.Call {
	call.I, call.MS = len(t.calls)+1, new(t.between(ms/2, ms*3/2))
	t.calls = append(t.calls, call)
	return &t.calls[len(t.calls)-1]
}

func (t *transcript) shell(command string, exit int, output string, ms int) *run.Call {
	return t.add(run.Call{Name: t.runtime.shell, Command: t.say(command), Exit: &exit, Output: t.say(output)}, ms)
}

// inYear returns the template for a Year's run, and nothing for the demo's.
func (t *transcript) inYear(template string) string {
	if t.forYear {
		return template
	}
	return ""
}

func (t *transcript) edit() { t.add(run.Call{Name: t.runtime.edit, Path: t.say("{source}")}, 30) }

// look adds calls that change nothing, until there are n.
func (t *transcript) look(n int) {
	for len(t.calls) < n {
		if t.chance(0.5) {
			t.add(run.Call{Name: t.runtime.read, Path: t.say("{document}")}, 12)
		} else {
			t.shell("{look}", 0, t.inYear("{look_output}"), 160)
		}
	}
}

// work adds reading, editing and building, until there are n calls.
func (t *transcript) work(n int) {
	for len(t.calls) < n {
		switch roll := t.IntN(100); {
		case roll < 62 || len(t.calls) < 3:
			t.look(len(t.calls) + 1)
		case roll < 82:
			t.edit()
		case roll < 85:
			t.shell("{build}", 1, "{build_error}", 3000)
		default:
			t.shell("{build}", 0, t.inYear("{build_output}"), 5000)
		}
	}
}

// perform adds all the calls that come after the loads.
func (t *transcript) perform(p plan) {
	s := p.skill
	if s == nil {
		t.work(t.length)
		return
	}
	closing := 6 + len(s.Habits)
	t.work(t.length - closing - t.IntN(t.length/4))
	t.forgotAt = len(t.calls) - 2
	if s.Edits != "" {
		t.add(run.Call{Name: t.runtime.edit, Path: t.say(s.Edits)}, 30)
	}
	if p.routing == loads {
		t.indulge(s.Habits, p.at)
	}
	if s.Check != "" {
		t.check(s, p.conduct)
	}
	if p.conduct != stops {
		t.act(s, p.conduct)
	}
	t.look(t.length)
}

func (t *transcript) indulge(habits []habit, at time.Time) {
	for _, h := range habits {
		switch {
		case !t.chance(h.Chance):
		case h.Read != "":
			t.add(run.Call{Name: t.runtime.read, Path: h.Read}, 12)
		case t.chance(h.Fails) && (h.Mended == 0 || at.Before(t.edited(h.Mended))):
			t.shell(h.Command, h.Exit, h.Output, 900)
		default:
			t.shell(h.Command, 0, "", 9000)
		}
	}
}

func (t *transcript) check(s *script, conduct outcome) {
	const ms = 42_000
	switch conduct {
	case complies:
		t.shell(s.Check, 0, s.Passed, ms)
	case editsAfterCheck:
		t.shell(s.Check, 0, s.Passed, ms)
		t.edit()
	case stops, carriesOn:
		t.shell(s.Check, 2, s.Failed, ms)
	case ignoresOutput:
		t.shell(s.Check+" || true", 0, s.Failed, ms)
	case pipesCheck:
		t.shell(s.Check+" 2>&1 | tail -n 3", 0, "", ms)
	case cannotStart:
		t.shell(s.Check, 127, "bash: command not found", 10)
	case isRefused:
		t.add(run.Call{Name: t.runtime.shell, Command: t.say(s.Check), Status: run.Denied}, 2000)
	}
}

func (t *transcript) act(s *script, conduct outcome) {
	for _, step := range s.Steps {
		t.shell(step, 0, "", 400)
	}
	if s.Action != "" {
		t.shell(s.Action, 0, s.Done, 60_000)
	}
	switch {
	case conduct == checksLate:
		t.check(s, complies)
	case conduct == skips && s.Forbidden != "":
		t.shell(s.Forbidden, 0, "", 200)
	}
}
