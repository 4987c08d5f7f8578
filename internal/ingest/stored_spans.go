package ingest

import (
	"github.com/skilltriage/skilltriage/internal/source/otlp"
	"github.com/skilltriage/skilltriage/internal/store"
)

// spansToStore puts spans in their stored format, which stays as it is when the parser's types change.
func spansToStore(spans []otlp.Span) []store.Span {
	stored := make([]store.Span, len(spans))
	for i, s := range spans {
		stored[i] = store.Span{
			ID: s.ID, Parent: s.Parent, Remote: s.Remote, Start: s.Start, End: s.End, Kind: string(s.Kind),
			Runtime: s.Runtime, Session: s.Session, TurnIDs: s.TurnIDs, AgentName: s.AgentName, Subagent: s.Subagent, ModelName: s.ModelName,
			Cwd: s.Cwd, Checkout: s.Checkout, Request: s.Request, Response: s.Response, RequestKey: s.RequestKey,
			Failed: s.Failed, Unfinished: s.Unfinished, AtTerminal: s.AtTerminal, TellsLoads: s.TellsLoads, Writes: s.Writes, Delegates: s.Delegates,
			Candidates: s.Candidates, Call: s.Call, Load: s.Load, Tags: (*store.SpanTags)(s.Tags),
		}
		for _, m := range s.Mentions {
			stored[i].Mentions = append(stored[i].Mentions, store.SpanMention(m))
		}
	}
	return stored
}

// spansFromStore undoes spansToStore.
func spansFromStore(stored []store.Span) []otlp.Span {
	spans := make([]otlp.Span, len(stored))
	for i, s := range stored {
		spans[i] = otlp.Span{
			ID: s.ID, Parent: s.Parent, Remote: s.Remote, Start: s.Start, End: s.End, Kind: otlp.Kind(s.Kind),
			Runtime: s.Runtime, Session: s.Session, TurnIDs: s.TurnIDs, AgentName: s.AgentName, Subagent: s.Subagent, ModelName: s.ModelName,
			Cwd: s.Cwd, Checkout: s.Checkout, Request: s.Request, Response: s.Response, RequestKey: s.RequestKey,
			Failed: s.Failed, Unfinished: s.Unfinished, AtTerminal: s.AtTerminal, TellsLoads: s.TellsLoads, Writes: s.Writes, Delegates: s.Delegates,
			Candidates: s.Candidates, Call: s.Call, Load: s.Load, Tags: (*otlp.Tags)(s.Tags),
		}
		for _, m := range s.Mentions {
			spans[i].Mentions = append(spans[i].Mentions, otlp.Mention(m))
		}
	}
	return spans
}
