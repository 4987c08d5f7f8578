package views

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/format"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// textsOffered is how many skills' texts the overview links to.
const textsOffered = 6

// findingWords is a finding's sentence after the skill's name. The figure is the part that links to the evidence.
type findingWords struct{ lead, figure, tail string }

func wordsOf(d api.Finding) findingWords {
	runs := format.Count(d.Count) + " of the " + format.CountOf(d.Of, "run")
	if d.Of == 1 {
		runs = "the one run"
	} else if d.Count == d.Of {
		runs = "each of the " + format.CountOf(d.Of, "run")
	}
	switch d.Kind {
	case api.NotLoaded:
		w := findingWords{"did not load in", runs + " that needed it", "."}
		if d.Late {
			w.lead = "was missing in"
		}
		if d.Cause != "" {
			w.tail = ". Main cause: " + d.Cause.Title() + "."
		}
		return w
	case api.LoadFailed:
		return findingWords{"failed to load in", runs + " that called for it", "."}
	case api.CouldNotStart:
		return findingWords{"could not start " + cmp.Or(d.Script, "a script") + " in", runs + " that loaded it", "."}
	case api.OldVersion:
		return findingWords{"was an old version in", runs + " whose version is known", "."}
	case api.NameOnly:
		w := findingWords{"was listed without its description in", runs + " that listed it", "."}
		if len(d.Skills) > 0 {
			w.tail = ". It also happened to " + format.CountOf(len(d.Skills), "other skill") + " in use."
		}
		return w
	}
	w := findingWords{figure: format.Count(d.Count) + " of " + format.CountOf(d.Of, "listed skill"), tail: " were never used."}
	if d.Count == 1 {
		w.tail = " was never used."
	}
	if d.Tokens > 0 {
		w.tail += " Listing the unused costs an average session about " + format.CountOf(d.Tokens, "token") + "."
	}
	return w
}

// FindingSentence says a finding in plain text.
func FindingSentence(d api.Finding) string {
	w := wordsOf(d)
	return strings.TrimSpace(fmt.Sprintf("%s %s %s%s", d.Skill, w.lead, w.figure, w.tail))
}

// FindingURL links to the evidence for a finding that was made under f.
func FindingURL(f api.Filter, d api.Finding) string {
	if d.Kind == api.NeverUsed {
		return api.OverviewURL(f.AnyOutcome()) + "#unused"
	}
	return api.RunsURL(d.Runs(f))
}

func findingTone(d api.Finding) Tone {
	switch d.Kind {
	case api.CouldNotStart:
		return bucketTone(triage.RanAndFailed)
	case api.OldVersion:
		return bucketTone(triage.LoadedStale)
	case api.NeverUsed, api.NameOnly:
		return bucketTone(triage.Unchecked)
	}
	return bucketTone(triage.NeverLoaded)
}

// runGaps names what some of the runs do not say, which the findings therefore cannot cover.
func runGaps(g api.RunGaps) string {
	var gaps []string
	for _, gap := range []struct {
		runs int64
		what string
	}{{g.NoLoads, "what was loaded"}, {g.NoListing, "what was listed"}, {g.NoCalls, "what the agent did"}} {
		if gap.runs > 0 {
			gaps = append(gaps, gap.what+" in "+format.Share(gap.runs, g.All))
		}
	}
	return english.OxfordWordSeries(gaps, "and")
}

// worthReading returns the loaded skills with the most runs that are not known to have gone right.
func worthReading(skills []api.Usage) []api.Usage {
	skills = slices.DeleteFunc(slices.Clone(skills), func(u api.Usage) bool { return u.Loaded == 0 })
	open := func(u api.Usage) int64 { return u.Verdicts - u.Buckets[triage.Followed] }
	slices.SortStableFunc(skills, func(a, b api.Usage) int { return cmp.Compare(open(b), open(a)) })
	return skills[:min(len(skills), textsOffered)]
}
