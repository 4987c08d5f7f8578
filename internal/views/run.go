package views

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/format"
	"github.com/skilltriage/skilltriage/internal/core/hub"
	"github.com/skilltriage/skilltriage/internal/core/problem"
	"github.com/skilltriage/skilltriage/internal/core/rule"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// RunView is a run as seen for one of its verdicts.
type RunView struct {
	api.JudgedRun
	// Lead is the verdict that the page explains, and nil for a run that has none.
	Lead *triage.Verdict
	Zone *time.Location
	// FirstCall is the place in the list from which the timeline is drawn in full.
	FirstCall int

	Alike    Fetched[api.Alike]
	Texts    Fetched[api.Texts]
	Registry Fetched[[]hub.Check]
	Form     MarkForm
	Marked   api.MarkedText
}

// link leads to a page or action under the run, and keeps the verdict and the time zone. The rest is pairs of name and value.
func (r RunView) link(route api.Route, pairs ...string) string {
	q := api.Filter{Zone: r.Zone, Skill: r.skill()}.Values()
	for pair := range slices.Chunk(pairs, 2) {
		q.Set(pair[0], pair[1])
	}
	return route.URL(q, r.Run.ID)
}

func (r RunView) url() string { return r.link(api.RunPage) }

func (r RunView) skill() string {
	if r.Lead == nil {
		return ""
	}
	return r.Lead.Skill
}

// period is what a link to another page carries along: the run's source and a range that holds it.
func (r RunView) period() api.Filter {
	f := r.Alike.Value.Filter.Period()
	f.Source, f.Zone = r.Run.Source, r.Zone
	return f
}

func (r RunView) alikeLink() Link {
	f := r.Alike.Value.Filter
	f.Zone = r.Zone
	when := "in the last 30 days"
	if f.Range == "" {
		when = "in the 30 days around it"
	}
	return Link{format.CountOf(r.Alike.Value.Runs, "run") + " like this " + when, api.RunsURL(f)}
}

func (r RunView) saveURL() string {
	return api.NewPostmortemPage.URL(url.Values{"view": {r.url()}})
}

func (r RunView) jsonURL() string { return api.RunRoute.Path(r.Run.ID) }

// wentWrong reports whether there is any point in setting the run beside one that went right.
func (r RunView) wentWrong() bool {
	return r.Lead != nil && (r.Lead.Bucket.Failed() || r.Lead.Bucket == triage.Unexplained)
}

// whyNoRules explains a verdict for which no rule was tried.
func (r RunView) whyNoRules() string {
	switch v := r.Lead; {
	case !v.Loaded:
		return "The steps in a skill's text are checked only in runs that are known to have loaded it."
	case !v.Rules.TakesFromText(""):
		return "The rules from the text of " + v.Skill + " are turned off, and it has none of its own."
	case v.Reading == nil:
		return "The whole text that the agent had is not known, so no rule could be read from it."
	}
	return "No line of the text that the agent had is in force as a rule."
}

func callAnchor(number int) string { return "call-" + strconv.Itoa(number) }

// phrase is a piece of a sentence: words, code, or a link.
type phrase struct {
	rule.Phrase
	href string
}

var callMention = regexp.MustCompile(`^(?:call (\d+)(?: of turn (\d+))?|turn (\d+))\b`)

// phrases sets apart the commands that the outcomes name in text, and links each call and turn that it mentions.
// The run's own calls are on the page at base.
func (r RunView) phrases(text, base string, outcomes []rule.Outcome) []phrase {
	codes := codeIn(outcomes)
	var out []phrase
	plain := 0
	for i := 0; i < len(text); i++ {
		if i > 0 && text[i-1] != ' ' {
			continue
		}
		if p, ok := r.phraseAt(text[i:], base, codes); ok {
			out = append(out, phrase{Phrase: rule.Phrase{Text: text[plain:i]}}, p)
			plain = i + len(p.Text)
			i = plain - 1
		}
	}
	return append(out, phrase{Phrase: rule.Phrase{Text: text[plain:]}})
}

