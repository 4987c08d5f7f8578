package triage

import (
	"cmp"
	"slices"

	"github.com/skilltriage/skilltriage/internal/rule"
	"github.com/skilltriage/skilltriage/internal/run"
)

// decide goes down the verdict table. The first row that fits decides.
func (h *hearing) decide() {
	v := &h.verdict
	v.Call = v.action.Number()
	if !v.Loaded {
		h.decideUnloaded()
		return
	}
	wrong := h.examineText()
	switch broken := v.Broken(); {
	case h.missedBy != "":
		v.Bucket, v.Cause = NeverLoaded, h.missedBy
	case h.unwanted():
		v.rest(OverTriggered, "", nil)
	case wrong != "" && (broken != nil && v.QuoteSeen != Yes || broken == nil && v.Reported):
		v.rest(LoadedStale, wrong, broken)
	case broken != nil && broken.Result.Disregarded():
		v.rest(Disregarded, Cause(broken.Result), broken)
	case broken != nil:
		v.rest(RanAndFailed, Cause(broken.Result), broken)
	default:
		h.decideUnbroken()
	}
}

func (h *hearing) decideUnloaded() {
	v := &h.verdict
	if v.Current != nil {
		v.Version = v.Current.Label
	}
	if !h.loadsKnown {
		v.Bucket, v.Cause = Unknown, NoSelection
		return
	}
	v.Bucket = NeverLoaded
	if v.Cause = h.whyNotLoaded(); v.Cause == Outranked {
		v.Rival = h.rival()
	}
}

func (h *hearing) decideUnbroken() {
	v := &h.verdict
	stopped, met := v.ended(rule.Stopped), v.ended(rule.Met)
	switch cause, open := h.undecided(); {
	case cause != "":
		v.rest(Unknown, cause, open)
	case v.Reported && stopped != nil:
		v.rest(RanAndFailed, Stopped, stopped)
	case v.Reported:
		v.rest(Unexplained, "", nil)
	case stopped != nil:
		v.rest(Followed, Stopped, stopped)
	case met != nil:
		v.rest(Followed, "", met)
	default:
		v.rest(Unchecked, "", nil)
	}
}

// rest settles the verdict on an outcome, or on none. The call to look at is the check if it ran, and else the action.
func (v *Verdict) rest(bucket Bucket, cause Cause, o *rule.Outcome) {
	v.Bucket, v.Cause, v.Rule, v.Call = bucket, cause, "", 0
	switch {
	case o == nil:
	case o.Result.Disregarded():
		v.Rule, v.Call = o.Rule, cmp.Or(o.Action, o.Since)
	default:
		v.Rule, v.Call = o.Rule, cmp.Or(o.Attempt, o.Action)
	}
}

// examineText identifies the text that the agent had when it acted, and says what was wrong with it, or nothing.
func (h *hearing) examineText() Cause {
	v := &h.verdict
	acted := momentOf(v.action)
	broken := slices.IndexFunc(v.Outcomes, func(o rule.Outcome) bool { return o.Result.Broken() })
	if broken >= 0 && h.missedBy == "" {
		acted = momentOf(v.Outcomes[broken].Evidence.Action)
	}
	had := h.loadAt(acted)
	if acted == momentOf(rule.Event{}) {
		// The end of the run is every agent's.
		acted.agent = had.Agent
	}
	h.identify(had)
	if broken >= 0 {
		v.QuoteSeen = h.quoteSeen(broken, acted)
	}
	return h.wrongText(had, acted)
}

// undecided returns the cause of the first rule that the record leaves open, with its outcome if one rule is to blame.
func (h *hearing) undecided() (Cause, *rule.Outcome) {
	v := &h.verdict
	if o := v.first(func(o *rule.Outcome) bool { return o.Result.Undecided() && o.Result != rule.NoToolCalls }); o != nil {
		return Cause(o.Result), o
	}
	inForce := v.first(func(o *rule.Outcome) bool { return o.Result != rule.NotInForce }) != nil
	if h.Run.Calls == nil && inForce || v.ended(rule.NoToolCalls) != nil {
		return NoToolCalls, nil
	}
	return "", nil
}

func (h *hearing) whyNotLoaded() Cause {
	if h.isSelected() {
		return LoadFailed
	}
	if h.Run.Selection == nil || h.Run.Selection.Candidates == nil {
		return NotSelected
	}
	candidates := h.Run.Selection.Candidates
	switch i := slices.IndexFunc(candidates, func(c run.Candidate) bool { return c.Name == h.skill.Name }); {
	case i < 0:
		return NotCandidate
	case candidates[i].Listing == run.ListedNameOnly:
		return NameOnly
	case h.rival() != "":
		return Outranked
	}
	return PassedOver
}

// rival returns the first skill that was selected or, if the record does not say, the first that this run chose to load.
func (h *hearing) rival() string {
	if len(h.selected) > 0 {
		return h.selected[0]
	}
	for _, in := range h.Run.Injected {
		if h.selected == nil && in.Via != run.ViaCarried && in.Via != run.ViaPreload {
			return in.Name
		}
	}
	return ""
}

func (h *hearing) activation() Tally {
	switch v := &h.verdict; {
	case v.Need != NeededByAction && v.Need != NeededByLabel,
		slices.ContainsFunc(h.loads, func(l load) bool { return l.Via == run.ViaUser }):
		return NotCounted
	case v.Cause == NoSelection:
		return Undecided
	case v.Bucket == NeverLoaded:
		return Miss
	}
	return Hit
}

func (h *hearing) compliance() Tally {
	v := &h.verdict
	switch open, _ := h.undecided(); {
	case !v.Loaded || v.Bucket == NeverLoaded:
	case v.Broken() != nil:
		return Miss
	case open != "":
		return Undecided
	case v.first(func(o *rule.Outcome) bool { return o.Result.Kept() }) != nil:
		return Hit
	}
	return NotCounted
}

func (h *hearing) stateFacts() {
	v := &h.verdict
	v.Facts.Selected, v.Facts.CallPresent = v.Loaded || h.isSelected(), true
	if v.Current != nil {
		v.Facts.CurrentSHA = v.Current.CanonicalHash
	}
	switch o := v.mandated(); {
	case o == nil:
	case o.Result == rule.Skipped || o.Result == rule.TooLate:
		v.Facts.CallPresent = false
	case o.Evidence.Attempt.Call != nil:
		v.Facts.CallExit = o.Evidence.Attempt.Call.Exit
	}
}
