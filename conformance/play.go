package main

import (
	"context"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// scenarioTime bounds a scenario, however the runtime hangs.
const scenarioTime = 3 * time.Minute

// session is one scenario being played in one runtime.
type session struct {
	scenario
	driver driver
	home   *home
	model  *model
	// commands are, for each turn, those that the model asked for.
	commands [][]command
}

// play returns nil if the server made of the session what the scenario wants.
func play(ctx context.Context, s scenario, d driver, release string, server *server, dir string) error {
	ctx, cancel := context.WithTimeout(ctx, scenarioTime)
	defer cancel()
	program, err := findProgram(d, release)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	requests, err := os.Create(filepath.Join(dir, "requests.jsonl"))
	if err != nil {
		return err
	}
	defer requests.Close()

	p := &session{scenario: s, driver: d}
	p.model = &model{callFor: p.callFor, summaryRequest: d.summaryRequest, log: requests}
	listening := httptest.NewServer(p.model)
	defer listening.Close()
	p.home = newHome(filepath.Join(dir, "home"), d, listening.URL)
	p.model.expand = p.home.expand.Replace
	// Traces name no project by themselves.
	p.home.env = append(p.home.env, "OTEL_RESOURCE_ATTRIBUTES=vcs.repository.name="+p.project())
	if err := p.home.furnish(s, d, map[string]string{d.link(): program, "bin/skilltriage": server.binary}); err != nil {
		return err
	}
	if err := p.home.publish(ctx, s, p.project()); err != nil {
		return err
	}
	began := time.Now()
	return p.Recipe.around(ctx, p.home, d.name, p.playTurns, func(ctx context.Context) error {
		runs, err := server.runsSince(ctx, began)
		if err != nil {
			return err
		}
		return p.check(runs)
	})
}

// project is the repository's name, which keeps the scenario's skill apart from the others'.
func (p *session) project() string { return p.driver.name + "-" + p.slug() }

func (p *session) callFor(s step) toolCall {
	var c toolCall
	switch d := p.driver; {
	case s.Load:
		c = d.load
	case s.Run != "":
		c = d.run(s.Run)
	case s.Write != "":
		c = d.write(filepath.Join(p.home.shop, s.Write))
	case s.Delegate != nil:
		c = d.delegate
	case s.await:
		c = d.await
	default:
		c = d.finish(s.finish)
	}
	args := object{}
	for name, value := range c.args {
		if text, isText := value.(string); isText {
			value = p.home.expand.Replace(text)
		}
		args[name] = value
	}
	if s.Malformed {
		// Each runtime's shell tool has one of these.
		for _, name := range []string{"timeout", "yield_time_ms", "initial_wait", "is_background"} {
			args[name] = object{"not": "this"}
		}
	}
	c.args = args
	return c
}

// script adds to a turn's steps what the runtime needs around a subagent.
func (p *session) script(steps []step) (script []step) {
	for _, s := range steps {
		if last := len(s.Delegate) - 1; last >= 0 && p.driver.finish != nil {
			s.Delegate = append(slices.Clone(s.Delegate[:last]), step{finish: s.Delegate[last].Say})
		}
		script = append(script, s)
		if s.Delegate != nil && p.driver.await.name != "" {
			script = append(script, step{await: true})
		}
	}
	return script
}

func (p *session) playTurns(ctx context.Context) error {
	for i, t := range p.Turns {
		args := p.driver.start(t.Prompt, i > 0)
		if t.Typed {
			args = p.driver.typed(t.Prompt)
		}
		p.model.begin(p.script(t.Model))
		err := p.start(ctx, t, args)
		commands, unplayed := p.model.end()
		if err := errors.Join(err, unplayed); err != nil {
			return fmt.Errorf("turn %d: %w", i+1, err)
		}
		p.commands = append(p.commands, commands)
	}
	return nil
}
