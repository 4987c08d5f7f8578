package views

import (
	"cmp"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/format"
	"github.com/skilltriage/skilltriage/internal/core/run"
)

// Recipe is how to import one runtime's logs.
type Recipe struct {
	Title, Note string
	// Unrecorded is a phrase that follows "does not record".
	Unrecorded string
	// Logs is their usual place, as one types it in a shell.
	Logs string
}

// sourceColumn is one of the record's three fields, with the detail shown under it.
type sourceColumn struct{ field, detail run.Field }

func sourceColumns() []sourceColumn {
	return []sourceColumn{
		{run.FieldSelection, run.FieldCandidates},
		{run.FieldInjected, run.FieldIdentity},
		{run.FieldCalls, run.FieldExits},
	}
}

// fieldWords are a field's name as a heading and within a sentence, and what it costs to lack it.
type fieldWords struct{ title, noun, effect string }

func wordsFor(field run.Field) fieldWords {
	return map[run.Field]fieldWords{
		run.FieldSelection:  {"Selection", "selection", "Unless the run says what was injected, its verdicts are unknown."},
		run.FieldCandidates: {"Candidates", "candidates", "A skill that was never offered looks like one that was passed over."},
		run.FieldInjected:   {"Injected skills", "injected skills", "A selected skill is taken to have loaded, so failed loads go unseen."},
		run.FieldIdentity:   {"Body or version", "body or version", "An old version of a skill cannot be told from the current one."},
		run.FieldCalls:      {"Tool calls", "tool calls", "Rules cannot be checked, so their verdicts are unknown."},
		run.FieldExits:      {"Exit codes", "exit codes", "A check that ran cannot be told from one that passed."},
	}[field]
}

func runtimeName(r *api.Runtime) string { return cmp.Or(r.Name, "Unnamed") }

func runtimeRunsURL(r *api.Runtime, source run.Source) string {
	return api.RunsURL(api.Filter{Source: source}.WithAttr("runtime", r.Name).Last(api.AllTime))
}

func (c sourceColumn) tone(r *api.Runtime) Tone {
	if r.With[c.field] == r.Runs && r.With[c.detail] == r.Runs {
		return ToneGood
	}
	return ToneWarn
}

func formatHour(start time.Time) string {
	return format.Date(start, time.UTC) + start.UTC().Format(", 15:04–15:") + "59"
}

func hasGaps(runtimes []*api.Runtime) bool {
	return slices.ContainsFunc(runtimes, func(r *api.Runtime) bool { return len(r.Gaps) > 0 })
}

func hasRejections(runtimes []*api.Runtime) bool {
	return slices.ContainsFunc(runtimes, func(r *api.Runtime) bool { return r.Rejected > 0 })
}

// onlyEvalRuns reports whether there are runs, and yet none that the other pages show unasked.
func onlyEvalRuns(runtimes []*api.Runtime) bool {
	return len(runtimes) > 0 && runtimes[0].Runs > 0 &&
		!slices.ContainsFunc(runtimes, func(r *api.Runtime) bool { return r.Runs > r.EvalRuns })
}

func refusalWords(reason api.RefusalReason) string {
	return map[api.RefusalReason]string{
		api.NoToken: "No token", api.WrongToken: "Wrong token", api.NotAllowed: "Its token does not allow this",
	}[reason]
}
