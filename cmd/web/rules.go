package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/dustin/go-humanize/english"

	"github.com/skilltriage/skilltriage/internal/cli/skilldir"
	"github.com/skilltriage/skilltriage/internal/core/derive"
	"github.com/skilltriage/skilltriage/internal/core/rule"
)

type rulesCmd struct {
	Check   rulesCheckCmd   `cmd:"" help:"Validate rules files, without a server."`
	Suggest rulesSuggestCmd `cmd:"" help:"Print a rules file derived from a skill's text, without a server."`
	Test    rulesTestCmd    `cmd:"" help:"Backtest a rules file on the server's runs, without saving it."`
}

type rulesSuggestCmd struct {
	Path string `arg:"" help:"A skill's folder, or its SKILL.md."`
}

// Run prints the certain rules, and the proposed ones as comments.
func (c *rulesSuggestCmd) Run(std streams) error {
	file := c.Path
	if info, err := os.Stat(file); err == nil && info.IsDir() {
		file = filepath.Join(file, skilldir.SkillFile)
	}
	text, err := skilldir.ReadText(file)
	if err != nil {
		return err
	}
	_, err = io.WriteString(std.out, derive.RulesFile(text))
	return err
}

type rulesCheckCmd struct {
	Files []string `arg:"" name:"file" help:"A triage.yaml."`
}

// Run lists each file's rules in words, or its mistakes as FILE:LINE:COLUMN: MESSAGE.
func (c *rulesCheckCmd) Run(std streams) error {
	bad := 0
	for _, name := range c.Files {
		set, err := readRules(name)
		if err != nil {
			bad++
			printMistakes(std.err, name, err)
			continue
		}
		fmt.Fprintf(std.out, "%s: %s, no mistakes\n", name, english.Plural(len(set.Rules), "rule", ""))
		if need := set.DescribeNeed(); need != nil {
			fmt.Fprintf(std.out, "  needed_when: %s\n", skilldir.Printable(need.String()))
		}
		for _, r := range set.Rules {
			fmt.Fprintf(std.out, "  %s: %s\n", r.ID, skilldir.Printable(r.Describe().String()))
		}
	}
	if bad > 0 {
		return fmt.Errorf("%s failed the check", english.Plural(bad, "file", ""))
	}
	return nil
}

func readRules(name string) (*rule.Set, error) {
	source, err := readRulesFile(name)
	if err != nil {
		return nil, err
	}
	return rule.Parse(source)
}

// readRulesFile reads no more than it takes to tell that a file is too large.
func readRulesFile(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, rule.MaxBytes+1))
}

func printMistakes(w io.Writer, name string, err error) {
	mistakes, ok := errors.AsType[rule.Mistakes](err)
	if !ok {
		fmt.Fprintln(w, err)
	}
	for _, m := range mistakes {
		fmt.Fprintf(w, "%s:%s\n", name, m)
	}
}
