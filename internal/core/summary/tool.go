package summary

import (
	"bytes"
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/skilltriage/skilltriage/internal/core/shell"
)

//go:embed tools.yaml
var toolsYAML []byte

// runner says how a tool that runs a project's tasks shows that one failed.
type runner string

const (
	// reporting always ends with a line of its own.
	reporting runner = "reporting"
	// quiet may print nothing, so that only the task's own output tells.
	quiet runner = "quiet"
	// opaque prefixes the lines of its tasks, and has a summary of its own.
	opaque runner = "opaque"
)

// tool is a row of tools.yaml.
type tool struct {
	Name string
	// Runs are the commands that it is, as patterns of a shell.Table.
	Runs []string
	// Passes and Fails match the lines that show how it ended. Doubts match those that only rule out a pass,
	// and Chatter the others that it prints when it passes.
	Passes, Fails, Doubts, Chatter patterns
	// After matches the line before one of Passes.
	After patterns
	// Keeps are examples of the lines that could overturn one of Passes, and that a view must therefore show.
	Keeps []string
	// Lines is how many of its last lines a view must have to show a pass, and Whole says that it must have all.
	Lines int
	Whole bool
	// Silent says that it may print nothing when it passes, and never when it fails.
	Silent bool
	// Partial says that it prints Passes as it goes, so that they show nothing of a run that was stopped.
	Partial bool
	// PerFile says that it looks at each file by itself, so that a pass says nothing of files that it was not given.
	PerFile bool `yaml:"per_file"`
	// Tests says that it runs tests.
	Tests  bool
	Runner runner
}

// patterns are alternative regexps. The zero value matches nothing.
type patterns []*regexp.Regexp

func (p *patterns) UnmarshalYAML(node *yaml.Node) error {
	sources := []string{node.Value}
	if node.Kind != yaml.ScalarNode {
		if err := node.Decode(&sources); err != nil {
			return err
		}
	}
	for _, source := range sources {
		compiled, err := regexp.Compile(source)
		if err != nil {
			return fmt.Errorf("line %d: %w", node.Line, err)
		}
		*p = append(*p, compiled)
	}
	return nil
}

func (p patterns) match(line string) bool {
	return slices.ContainsFunc(p, func(re *regexp.Regexp) bool { return re.MatchString(line) })
}

// catalog is tools.yaml.
type catalog struct {
	Noise, Doubts patterns
	Tools         []*tool

	byCommand shell.Table[*tool]
}

// known returns the catalog. It is part of the program, so a mistake in it is one that every test finds.
var known = sync.OnceValue(func() *catalog {
	var c catalog
	decoder := yaml.NewDecoder(bytes.NewReader(toolsYAML))
	decoder.KnownFields(true)
	if err := decoder.Decode(&c); err != nil {
		panic(fmt.Errorf("tools.yaml: %w", err))
	}
	runs := map[*tool][]string{}
	for _, t := range c.Tools {
		runs[t] = t.Runs
	}
	c.byCommand = shell.NewTable(runs)
	return &c
})

// toolOf returns the tool that a command runs, or nil. A package manager is one only while it runs a task.
func toolOf(c *shell.Command) *tool {
	t, _ := known().byCommand.Find(c.Innermost())
	if t == nil || t.Runner != "" && !c.RunsScript() {
		return nil
	}
	return t
}

// showsTasks reports whether the summaries of other tools appear unchanged in the tool's output.
func (t *tool) showsTasks() bool { return t.Runner == reporting || t.Runner == quiet }

// passedAt reports whether lines[i] is one of the tool's Passes.
func (t *tool) passedAt(lines []string, i int) bool {
	if !t.Passes.match(lines[i]) {
		return false
	}
	return t.After == nil || i == 0 && t.Lines <= 1 || i > 0 && t.After.match(lines[i-1])
}

// passes returns the indexes of the lines that are among the tool's Passes.
func (t *tool) passes(lines []string) (indexes []int) {
	for i := range lines {
		if t.passedAt(lines, i) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// objects reports whether a line rules out that the tool passed.
func (t *tool) objects(line string) bool {
	return t.Fails.match(line) || t.Doubts.match(line) && !known().Noise.match(line)
}

// harmless reports whether the tool prints a line when it passes.
func (t *tool) harmless(line string) bool { return t.Passes.match(line) || t.Chatter.match(line) }

func (t *tool) mayPrint(line string) bool { return t.harmless(line) || t.objects(line) }

func isNoise(line string) bool { return strings.TrimSpace(line) == "" || known().Noise.match(line) }
