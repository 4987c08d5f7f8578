package claudecode

import (
	"cmp"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

// line is the envelope of a line in a transcript or a stream. Its values point into the reader's buffer.
type line struct {
	raw           value
	number        int
	kind, subtype string
	// uuid is, for a line that a fork copied, that of the original.
	uuid, ownUUID string
	// parent is the line before this one in the conversation, and root says that there is none.
	parent string
	root   bool

	session, promptID, cwd, version string
	time                            time.Time
	// agent is empty for the main agent.
	agent string

	// injected marks a user line that the runtime wrote, and call is the tool call on behalf of which it did.
	injected bool
	call     string
	// machine marks a user line that no person typed, and summary the one that stands for a compacted conversation.
	machine, summary bool
	// denial says why a call was not let run.
	denial string
	// relayed marks a subagent's line that came inside a progress line.
	relayed bool

	messageID, requestID, model, stopReason string
	content, result, attachment             value
}

// unnamedAgent labels the subagents of version 1.0, which have no id.
const unnamedAgent = "subagent"

func parseLine(raw value, number int) (*line, bool) {
	l := &line{raw: raw, number: number}
	var sidechain bool
	var agentID, original string
	valid := raw.walk(func(key []byte, v value) {
		switch string(key) {
		case "isSidechain":
			sidechain = v.isTrue()
		case "agentId":
			agentID = v.text()
		case "forkedFrom":
			original = v.field("messageUuid").text()
		case "message":
			v.walk(l.setMessage)
		default:
			l.set(key, v)
		}
	})
	if sidechain {
		l.agent = cmp.Or(agentID, unnamedAgent)
	}
	l.uuid = cmp.Or(original, l.ownUUID)
	return l, valid
}

func (l *line) set(key []byte, v value) {
	switch string(key) {
	case "type":
		l.kind = v.text()
	case "subtype":
		l.subtype = v.text()
	case "uuid":
		l.ownUUID = v.text()
	case "parentUuid":
		l.parent, l.root = v.text(), !v.isSet()
	case "sessionId":
		l.session = v.text()
	case "session_id":
		l.session = cmp.Or(l.session, v.text())
	case "promptId":
		l.promptID = v.text()
	case "requestId", "request_id":
		l.requestID = v.text()
	case "cwd":
		l.cwd = v.text()
	case "version", "claude_code_version":
		l.version = v.text()
	case "timestamp":
		l.time, _ = run.ParseTime(cmp.Or(v.text(), string(v)))
	case "parent_tool_use_id":
		l.agent = v.text()
	case "isMeta", "isSynthetic":
		l.injected = l.injected || v.isTrue()
	case "sourceToolUseID":
		l.call = v.text()
	case "isCompactSummary":
		l.summary = v.isTrue()
		l.machine = l.machine || l.summary
	case "origin":
		l.machine = l.machine || cmp.Or(v.field("kind").text(), "human") != "human"
	case "toolDenialKind":
		l.denial = v.text()
	case "toolUseResult", "tool_use_result":
		l.result = v
	case "attachment":
		l.attachment = v
	}
}

func (l *line) setMessage(key []byte, v value) {
	switch string(key) {
	case "id":
		l.messageID = v.text()
	case "model":
		l.model = v.text()
	case "stop_reason":
		l.stopReason = v.text()
	case "content":
		l.content = v
	}
}

// block is an item of a message's content.
type block struct {
	kind, id, name       string
	isError              bool
	text, input, content value
}

func (l *line) blocks() []block {
	if l.content.is('"') {
		return []block{{kind: "text", text: l.content}}
	}
	var blocks []block
	for item := range l.content.items() {
		var b block
		item.walk(b.set)
		blocks = append(blocks, b)
	}
	return blocks
}

func (b *block) set(key []byte, v value) {
	switch string(key) {
	case "type":
		b.kind = v.text()
	case "id", "tool_use_id":
		b.id = v.text()
	case "name":
		b.name = v.text()
	case "is_error":
		b.isError = v.isTrue()
	case "text":
		b.text = v
	case "input":
		b.input = v
	case "content":
		b.content = v
	}
}

// isBookkeeping reports whether a line type is known to say nothing that a run needs.
func isBookkeeping(kind string) bool {
	switch kind {
	case "summary", "file-history-snapshot", "file-history-delta", "queue-operation", "last-prompt",
		"ai-title", "custom-title", "mode", "permission-mode", "pr-link", "frame-link", "agent-name", "bridge-session",
		"worktree-state", "rate_limit_event", "stream_event", "tool_progress", "tool_use_summary", "auth_status",
		"api-request", "api-request-route", "api-request-shape", "api-request-blob", "call-started", "atis-latch", "tools-used", "cost-state":
		return true
	}
	return false
}

// isBookkeeping also knows the types that later versions add: they name the session, and are no part of its conversation.
func (l *line) isBookkeeping() bool {
	return isBookkeeping(l.kind) || l.ownUUID == "" && l.raw.field("sessionId").isSet() && !l.raw.field("message").isSet()
}
