package gemini

import (
	"encoding/json"
	"strings"

	"github.com/skilltriage/skilltriage/internal/source"
)

// record is a line of the log: the header, a message, or a change. A chat in the older format is a header with messages.
type record struct {
	header
	message
	Set      *header `json:"$set"`
	RewindTo string  `json:"$rewindTo"`
	Patch    *struct {
		RemoveIDs, OrderIDs []string
	} `json:"$patch"`
}

type header struct {
	SessionID, ProjectHash, Kind string
	Messages                     []*message
}

type message struct {
	ID, Type, Model string
	Timestamp       source.Time
	// DisplayContent is what the person typed, if the model was sent something else.
	Content, DisplayContent source.Blocks[part]
	ToolCalls               []toolCall

	line int
	// offered are the skills that the first copy of the message named.
	offered []source.Listed
}

type part struct {
	// Type is set only on content that was written as a plain text.
	Type             string
	Text             string
	Thought          bool
	FunctionResponse *struct {
		ID       string
		Response struct{ Output, Error string }
	}
}

func textOf(parts []part) string {
	var text strings.Builder
	for _, p := range parts {
		if !p.Thought {
			text.WriteString(p.Text)
		}
	}
	return text.String()
}

type toolCall struct {
	ID, Name, Status, Description, AgentID string
	Args                                   json.RawMessage
	// Timestamp is when the call ended, once it has.
	Timestamp source.Time
	Result    source.Blocks[part]
	// ResultDisplay is what the person saw, which for a command is all of its output.
	ResultDisplay string
}

// results returns the ids of the calls whose results a message puts before the model.
func (m *message) results() (ids []string) {
	for _, call := range m.ToolCalls {
		ids = append(ids, call.ID)
	}
	for _, p := range m.Content {
		if p.FunctionResponse != nil {
			ids = append(ids, p.FunctionResponse.ID)
		}
	}
	return ids
}

// isPrompt leaves out the results of calls, and what the runtime says in the person's place.
func (m *message) isPrompt() bool {
	if m.Type != "user" || m.results() != nil {
		return false
	}
	for _, own := range [...]string{"<session_context>", "<state_snapshot>", "<hook_context>", "System: ", "I ran the following shell command:"} {
		if strings.HasPrefix(strings.TrimSpace(textOf(m.Content)), own) {
			return textOf(m.DisplayContent) != ""
		}
	}
	return true
}
