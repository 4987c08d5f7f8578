package codex

import (
	"regexp"
	"slices"
	"strings"

	"github.com/go-faster/jx"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

const (
	latestScriptKey = "latest script"
	// maxPrinted bounds what is kept of a script that prints on and on while it is waited for.
	maxPrinted = 1000
)

var (
	scriptHeader = regexp.MustCompile(`\AScript (completed|failed|terminated|running with cell ID (\S+))\n[^\n]*\nOutput:\n?`)
	cutNotice    = regexp.MustCompile(`\A(?:(?:Warning: truncated output|Total output lines:)[^\n]*\n+)+`)
)

// script is a call in code mode: JavaScript that calls the tools in the model's place.
type script struct {
	// calls are those found in the source, in its order. The step of a poll is the one of the process that it polls.
	calls   []awaited
	printed []string
	// over says that the script has ended, and truncated that only a part of what it printed was seen or kept.
	over, truncated bool
}

func (r *rollout) beginScript(t *turn, c responseItem) {
	if t.calls > run.MaxCalls {
		return
	}
	sc := &script{}
	for _, found := range scanScript(c.Input) {
		if a, ok := r.askedAfter(found.call.Name, arguments{SessionID: found.process}); ok {
			a.polled = true
			sc.calls = append(sc.calls, a)
			continue
		}
		s := &step{call: found.call, dir: found.dir, start: r.now, script: sc}
		// A script that prints only the output hides a process's id, but its polls are no calls of their own.
		s.unreached = found.call.Name == pollTool
		// Of other tools' arguments the source shows only how they were computed.
		s.call.InputCut = s.call.InputCut || s.call.Input == "" && !s.isCommand()
		r.add(t, s)
		sc.calls = append(sc.calls, awaited{turn: t, step: s})
	}
	t.awaited[c.CallID] = awaited{turn: t, script: sc}
	t.awaited[latestScriptKey] = t.awaited[c.CallID]
}

func (r *rollout) scriptOutput(a awaited, output parts) {
	sc := a.script
	if len(output) == 0 || sc.over {
		return
	}
	header := scriptHeader.FindStringSubmatch(output[0])
	if header == nil {
		sc.over = true
		if s, res := sc.unfinished(), parseOutput(output.joined()); s != nil && res.status != "" {
			s.answer(res, r.now)
		}
		return
	}
	output[0] = output[0][len(header[0]):]
	if output[0] == "" {
		output = output[1:]
	}
	sc.truncated = sc.truncated || len(sc.printed)+len(output) > maxPrinted
	sc.printed = append(sc.printed, output[:min(len(output), maxPrinted-len(sc.printed))]...)
	if cell := header[2]; cell != "" {
		a.turn.awaited[cellKey(cell)] = awaited{turn: a.turn, script: sc}
		return
	}
	sc.over, sc.truncated = true, sc.truncated || slices.ContainsFunc(sc.printed, isTruncated)
	if header[1] == "failed" {
		r.failScript(sc)
	}
	r.deal(sc, header[1] == "completed")
	sc.printed = nil
}

// unfinished returns the first of the script's calls of which nothing has been heard.
func (sc *script) unfinished() *step {
	for _, a := range sc.calls {
		if !a.polled && !a.step.answered && !a.step.reported {
			return a.step
		}
	}
	return nil
}

// failScript gives a script's error to the call that raised it, if that is clear, and drops the calls after it.
func (r *rollout) failScript(sc *script) {
	last := len(sc.printed) - 1
	if last < 0 {
		return
	}
	before, message, ok := strings.Cut(sc.printed[last], "Script error:\n")
	if !ok {
		return
	}
	sc.printed[last] = before
	if before == "" {
		sc.printed = sc.printed[:last]
	}
	res := parseOutput(message)
	culprit := slices.IndexFunc(sc.calls, func(a awaited) bool {
		s := a.step
		if a.polled || s.reported || (!res.failed && res.status == "") {
			return false
		}
		if strings.HasPrefix(message, patchTool) || strings.HasPrefix(message, "patch") {
			return s.call.Name == patchTool
		}
		return s.isCommand() && (len(sc.calls) == 1 || strings.Contains(message, s.call.Command))
	})
	if culprit < 0 && !strings.HasPrefix(message, "SyntaxError") {
		return
	}
	for _, a := range sc.calls[culprit+1:] {
		a.step.unreached = a.step.unreached || !a.polled
	}
	if culprit >= 0 {
		r.answer(sc.calls[culprit], res)
	}
	sc.calls = sc.calls[:max(0, culprit)]
}

// deal matches what a script printed to its calls, in order, where the numbers agree. That a script completed says
// nothing about its commands' exit codes, but a patch that fails stops it.
func (r *rollout) deal(sc *script, completed bool) {
	var processes []awaited
	for _, a := range sc.calls {
		switch s := a.step; {
		case a.polled || s.isCommand() || s.call.Name == pollTool:
			processes = append(processes, a)
		case completed && s.call.Name == patchTool && r.meta.HistoryMode != "paginated":
			s.answer(result{exit: new(0)}, r.now)
		}
	}
	var results []result
	for _, text := range sc.printed {
		results = append(results, printedResults(text)...)
	}
	switch {
	case len(results) == len(processes):
	case len(results) == 0 && len(sc.printed) == len(processes) && len(processes) == len(sc.calls):
		for _, text := range sc.printed {
			results = append(results, result{text: text})
		}
	default:
		sc.share(processes)
		return
	}
	for i, a := range processes {
		r.answer(a, results[i])
	}
}

// share shows all that a script printed to those of its commands that may have read a skill.
func (sc *script) share(processes []awaited) {
	all := strings.Join(sc.printed, "\n")
	for _, a := range processes {
		if s := a.step; !a.polled && !s.reported && s.mayReadSkill() {
			s.text, s.shared, s.answered = all, true, true
		}
	}
}

// printedResults finds the results that a script printed whole, as objects or a list of them.
// One that Codex cut in the middle still begins with its exit code.
func printedResults(text string) []result {
	notice := cutNotice.FindString(text)
	d := jx.DecodeStr(text[len(notice):])
	var results []result
	read := func(d *jx.Decoder) error {
		res, ok, err := printedResult(d)
		if ok {
			res.text = notice + res.text
			results = append(results, res)
		}
		return err
	}
	for {
		switch d.Next() {
		case jx.Object:
			if read(d) == nil {
				continue
			}
		case jx.Array:
			if d.Arr(read) == nil {
				continue
			}
		}
		return results
	}
}

func printedResult(d *jx.Decoder) (res result, ok bool, err error) {
	err = d.ObjBytes(func(d *jx.Decoder, key []byte) error {
		raw, err := d.Raw()
		switch string(key) {
		case "chunk_id":
			ok = true
		case "wall_time_seconds":
			ok, res.ms = true, milliseconds(decode[*float64](raw))
		case "exit_code":
			res.exit = decode[*int](raw)
		case "session_id":
			res.process = string(decode[identifier](raw))
		case "output":
			res.text = decode[string](raw)
		}
		return err
	})
	if res.exit != nil {
		res.process = ""
	} else if res.process != "" {
		res.status = run.Running
	}
	return res, ok, err
}
