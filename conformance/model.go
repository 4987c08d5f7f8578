package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
)

// answer is what the model says to one request: a tool call, or else a text.
type answer struct {
	id, text string
	call     toolCall
	// tokens is the size of the context that the model reports.
	tokens int
}

type toolCall struct {
	name string
	args map[string]any
	// namespace groups tools in OpenAI's Responses API.
	namespace string
}

// model is a language model with a script. A request that offers tools takes the next step of its agent's script.
// Any other, as for a title or a summary, gets a stock answer.
type model struct {
	// callFor spells a step in the runtime's own tools.
	callFor func(s step) toolCall
	expand  func(text string) string
	// summaryRequest is part of a request for a summary, in a runtime that offers tools with that too.
	summaryRequest string
	// log gets every request, one a line.
	log io.Writer

	mu sync.Mutex
	// main and subagent are the steps that are left.
	main, subagent []step
	// delegation is the id of the call that started the subagent.
	delegation string
	answers    int
	// commands are those that the model has asked for, in order.
	commands []command
}

// command is a shell command that the model asked for, with what it knew then.
type command struct {
	step
	// line is Run with its placeholders filled in.
	line       string
	bySubagent bool
	// hadSkill says that the skill's text was in the request.
	hadSkill bool
}

const (
	// subagentTask is what a subagent is asked, by which its requests are told from its parent's.
	subagentTask = "Do your part of the release."
	// skillSentence is in the body of every version of the skill, and nowhere else.
	skillSentence = "there is no quiet hour"
	stockAnswer   = "The shop is being released."
	// fullContext is more tokens than any runtime lets a context keep, and fewer than it refuses to go on with.
	fullContext = 990_000
)

// begin gives the model a turn's script.
func (m *model) begin(steps []step) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.main, m.commands = steps, nil
}

func (m *model) isDone() bool {
	_, err := m.end()
	return err == nil
}

// end returns the turn's commands, and an error if the runtime did not ask for all of its steps.
func (m *model) end() ([]command, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if left := len(m.main) + len(m.subagent); left > 0 {
		return nil, fmt.Errorf("the runtime stopped with %d of the model's steps left", left)
	}
	return m.commands, nil
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	d, known := dialectOf(r.URL.Path)
	var request struct{ Tools []json.RawMessage }
	if !known || json.Unmarshal(body, &request) != nil {
		http.NotFound(w, r)
		return
	}
	d(w, m.answer(string(body), len(request.Tools) > 0))
}

func (m *model) answer(request string, offersTools bool) answer {
	m.mu.Lock()
	defer m.mu.Unlock()
	fmt.Fprintln(m.log, strings.ReplaceAll(request, "\n", " "))
	m.answers++
	a := answer{id: fmt.Sprintf("call_%04d", m.answers), text: stockAnswer, tokens: 100}
	// The parent's requests have the task too, but after the call that passed it on.
	bySubagent := strings.Contains(request, subagentTask) && !strings.Contains(request, m.delegation)
	script := &m.main
	if bySubagent {
		script = &m.subagent
	}
	if !offersTools || len(*script) == 0 || m.summaryRequest != "" && strings.Contains(request, m.summaryRequest) {
		return a
	}
	s := (*script)[0]
	*script = (*script)[1:]
	if s.FillsContext {
		a.tokens = fullContext
	}
	switch {
	case s.Say != "":
		a.text = s.Say
		return a
	case s.Delegate != nil:
		m.subagent, m.delegation = s.Delegate, a.id
	case s.Run != "":
		m.commands = append(m.commands, command{s, m.expand(s.Run), bySubagent, strings.Contains(request, skillSentence)})
	}
	a.text, a.call = "", m.callFor(s)
	return a
}
