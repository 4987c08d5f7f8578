package postmortem

import (
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/diff"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// Snapshot is the figures of a view. It outlives every retention, so nothing in it may hold a request, a reply, a tool's
// output or search text, and eachValue must visit every attribute's value in it. A part that the view did not have is empty.
type Snapshot struct {
	// Searched says that the figures were narrowed by a search.
	Searched bool `json:"searched,omitzero"`

	Changes      []api.Change     `json:"changes,omitempty"`
	Distribution api.Distribution `json:"distribution"`
	Failures     api.Timeline     `json:"failures"`
	Rates        api.Series       `json:"rates"`
	Misses       api.Misses       `json:"misses,omitempty"`

	// These are for a view of all skills.
	Skills     []api.Usage           `json:"skills,omitempty"`
	SkillRates map[string]api.Series `json:"skill_rates,omitempty"`

	// These are for a view of one skill.
	Releases      []Release          `json:"releases,omitempty"`
	VersionsInUse api.Timeline       `json:"versions_in_use,omitzero"`
	VersionRates  []api.VersionRates `json:"version_rates,omitempty"`

	Contrast    *api.Contrast   `json:"contrast,omitzero"`
	TwoVersions *api.Comparison `json:"two_versions,omitzero"`
	TwoPeriods  *api.Comparison `json:"two_periods,omitzero"`
	Holdouts    *api.Holdouts   `json:"holdouts,omitzero"`
	Edit        *Edit           `json:"edit,omitzero"`

	// Tables hold, in words, the figures of the pages that have no field above.
	Tables []Table `json:"tables,omitempty"`

	Runs []FrozenRun `json:"runs,omitempty"`
	// ErasedRuns counts the chosen runs that were erased since.
	ErasedRuns int `json:"erased_runs,omitzero"`
	// CorrectedAt is when the title or the notes were last changed.
	CorrectedAt time.Time `json:"corrected_at,omitzero"`
}

// Table is some figures of a page, as text. It must hold no attribute's value.
type Table struct {
	Title string     `json:"title"`
	Head  []string   `json:"head"`
	Rows  [][]string `json:"rows,omitempty"`
}

// Add adds a row.
func (t *Table) Add(cells ...string) { t.Rows = append(t.Rows, cells) }

// Release is the publication of a version.
type Release struct {
	Label string    `json:"version"`
	At    time.Time `json:"published_at"`
}

// Edit is how one published version became another.
type Edit struct {
	Before string    `json:"before"`
	After  string    `json:"after"`
	Diff   diff.Diff `json:"diff"`
}

// EditOf returns nil unless both texts are known and were published. A text seen only in runs may hold a user's arguments.
func EditOf(d api.VersionDiff) *Edit {
	if d.Diff == nil || d.Before == nil || d.Before.Origin == api.Observed || d.After.Origin == api.Observed {
		return nil
	}
	return &Edit{d.Before.Ref, d.After.Ref, *d.Diff}
}

// EditMissed returns the edit that a stale load lacked, or nil. The verdict may be nil.
func EditMissed(v *triage.Verdict) *Edit {
	if v == nil || !v.Stale || v.Had == nil || v.Had.SameText(v.Current) || v.Had.Body == "" || v.Current.Body == "" {
		return nil
	}
	var quotes []string
	if broken := v.Broken(); broken != nil {
		quotes = broken.Of.Quotes
	}
	return &Edit{v.Had.Label, v.Current.Label, diff.Texts(v.Had.Body, v.Current.Body, quotes)}
}

// FrozenRun is a run's verdicts, worst first.
type FrozenRun struct {
	ID         string            `json:"run_id"`
	Time       time.Time         `json:"ts"`
	Attributes map[string]string `json:"attributes,omitempty"`
	Verdicts   []Verdict         `json:"verdicts"`
	// Thread lets the erasure of its session find it, also after the run has expired.
	Thread run.SessionKey `json:"thread,omitzero,string"`
}

// Verdict is a verdict in the words that it had.
type Verdict struct {
	Skill   string        `json:"skill"`
	Bucket  triage.Bucket `json:"bucket"`
	Cause   cause.Cause   `json:"cause"`
	Finding string        `json:"finding"`
	Fix     string        `json:"fix,omitzero"`
	// Version is the one that was loaded, and Current the one that was current then.
	Version  string    `json:"version,omitzero"`
	Current  string    `json:"current,omitzero"`
	Reported bool      `json:"reported,omitzero"`
	Rules    []Outcome `json:"rules,omitempty"`
}

// Outcome is how a rule that applied ended.
type Outcome struct {
	Rule   string      `json:"rule"`
	Result cause.Cause `json:"result"`
}

// FreezeRun keeps what was found in a run, and none of its text.
func FreezeRun(r api.JudgedRun) FrozenRun {
	frozen := FrozenRun{ID: r.Run.ID, Time: r.Run.Time, Attributes: r.Run.Attributes, Thread: r.Run.SessionKey()}
	for _, v := range r.WorstFirst() {
		frozen.Verdicts = append(frozen.Verdicts, freezeVerdict(&v))
	}
	return frozen
}

func freezeVerdict(v *triage.Verdict) Verdict {
	frozen := Verdict{Skill: v.Skill, Bucket: v.Bucket, Cause: v.Cause, Finding: v.Finding(), Fix: v.Fix(), Reported: v.Reported}
	if v.Loaded {
		frozen.Version = v.Version
	}
	if v.Current != nil {
		frozen.Current = v.Current.Label
	}
	for _, o := range v.Outcomes {
		if o.Result != cause.NotInForce && o.Result != cause.NotApplicable {
			frozen.Rules = append(frozen.Rules, Outcome{o.Rule, o.Result})
		}
	}
	return frozen
}
