package opencode

import (
	"cmp"
	"context"
	"regexp"

	"github.com/skilltriage/skilltriage/internal/source"
)

var sessionID = regexp.MustCompile(`"id"\s*:\s*"ses_`)

func isExport(head []byte) bool {
	return source.StartsWithKeys(head, "info", "messages") && sessionID.Match(head)
}

// readExport reads one session, or several end to end. A subagent's has an export of its own, which is no run.
func readExport(ctx context.Context, in source.Input, out *source.Output) error {
	type export struct {
		Info     sessionInfo
		Messages []message
	}
	usable := false
	err := source.EachDocument(in, func(e *export) error {
		if e.Info.ParentID != "" {
			out.Skip("subagents' exports", 1)
			return nil
		}
		usable = true
		s := newConversation(e.Info, in.Path, out)
		for i := range e.Messages {
			s.take(&e.Messages[i], "")
		}
		return cmp.Or(s.Close(), ctx.Err())
	})
	if err == nil && !usable {
		return errSubagentExport
	}
	return err
}
