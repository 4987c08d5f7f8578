package claudecode

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

// result is what a toolUseResult adds to the text of a result.
type result struct {
	present bool
	// task is set when the call has only been started.
	task string
	// agent is the subagent that the call started or resumed, and workflow the folder of several.
	agent, workflow string
	// agentCalls is how many calls the subagent made, if that is said.
	agentCalls *int
	// harmless stands for an exit of 1 that was not called an error, as from grep or test.
	harmless, forked bool
	// polled is what the call found out about a background task.
	polled notice
	// start is the beginning of an output that was saved apart.
	start string
}

func readResult(v value) result {
	r := result{present: v.is('{')}
	var async bool
	var taskID string
	v.walk(func(key []byte, field value) {
		switch string(key) {
		case "backgroundTaskId":
			r.task = field.text()
		case "taskId":
			taskID = field.text()
		case "returnCodeInterpretation":
			r.harmless = field.text() != ""
		case "agentId", "resumedAgentId":
			r.agent = field.text()
		case "totalToolUseCount":
			r.agentCalls = field.number()
		case "transcriptDir":
			r.workflow = lastSegment(field.text())
		case "status":
			async, r.forked = async || field.text() == "async_launched", field.text() == "forked"
		case "background":
			async = async || field.isTrue()
		case "persistent":
			// A monitor runs on, whether or not it is a persistent one.
			async = true
		case "task":
			r.polled = readPoll(field.field("task_id"), field)
		case "shellId":
			r.polled = readPoll(field, v)
		case "persistedOutputPath":
			r.start = v.field("stdout").text()
		}
	})
	if async {
		r.task = cmp.Or(r.agent, taskID)
	}
	return r
}

var (
	startedTask = regexp.MustCompile(`\ACommand [^\n]{0,100}background[^\n]{0,40}ID: ([\w-]+)`)
	namedAgent  = regexp.MustCompile(`(?m)^agentId: ([\w-]+)`)
	agentUsage  = regexp.MustCompile(`(?m)^tool_uses: (\d+)$`)
)

// resultFromText stands in for the toolUseResult, which subagents' lines do not have.
func resultFromText(c *call, text string) (r result) {
	if m := startedTask.FindStringSubmatch(text); m != nil {
		r.task = strings.Clone(m[1])
	}
	if !c.startsAgent() {
		return r
	}
	if m := namedAgent.FindStringSubmatch(text); m != nil {
		r.agent = strings.Clone(m[1])
	}
	if m := agentUsage.FindStringSubmatch(text); m != nil {
		r.agentCalls = value(m[1]).number()
	}
	return r
}

func (s *session) succeed(c *call, r result) {
	switch {
	case r.task != "":
		c.task, c.Status, s.tasks[r.task] = r.task, run.Running, c
	case c.detached && !r.present && c.Command != "":
		c.Status = run.Running
	case r.harmless:
		c.Exit = new(1)
	default:
		c.Exit = new(0)
	}
}

// refusal begins the result of a call that the person turned down.
const refusal = "The user doesn't want to "

var exitCode = regexp.MustCompile(`\A(?:Error: )?Exit code (-?\d{1,10})\b`)

// failure tells from the text of an error how a call ended. With neither status nor exit it failed in some other way.
func failure(text string, denied bool) (run.Status, *int) {
	var exit *int
	if m := exitCode.FindStringSubmatch(text); m != nil {
		exit, text = value(m[1]).number(), strings.TrimSpace(text[len(m[0]):])
	}
	reason, refused := strings.CutPrefix(text, "<tool_use_error>")
	// The runtime's own remark is the first line after the code, or the last.
	remark := func(start string) bool {
		return strings.HasPrefix(text, start) || exit != nil && strings.HasPrefix(text[strings.LastIndexByte(text, '\n')+1:], start)
	}
	switch {
	case remark("Command timed out after"):
		return run.Timeout, exit
	case remark("[Request interrupted by user"):
		return run.Interrupted, exit
	case exit != nil:
		return "", exit
	case denied,
		refused && hasAnyPrefix(reason, "Sibling tool call errored", "Cancelled: parallel tool call", "Blocked:", "InputValidationError"), //nolint:misspell // The runtime's spelling.
		hasAnyPrefix(reason, refusal,
			"Permission to use", "Permission for this action was denied", "This command requires approval", "Claude requested permissions"):
		return run.Denied, nil
	}
	return "", nil
}
