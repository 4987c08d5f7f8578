package triage

import (
	"math"
	"slices"

	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/rule"
	"github.com/skilltriage/skilltriage/internal/core/run"
)

// decide goes down the verdict table. The first row that fits decides.
func (j *judge) decide() {
	v := &j.verdict
	v.pointAt(v.action)
	if !v.Loaded {
		j.decideUnloaded()
		return
	}
	wrong := j.examineText()
	switch broken := v.Broken(); {
	case j.missedBy != "" && j.Run.LoadsMissing:
		v.Bucket, v.Cause = Unknown, cause.LoadsMissing
	case j.missedBy != "":
		v.Bucket, v.Cause = NeverLoaded, j.missedBy
	case j.unwanted():
		v.conclude(OverTriggered, "", nil)
	case wrong != "" && (broken != nil && j.textToBlame(broken) || broken == nil && v.Reported):
		v.conclude(LoadedStale, wrong, broken)
	case broken != nil:
		v.conclude(bucketOf[broken.Result.Kind()], broken.Result, broken)
	case v.neededAfterLoss.Call != nil:
		v.conclude(LoadedStale, cause.LostInCompaction, nil)
		v.pointAt(v.neededAfterLoss)
	default:
		j.decideUnbroken()
	}
}

// textToBlame reports whether a wrong text can account for a broken rule: the agent may not have seen the rule.
func (j *judge) textToBlame(broken *rule.Outcome) bool {
	return j.verdict.QuoteSeen != Yes && broken.Of.Mode != rule.Starts
}

func (j *judge) decideUnloaded() {
	v := &j.verdict
	if v.Current != nil {
		v.Version = v.Current.Label
	}
	switch {
	case j.Run.LoadsMissing && j.failedLoad() != nil:
		v.Cause = cause.LoadFailed
	case j.Run.LoadsMissing:
		v.Cause = cause.LoadsMissing
	case !j.loadsKnown:
		v.Cause = cause.NoSelection
	case j.Run.StartsMidway && !j.isSelected() && j.failedLoad() == nil:
		v.Cause = cause.StartMissing
	default:
		v.Cause = j.whyNotLoaded()
	}
	v.Bucket = bucketOf[v.Cause.Kind()]
}

func (j *judge) decideUnbroken() {
	v := &j.verdict
	stopped, met, repeated := v.ended(cause.Stopped), v.first(showsFollowed), v.ended(cause.CountedBefore)
	switch why, open := j.undecided(); {
	case why != "":
		v.conclude(Unknown, why, open)
	case v.Reported && stopped != nil:
		v.conclude(RanAndFailed, cause.Stopped, stopped)
	case v.Reported:
		v.conclude(Unexplained, "", nil)
	case repeated != nil:
		v.conclude(Unchecked, cause.CountedBefore, repeated)
	case stopped != nil:
		v.conclude(Followed, cause.Stopped, stopped)
	case met != nil:
		v.conclude(Followed, "", met)
	default:
		v.conclude(Unchecked, "", nil)
	}
}

// showsFollowed reports whether an outcome shows that the skill was followed. That a script could start does not.
func showsFollowed(o *rule.Outcome) bool { return o.Result == cause.Met && o.Of.Mode != rule.Starts }

// conclude sets the bucket and cause, and the rule's outcome that decided them, which may be nil.
// The call to look at is the check if it ran, and else the action.
func (v *Verdict) conclude(bucket Bucket, why cause.Cause, o *rule.Outcome) {
	v.Bucket, v.Cause, v.Rule = bucket, why, ""
	switch {
	case o == nil:
		v.pointAt()
	case o.Result.Kind() == cause.Disregarded:
		v.Rule = o.Rule
		v.pointAt(o.Action, o.Since)
	case o.Result.Undecided():
		v.Rule = o.Rule
		v.pointAt(o.Uncertain, o.Attempt, o.Action)
	default:
		v.Rule = o.Rule
		v.pointAt(o.Attempt, o.Action)
	}
}

// pointAt sets the call to look at: the first of the events that is a call of this turn or a later one.
func (v *Verdict) pointAt(events ...rule.Event) {
	v.Call, v.CallRun = 0, ""
	for _, e := range events {
		if e.Call == nil || e.Call.I == 0 || e.Turn() < v.turn {
			continue
		}
		v.Call = e.Call.I
		if e.Turn() > v.turn {
			v.CallRun = e.Run().ID
		}
		return
	}
}

