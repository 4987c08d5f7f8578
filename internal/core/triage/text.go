package triage

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/derive"
	"github.com/skilltriage/skilltriage/internal/core/rule"
	"github.com/skilltriage/skilltriage/internal/core/run"
)

// Line is what became of one instruction of the skill's text in a run, whether or not it judges runs.
type Line struct {
	// ID is that of the instruction's rule, or derive.NeedID.
	ID      string
	Outcome rule.Outcome
	// Usage is filled in on the run that begins a use, and counts the whole use.
	Usage *rule.Usage
}

// read returns what the text that the agent had asks for, or nil if that text is not known whole.
// It reports as gone a text that was known and has expired.
func (j *judge) read() (reading *derive.Reading, gone bool) {
	var had *load
	for i := range j.loads {
		if l := &j.loads[i]; !l.Partial && (had == nil || l.start() >= had.start()) {
			had = l
		}
	}
	if had == nil {
		return nil, false
	}
	version, _ := j.resolve(*had)
	description := j.description(j.skill.Name)
	if version != nil && version.Body != "" {
		return j.catalog.library.Read(version.FileHash, version.Body, description), false
	}
	body, there := j.Bodies[had.BodySHA256]
	if !there {
		return nil, had.BodySeen
	}
	plain := withoutArguments(body, had.Injection)
	return j.catalog.library.Read(had.BodySHA256+strconv.Itoa(len(plain)), plain, description), false
}

// derivedNeed returns when a listed skill's description says that it is needed, or nil.
func (f *runFacts) derivedNeed(c *run.Candidate, own *Copy) *derive.Need {
	description, paths := c.Description, []string(nil)
	if len(own.texts) > 0 {
		front := own.frontmatter(own.History.Current(f.Run.Time))
		// Where the listing cut the description short or left it out, the skill was still meant for the same work.
		paths = front.Paths
		if description == "" || c.Listing == run.ListedCut {
			description = cmp.Or(front.Description, description)
		}
	}
	if description == "" && paths == nil {
		return nil
	}
	return f.catalog.library.Need(description, paths)
}

// inForce reports whether a derived need judges runs, given the skill's own rules.
func inForce(need *derive.Need, own *rule.Set) bool {
	return need != nil && need.Grade == derive.Certain && own.TakesFromText(derive.NeedID) && (own == nil || own.NeededWhen == nil)
}

// triggeredByDescription returns the listed skills for which the agent may have done work that their descriptions name.
func (f *runFacts) triggeredByDescription() (names []string) {
	if f.Run.Selection == nil || len(f.Run.Calls) == 0 {
		return nil
	}
	project := f.Run.Project()
	for i := range f.Run.Selection.Candidates {
		c := &f.Run.Selection.Candidates[i]
		name, own := f.catalog.NameToday(c.Name, f.Run), noCopy
		if f.Only != nil && !slices.Contains(f.Only, name) {
			continue
		}
		if e := f.catalog.entries[name]; e != nil {
			own = e.copyFor(project, "")
		}
		need := f.derivedNeed(c, own)
		if (inForce(need, own.Rules) || need != nil && f.AllLines) && f.Session.trace.MayMatch(need.Matchers, f.Turn) {
			names = append(names, name)
		}
	}
	return names
}

// checkText checks the certain rules of the skill's text, as far as its own rules let them hold, and for AllLines every other line.
func (j *judge) checkText(scope rule.Scope) {
	v := &j.verdict
	if v.Candidate != nil {
		j.checkNeed(j.derivedNeed(v.Candidate, j.copy))
	}
	if !v.Rules.TakesFromText("") && !j.AllLines {
		return
	}
	v.Reading, j.textGone = j.read()
	if v.Reading == nil {
		return
	}
	for _, r := range v.Reading.Certain {
		if v.Rules.TakesFromText(r.ID) {
			outcome, _ := r.Check(&j.Session.trace, scope, &j.memory)
			v.Outcomes = append(v.Outcomes, outcome)
		}
	}
	for i := 0; j.AllLines && i < len(v.Reading.Instructions); i++ {
		in := &v.Reading.Instructions[i]
		if in.Rule == nil {
			continue
		}
		line := Line{ID: in.Rule.ID, Outcome: in.Rule.Ended(cause.NotApplicable), Usage: in.Rule.Usage(&j.Session.trace, scope)}
		if in.Grade != derive.Observed {
			line.Outcome, _ = in.Rule.Check(&j.Session.trace, scope, &rule.Memory{Known: j.memory.Known})
		}
		v.Lines = append(v.Lines, line)
	}
}

func (j *judge) checkNeed(need *derive.Need) {
	v := &j.verdict
	if need == nil {
		return
	}
	actions := slices.DeleteFunc(need.Matchers.Done(&j.Session.trace, j.Turn, &j.memory), j.readFileInstead)
	if len(actions) == 0 {
		return
	}
	if inForce(need, v.Rules) {
		v.NeedQuote = need.Quote
		j.noteActions("", actions)
	}
	if !j.AllLines {
		return
	}
	line := Line{ID: derive.NeedID, Outcome: rule.Outcome{Result: cause.Met, Turn: j.Turn}}
	for _, action := range slices.Backward(actions) {
		m := j.momentOf(action)
		if missed := j.missed(m) != "" || j.lostBy(j.loadAt(m), m); missed || line.Outcome.Result == cause.Met {
			line.Outcome.Action = action
			line.Outcome.Result = map[bool]cause.Cause{true: cause.Skipped, false: cause.Met}[missed]
		}
	}
	v.Lines = append(v.Lines, line)
}

// readFileInstead reports whether an agent that took an action without a load had read the skill's file before. That is no load
// where the runtime does not load skills from, but the agent did have the text.
func (j *judge) readFileInstead(action rule.Event) bool {
	return j.missed(j.momentOf(action)) != "" && j.Session.trace.ReadSkillFile(bareName(j.skill.Name), action)
}

// rememberText lets a verdict outlive the body that its rules were derived from. A body with a user's arguments in it
// expires, so the bucket and cause are noted in the memory, and taken from there once the body is gone.
func (j *judge) rememberText() {
	v := &j.verdict
	if o := v.Outcome(); o != nil && o.Of.Derived && v.Had == nil {
		j.memory.Learn("from text", string(v.Bucket), string(v.Cause))
	}
	if !j.textGone || v.Bucket != Unchecked {
		return
	}
	for _, bucket := range Buckets() {
		for _, why := range append(cause.OfVerdicts(), "") {
			if j.memory.Recall("from text", string(bucket), string(why)) {
				v.Bucket, v.Cause, v.textExpired = bucket, why, true
			}
		}
	}
}

// minArguments is the length from which arguments could be taken for an instruction.
const minArguments = 12

// withoutArguments keeps a user's words, which a runtime pasted into the body, from being read as the skill's.
func withoutArguments(body string, in *run.Injection) string {
	if !in.HasArguments || len(in.Arguments) < minArguments {
		return body
	}
	return strings.ReplaceAll(body, strings.TrimSpace(in.Arguments), "$ARGUMENTS")
}
