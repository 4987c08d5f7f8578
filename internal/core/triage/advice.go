package triage

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/rule"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/skill"
)

// circumstances are what a verdict's advice goes by besides its cause.
type circumstances struct {
	// failedCall asked for the skill in vain.
	failedCall *run.Call
	// neededAfterLoss is an action that needed the skill once compaction had dropped it, in the turn lostInTurn.
	neededAfterLoss rule.Event
	lostInTurn      int
	// text is the skill's text as the agent had it, or else the current one.
	text string
	// installed says that the run's own project has the skill, and olderSession that it was published after the session began.
	installed, olderSession bool
	// child is a skill that was loaded after this one, in a turn that then ended with a step undone.
	child string
	// ownScript says that the call which could not start is of a script that came with the skill.
	ownScript bool
}

func (j *judge) noteCircumstances() {
	v := &j.verdict
	if !v.Bucket.Failed() {
		return
	}
	if v.Cause == cause.LoadFailed {
		v.failedCall = j.failedLoad()
	}
	if j.use != nil {
		v.lostInTurn = j.use.lostIn
	}
	if known := cmp.Or(v.Had, v.Current); known != nil {
		v.text = known.Body
	} else if v.Injection != nil {
		v.text = j.Bodies[v.Injection.BodySHA256]
	}
	v.installed = v.Current != nil && j.copy.synced && j.copy.Project == j.Run.Project()
	v.olderSession = v.Current != nil && !j.copy.History.Published(j.Session.runs[0].Time)
	if o := v.Outcome(); o != nil && v.Loaded {
		v.ownScript = o.Attempt.RunsScriptOf(v.Skill, j.loads[0].Dir)
		v.child = j.childAtEnd(o)
	}
}

// childAtEnd returns the skill that this one's text calls on and that the agent loaded last, if the turn then ended.
func (j *judge) childAtEnd(o *rule.Outcome) string {
	if o.Result != cause.Skipped || o.Of.Before != nil {
		return ""
	}
	for _, in := range slices.Backward(j.Session.turns[o.Action.Turn()].byTime()) {
		switch {
		case in.Name == j.skill.Name || in.Via == run.ViaCarried:
			return ""
		case in.At != nil && in.Agent == "" && (j.verdict.text == "" || strings.Contains(j.verdict.text, bareName(in.Name))):
			return in.Name
		}
	}
	return ""
}

