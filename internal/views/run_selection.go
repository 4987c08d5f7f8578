package views

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/format"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/skill"
)

// candidatesShown is how many candidates the selection shows at once, besides those that the verdicts are about.
const candidatesShown = 5

// candidateRow is a skill that was on offer, was selected, or should have been.
type candidateRow struct {
	run.Candidate
	// unlisted says that the candidates are known, and that the skill is none of them.
	unlisted bool
	selected bool
	// notable says that the skill was selected or has a verdict.
	notable bool
	// description is that of the version current then. It is set where it may explain the choice.
	description string
}

func (r RunView) selection() run.Selection {
	if r.Run.Selection == nil {
		return run.Selection{}
	}
	return *r.Run.Selection
}

func (r RunView) candidates() []run.Candidate { return r.selection().Candidates }

// candidateRows returns the rows to show, by rank or score where there is one, and those to fold away.
func (r RunView) candidateRows() (shown, folded []candidateRow) {
	var rows []candidateRow
	seen := map[string]bool{}
	add := func(c run.Candidate, unlisted bool) {
		if c.Name != "" && !seen[c.Name] {
			seen[c.Name], rows = true, append(rows, r.candidateRow(c, unlisted))
		}
	}
	for _, c := range r.candidates() {
		add(c, false)
	}
	for _, name := range r.selection().Selected {
		add(run.Candidate{Name: name}, r.candidates() != nil)
	}
	if r.candidates() != nil {
		add(run.Candidate{Name: r.skill()}, true)
	}
	slices.SortStableFunc(rows, func(a, b candidateRow) int {
		return cmp.Or(cmp.Compare(cmp.Or(a.Rank, math.MaxInt), cmp.Or(b.Rank, math.MaxInt)), cmp.Compare(b.score(), a.score()))
	})
	for i, row := range rows {
		if ordered := row.Rank > 0 || row.Score != nil; row.notable || len(rows) <= candidatesShown+1 || ordered && i < candidatesShown {
			shown = append(shown, row)
		} else {
			folded = append(folded, row)
		}
	}
	return shown, folded
}

func (r RunView) candidateRow(c run.Candidate, unlisted bool) candidateRow {
	row := candidateRow{Candidate: c, unlisted: unlisted, selected: slices.Contains(r.selection().Selected, c.Name)}
	name := r.Catalog.NameToday(c.Name, r.Run)
	row.notable = row.selected || r.Verdict(name) != nil
	if row.notable {
		row.description = c.Description
	}
	// The published description stands in only where the record does not say what the model was shown.
	missed := r.Lead != nil && !r.Lead.Loaded
	if missed && row.notable && c.Description == "" && c.Listing != run.ListedNameOnly {
		if v := r.Catalog.Copy(name, r.Run.Project()).History.Current(r.Run.Time); v != nil {
			row.description = skill.ReadFrontmatter(v.Body).Description
		}
	}
	return row
}

// selectionNote sums the selection up, and says which of its parts the record leaves out.
func (r RunView) selectionNote() string {
	s := r.selection()
	if s.Candidates == nil && s.Selected == nil {
		return ""
	}
	note := "Candidates not recorded"
	if s.Candidates != nil {
		note = format.CountOf(len(s.Candidates), "candidate")
	}
	switch {
	case s.Selected == nil:
		note += ", choice not recorded"
	case len(s.Selected) == 0:
		note += ", none selected"
	default:
		note += ", " + format.Count(len(s.Selected)) + " selected"
	}
	if s.Selector != "" {
		note += " by " + s.Selector
	}
	return note
}

// scoreScale is the score of a full bar. Scores from 0 to 1 keep that scale, and others are shown against the highest.
func (r RunView) scoreScale() float64 {
	scale := 1.0
	for _, c := range r.candidates() {
		if c.Score != nil {
			scale = max(scale, *c.Score)
		}
	}
	return scale
}

// formatScore writes two decimals, or more where the score has them, since a close race is decided there.
func formatScore(score float64) string {
	text := strconv.FormatFloat(score, 'f', 4, 64)
	return strings.TrimSuffix(strings.TrimSuffix(text, "0"), "0")
}

func (row candidateRow) score() float64 {
	if row.Score == nil {
		return math.Inf(-1)
	}
	return *row.Score
}

func (row candidateRow) tone() Tone {
	if row.selected {
		return ToneAccent
	}
	return ToneNeutral
}

func foldTitle(shown, folded int) string {
	if shown == 0 {
		return format.CountOf(folded, "candidate")
	}
	return format.CountOf(folded, "more candidate")
}
