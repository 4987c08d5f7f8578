package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

var (
	//go:embed scenarios.yaml
	scenariosFile []byte
	//go:embed recipes.yaml
	recipesFile []byte
)

// scenario is a session in the shop's repository, and what skilltriage should make of it.
type scenario struct {
	Name string
	// Runtimes limits the scenario to those that it is about.
	Runtimes []string
	// Cannot says, by runtime, why the scenario cannot be played there.
	Cannot map[string]string
	// Preflight replaces the script behind `make preflight`, which otherwise passes.
	Preflight string
	// Skill is "extended" if a second version adds a step, "outdated" if the first is installed all the same,
	// and "missing" if none is.
	Skill string
	// OtherSkills is how many more are installed.
	OtherSkills int `yaml:"other_skills"`
	Turns       []turn
	Recipe      recipe
}

// turn is one start of the runtime.
type turn struct {
	Prompt string
	// Typed says that the prompt invokes the skill, as the runtime lets a person do.
	Typed bool
	Model []step
	// Want is the skill's verdict, as "bucket" or "bucket: cause", and empty for none. Except has those that differ by runtime.
	Want   string
	Except map[string]string
}

// step is one answer of the model: exactly one of Load, Run, Write, Delegate and Say.
type step struct {
	Load bool
	Run  string
	// Exit is the code that Run ends with.
	Exit int
	// Interrupt has the person press Ctrl-C while Run is running.
	Interrupt bool
	// Malformed gives Run an argument of the wrong type, so that the runtime turns the call down.
	Malformed bool
	// Write is a file to create with the runtime's own tool.
	Write string
	// Delegate is a subagent's script.
	Delegate []step
	Say      string
	// FillsContext has the model report a context that is nearly full.
	FillsContext bool `yaml:"fills_context"`

	// await is the call that waits for a subagent, in a runtime that starts one in the background.
	await bool
	// finish is the answer of a subagent, in a runtime that takes it through a tool.
	finish string
}

func (s scenario) isFor(d driver) bool {
	return slices.Contains(s.Runtimes, d.name) || s.Runtimes == nil && !d.library
}

func (s scenario) slug() string {
	return strings.NewReplacer(" ", "-", ":", "", ",", "").Replace(s.Name)
}

func (t turn) wantIn(d driver) string {
	if want, differs := t.Except[d.name]; differs {
		return want
	}
	return t.Want
}

// endedIn is empty for a turn that finishes. One that is interrupted stays open in a runtime that writes nothing more.
func (t turn) endedIn(d driver) run.Ending {
	switch want := t.wantIn(d); {
	case !t.Model[len(t.Model)-1].Interrupt:
		return ""
	case want == "unknown: turn_open":
		return run.Open
	}
	return run.Stopped
}

// loadScenarios returns the scenarios, and then the recipes with their text from the docs.
func loadScenarios(docs string) (all []scenario, err error) {
	for _, file := range [][]byte{scenariosFile, recipesFile} {
		var scenarios []scenario
		decoder := yaml.NewDecoder(bytes.NewReader(file))
		decoder.KnownFields(true)
		if err := decoder.Decode(&scenarios); err != nil {
			return nil, fmt.Errorf("read the scenarios: %w", err)
		}
		all = append(all, scenarios...)
	}
	for i := range all {
		if err := all[i].Recipe.read(docs); err != nil {
			return nil, fmt.Errorf("%s: %w", all[i].Name, err)
		}
	}
	return all, nil
}