// accountOf tells in a sentence how a rule ended. A command at its start keeps its letter case.
func (r RunView) accountOf(o rule.Outcome) []phrase {
	list := r.phrases(triage.Account(&o)+".", "", []rule.Outcome{o})
	list[0].Text = capitalized(list[0].Text)
	return list
}

func capitalized(s string) string {
	_, size := utf8.DecodeRuneInString(s)
	return strings.ToUpper(s[:size]) + s[size:]
}

func (r RunView) phraseAt(text, base string, codes []string) (phrase, bool) {
	for _, code := range codes {
		if rest, ok := strings.CutPrefix(text, code); ok && (rest == "" || strings.ContainsAny(rest[:1], " ,;.")) {
			return phrase{Phrase: rule.Phrase{Text: code, Code: true}}, true
		}
	}
	m := callMention.FindStringSubmatch(text)
	if m == nil {
		return phrase{}, false
	}
	if turn, err := strconv.Atoi(m[2] + m[3]); err == nil {
		if turn < 1 || turn > len(r.Turns()) {
			return phrase{}, false
		}
		base = r.turnURL(turn - 1)
	}
	if m[1] != "" {
		base += "#call-" + m[1]
	}
	return phrase{rule.Phrase{Text: m[0]}, base}, true
}

// turnURL leads to another turn of the session, seen for the same skill.
func (r RunView) turnURL(turn int) string {
	return api.VerdictURL(r.Turns()[turn].ID, api.Filter{Zone: r.Zone, Skill: r.skill()})
}

// codeIn returns the commands and paths that an account of the outcomes can hold, longest first.
func codeIn(outcomes []rule.Outcome) []string {
	var codes []string
	for _, o := range outcomes {
		for _, p := range o.Of.Matchers().Describe() {
			if code := rule.Clip(p.Text); p.Code && code != "" {
				codes = append(codes, code)
			}
		}
		for _, e := range []rule.Event{o.Attempt, o.Action, o.Since, o.Uncertain} {
			if what := e.What(); what != "" && strings.Contains(e.Call.Command, what) {
				codes = append(codes, what)
			}
		}
	}
	slices.SortFunc(codes, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return codes
}

// stepLook is how a step of the diagnosis shows its answer.
type stepLook struct {
	class, sign, word string
}

func lookOf(a triage.Answer) stepLook {
	switch a {
	case triage.Yes:
		return stepLook{"yes", "M2.5 6.5 5 9l4.5-5.5", "yes"}
	case triage.No:
		return stepLook{"no", "M3 3l6 6M9 3 3 9", "went wrong"}
	}
	return stepLook{"open", "M3.5 6h5", "not known, or does not apply"}
}

// stepAnchor leads from the i-th step of the diagnosis to its evidence.
func stepAnchor(i int) string { return []string{"#selection", "#injected", "#calls", "#calls"}[i] }

func resultTone(result cause.Cause) Tone {
	switch {
	case result.Kept():
		return ToneGood
	case result.Broken():
		return ToneBad
	case result.Undecided():
		return ToneWarn
	}
	return ToneNeutral
}

// saysNothingOfSkills reports whether the record leaves open what was selected and what was loaded.
func saysNothingOfSkills(r *run.Record) bool {
	return r.Injected == nil && (r.Selection == nil || r.Selection.Selected == nil)
}

// turnTitle names another turn of the session by its request or, without one, by its id.
func turnTitle(r *run.Record) string { return rule.Clip(cmp.Or(r.Request, r.ID)) }

// problemURL leads to the problem that the leading verdict belongs to, and is empty if it is no failure.
func (r RunView) problemURL() string {
	key, failed := problem.KeyOf(r.Lead.Skill, r.Lead.Bucket, r.Lead.Cause, r.Lead.Rule, r.Lead.Rival)
	return linkIf(failed, api.ProblemURL(key.ID(), r.period()))
}