func readsSkillFile(c *run.Call, name string) bool {
	return strings.Contains(strings.ReplaceAll(c.Command+c.Path, `\`, "/"), bareName(name)+"/SKILL.md")
}

var errorMarkup = regexp.MustCompile(`</?tool_use_error>|^Error: `)

// RuntimeError returns the error with which a load failed or a script could not start, while that has not expired.
func (v *Verdict) RuntimeError() string {
	const longest = 240
	text := ""
	if o := v.Outcome(); v.failedCall != nil {
		text = errorMarkup.ReplaceAllString(v.failedCall.Output, "")
	} else if o != nil && o.Result == cause.CouldNotStart && !o.Remembered {
		text = cmp.Or(o.Attempt.StartError(), o.Attempt.Call.Output)
	}
	letters := []rune(strings.Join(strings.Fields(text), " "))
	if len(letters) > longest {
		return string(letters[:longest-1]) + "…"
	}
	return string(letters)
}

// Notes says what may keep a runtime from listing a skill that did not load.
func (v *Verdict) Notes() []string {
	if v.Bucket != NeverLoaded || v.Loaded || v.Current == nil {
		return nil
	}
	if v.Current.Body == "" {
		return v.Current.Notes
	}
	return append(skill.FileNotes(v.Current.Body), v.Current.Notes...)
}

// advice replaces a cause's usual fix where the evidence shows more.
type advice struct {
	cause cause.Cause
	fits  func(*Verdict) bool
	fix   string
}

func errorSays(pattern string) func(*Verdict) bool {
	re := regexp.MustCompile(`(?i)` + pattern)
	return func(v *Verdict) bool { return re.MatchString(v.RuntimeError()) }
}

func textSays(pattern string) func(*Verdict) bool {
	re := regexp.MustCompile(`(?im)` + pattern)
	return func(v *Verdict) bool { return re.MatchString(v.text) }
}

func userOnly(v *Verdict) bool { return skill.ReadFrontmatter(v.text).UserOnly }

const userOnlyFix = "${skill} has disable-model-invocation, so only a person can start it: type its command, or take that key out of its frontmatter."

// advices is tried from the top down.
var advices = []advice{
	{cause.LoadFailed, errorSays(`disable-model-invocation`), userOnlyFix},
	{cause.LoadFailed, errorSays("(?:bash|shell) command (?:permission check )?failed for pattern|!`"),
		"An inline command in the body, written !`…`, failed or lacked permission. Allow it in allowed-tools or, if it is only prose, reword it."},
	{cause.LoadFailed, func(v *Verdict) bool { return v.failedCall != nil && v.failedCall.Status == run.Denied },
		"The call was refused. If the skill should load without asking, allow it in the runtime's permissions."},
	{cause.LoadFailed, errorSays(`permission|not allowed|denied|blocked`), "Allow the skill, and the reading of its folder, in the runtime's permissions."},
	{cause.LoadFailed, userOnly, userOnlyFix},
	{cause.LoadFailed, func(v *Verdict) bool { return v.olderSession && v.Candidate == nil }, "The skill is newer than the session: start a new session."},
	{cause.LoadFailed, func(v *Verdict) bool { return v.Candidate == nil && v.installed && v.failedCall != nil },
		"The project has the skill, but this runtime did not find it: see that it lies in a folder that the runtime reads, on the branch in use."},
	{cause.LoadFailed, errorSays(`unknown skill`), "The runtime knew no skill of that name: make it available where this agent runs, or correct the text that names it."},
	{cause.LoadFailed, errorSays(`no such file|not found|cannot find`), "The file was sought where it is not: correct the path in the listing or in the text that names it."},
	{cause.LoadFailed, func(v *Verdict) bool { return v.failedCall == nil && v.Candidate != nil },
		"The runtime listed the skill and gave no error, yet sent no text: look for a command or plugin of the same name that shadows it, and update the runtime."},

	{cause.NotCandidate, userOnly, userOnlyFix},
	{cause.NotCandidate, func(v *Verdict) bool { return v.olderSession }, "The session began before the skill existed, and runtimes list skills when they start: begin a new session."},
	{cause.NotCandidate, func(v *Verdict) bool { return v.Notes() != nil }, "Find out why the runtime left it out."},
	{cause.NotCandidate, func(v *Verdict) bool { return v.installed },
		"The project has the skill, but this runtime did not list it: see that it lies in a folder that the runtime reads, on the branch in use."},

	{cause.PassedOver, garbledListing, garbledListingFix},
	{cause.Outranked, garbledListing, garbledListingFix},
	{cause.Outranked, func(*Verdict) bool { return true }, "Make the descriptions of ${skill} and ${rival} say which of them this kind of request is for."},
	{cause.PassedOver, func(v *Verdict) bool { return v.NeedQuote != "" },
		"The description already names this work, and the model did it without the skill: " + loadItAnyway},
	{cause.PassedOver, func(v *Verdict) bool { return v.Need == NeededByAction && v.Candidate.Description != "" },
		"The model saw the description and acted without the skill. If the description already names this action, " + loadItAnyway},
	{cause.LoadedLate, func(v *Verdict) bool { return mentions(`\b(?:before|when)\b`, v.text, v.Candidate) },
		"The description already says when the skill applies: " + loadItAnyway},

	{cause.Skipped, func(v *Verdict) bool { return v.child != "" },
		"The turn ended with the answer of ${child}, which this skill calls: say at that step that the remaining steps follow, or run ${child} in a subagent."},
	{cause.TooLate, textSays(`^\s*(?:#+ )?(?:step )?\d[.:)]|\bbefore\b|\bfirst\b`), "The skill already gives the order: enforce it with a hook."},
	{cause.Outdated, textSays(`\bagain\b|\bre-?run\b|\b(?:after|before) (?:each|every|any|editing)`), "The skill already asks for that each time: enforce it with a hook."},
	{cause.Outdated, func(v *Verdict) bool { return v.Outcome().Of.Since == nil },
		"The agent did this for earlier work, and not again for the new: enforce it with a hook, which runs each time."},
	{cause.ExitMasked, func(v *Verdict) bool { return v.Outcome().Of.Derived },
		"Read the call's output to see how the check ended. A rule of the skill's own can settle that with passes_if or fails_if."},
	{cause.CarriedOn, textSays(`must pass|if .{0,40}fails?\b|do not (?:continue|proceed)|fix (?:all|every|any)`),
		"The skill already says that the check must pass: enforce that with a hook."},

	{cause.CouldNotStart, func(v *Verdict) bool { return exitOf(v) == 126 || errorSays(`permission denied`)(v) },
		"The script is not executable: commit it with chmod +x, or have the skill run it through its interpreter."},
	{cause.CouldNotStart, errorSays(`bad interpreter|env: `), "The script's interpreter is missing, or its first line ends in CRLF."},
	{cause.CouldNotStart, func(v *Verdict) bool {
		return v.ownScript && errorSays(`no such file|cannot find|can't open|module not found`)(v)
	},
		"The script was sought in the wrong folder: give its path from the skill's own folder, as in $${CLAUDE_SKILL_DIR}/scripts/…, and see that the package has it."},
}

const loadItAnyway = "load it with a hook. A line in the project's instructions can help, but is often passed over too."

const garbledListingFix = "The listing did not give the skill's description, only YAML's mark for a block: write the description on one line."

// garbledListing reports whether the runtime took the mark of a YAML block for the whole description.
func garbledListing(v *Verdict) bool {
	return v.Candidate.Description != "" && strings.Trim(v.Candidate.Description, "|>-+ ") == ""
}

func mentions(pattern, text string, listed *run.Candidate) bool {
	description := skill.ReadFrontmatter(text).Description
	if listed != nil {
		description = cmp.Or(listed.Description, description)
	}
	matched, _ := regexp.MatchString(`(?i)`+pattern, description)
	return matched
}

func exitOf(v *Verdict) int {
	if o := v.Outcome(); o != nil && o.Attempt.Call != nil && o.Attempt.Call.Exit != nil {
		return *o.Attempt.Call.Exit
	}
	return 0
}

// Fix says what to do about the verdict, or nothing if all is well.
func (v *Verdict) Fix() string {
	if v.Bucket == Followed || v.Bucket == Unchecked && v.Cause == "" && v.Outcomes != nil {
		return ""
	}
	fix := cmp.Or(v.Cause.Fix(), v.Bucket.Fix())
	if i := slices.IndexFunc(advices, func(a advice) bool { return a.cause == v.Cause && a.fits(v) }); i >= 0 {
		words := map[string]string{"skill": v.Skill, "rival": v.Rival, "child": v.child, "$": "$"}
		fix = os.Expand(advices[i].fix, func(name string) string { return words[name] })
	}
	if notes := v.Notes(); notes != nil {
		fix += " What may keep a runtime from using it: " + strings.Join(notes, "; ") + "."
	}
	if o := v.Outcome(); o != nil && o.Wrapper.Call != nil && v.Bucket == Disregarded {
		fix += " If " + o.Wrapper.What() + where(o.Wrapper, v.turn) + " runs the check, add it to the rule as an alternative."
	}
	return fix
}