// examineText identifies the text that the agent had when it acted, and says what was wrong with it, or nothing.
func (j *judge) examineText() cause.Cause {
	v := &j.verdict
	acted := j.momentOf(v.action)
	broken := slices.IndexFunc(v.Outcomes, func(o rule.Outcome) bool { return o.Result.Broken() })
	switch {
	case j.missedBy != "":
	case broken >= 0:
		acted = j.momentOf(v.Outcomes[broken].Action)
	case v.neededAfterLoss.Call != nil:
		acted = j.momentOf(v.neededAfterLoss)
	}
	had := j.loadAt(acted)
	if acted.call == math.MaxInt {
		// The end of a turn is every agent's.
		acted.agent = had.Agent
	}
	j.identify(had)
	switch {
	case broken < 0:
	case v.Outcomes[broken].Of.Derived:
		v.QuoteSeen = answer(!j.lostBy(had, acted))
	default:
		v.QuoteSeen, j.quotedInHad = j.quoteSeen(broken, acted), j.copy.quotes(v.Had, broken) == Yes
	}
	return j.wrongText(had, acted)
}

// undecided returns the cause of the first rule that the record leaves open, with its outcome if one rule is to blame.
func (j *judge) undecided() (cause.Cause, *rule.Outcome) {
	v := &j.verdict
	if o := v.first(func(o *rule.Outcome) bool { return o.Result.Undecided() && o.Result != cause.NoToolCalls }); o != nil {
		return o.Result, o
	}
	inForce := v.first(func(o *rule.Outcome) bool { return o.Result != cause.NotInForce }) != nil
	if j.Run.Calls == nil && inForce || v.ended(cause.NoToolCalls) != nil {
		return cause.NoToolCalls, nil
	}
	return "", nil
}

func (j *judge) whyNotLoaded() cause.Cause {
	v, selection := &j.verdict, j.Run.Selection
	switch {
	case j.isSelected() || j.failedLoad() != nil:
		return cause.LoadFailed
	case selection == nil || selection.Candidates == nil:
		return cause.NotSelected
	case v.Candidate == nil:
		return cause.NotCandidate
	case selection.ListingLost:
		return cause.ListingLost
	case v.Candidate.Listing == run.ListedNameOnly:
		return cause.NameOnly
	}
	v.Rival = j.rival()
	if v.Rival != "" {
		return cause.Outranked
	}
	return cause.PassedOver
}

func (j *judge) activation() Tally {
	switch v := &j.verdict; {
	case v.Need != NeededByAction && v.Need != NeededByLabel,
		slices.ContainsFunc(j.loads, func(l load) bool { return l.Via == run.ViaUser }):
		return NotCounted
	case (!v.Loaded || j.missedBy != "") && v.Bucket == Unknown:
		return Undecided
	case v.Bucket == NeverLoaded, v.neededAfterLoss.Call != nil:
		return Miss
	}
	return Hit
}

func (j *judge) compliance() Tally {
	v := &j.verdict
	switch open, _ := j.undecided(); {
	case !v.Loaded || v.Bucket == NeverLoaded || v.Cause == cause.LoadsMissing:
	case v.textExpired:
		return map[Bucket]Tally{Followed: Hit, Unknown: Undecided, LoadedStale: Miss, Disregarded: Miss, RanAndFailed: Miss}[v.Bucket]
	case v.Broken() != nil && v.Broken().Remembered:
		// The passes of that time have become unknown, so counting its failures would make the rate wrong.
		return Undecided
	case v.Broken() != nil:
		return Miss
	case open != "":
		return Undecided
	case v.ended(cause.CountedBefore) == nil && (v.first(showsFollowed) != nil || v.ended(cause.Stopped) != nil):
		return Hit
	}
	return NotCounted
}

func (j *judge) stateFacts() {
	v := &j.verdict
	v.Facts.Selected, v.Facts.CallPresent = v.Loaded || j.isSelected() || v.Cause == cause.LoadFailed, true
	if v.Current != nil {
		v.Facts.CurrentSHA = v.Current.CanonicalHash
	}
	switch o := v.mandated(); {
	case o == nil:
	case o.Result == cause.Skipped || o.Result == cause.TooLate:
		v.Facts.CallPresent = false
	case o.Attempt.Call != nil:
		v.Facts.CallExit = o.Attempt.Call.Exit
	}
}
