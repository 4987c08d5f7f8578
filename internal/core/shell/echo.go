package shell

import (
	"slices"
	"strings"
)

// Echo is the output of a command that prints what the line spells out, as echo and printf do.
type Echo struct {
	// Before is all of the text if it is Whole. Otherwise something unknown stands between Before and After.
	Before, After string
	Whole         bool

	status *report
}

// IsStatus reports whether the unknown part is an exit code.
func (e *Echo) IsStatus() bool { return e.status != nil }

// Reports says what the unknown part shows of the line's command at an index, when that part is an exit code.
func (e *Echo) Reports(index int) Exit {
	switch {
	case e.status == nil || !slices.Contains(e.status.passed, index):
		return Masked
	case e.status.culprit.index() == index:
		return Own
	}
	return IfZero
}

func newEcho(v word) *Echo {
	if !v.open {
		return &Echo{Before: v.text, Whole: true}
	}
	return &Echo{Before: v.text[:v.head], After: v.text[len(v.text)-v.tail:], status: v.status}
}

// startDir is where the line started, in a word that has no other name for it.
const startDir = "$PWD"

// prints returns what a command prints, if the line spells that out.
func (w *walker) prints(name string, args arguments, input *word) *word {
	switch name {
	case "echo", "write-output", "write-host":
		return new(echoed(args))
	case "printf":
		return w.formatted(args)
	case "cat":
		if len(args.text) == 0 || len(args.text) == 1 && args.text[0] == "-" {
			return input
		}
	case "tee":
		return input
	case "pwd":
		return new(concat(w.dir.absolute(), literal("\n")))
	case "mktemp":
		// A template or a parent puts the file somewhere else.
		if !slices.ContainsFunc(args.text, func(arg string) bool { return arg == "-p" || strings.Contains(arg, "XXX") }) ||
			slices.ContainsFunc(args.text, func(arg string) bool { return arg == "-t" || strings.HasPrefix(arg, "/tmp/") }) {
			return new(unknown("$TMPDIR/" + substituted))
		}
	}
	return nil
}

func echoed(args arguments) word {
	end, escaped := "\n", false
	for len(args.text) > 0 && len(args.text[0]) > 1 && args.text[0][0] == '-' && strings.Trim(args.text[0][1:], "neE") == "" {
		if strings.Contains(args.text[0], "n") {
			end = ""
		}
		escaped = escaped || strings.Contains(args.text[0], "e")
		args = args.from(1)
	}
	if args.marks == nil && !escaped {
		return literal(strings.Join(args.text, " ") + end)
	}
	words := args.words()
	for i, v := range words {
		if escaped && !v.open {
			words[i].text = escapes.Replace(v.text)
		}
		words[i] = words[i].matched()
	}
	return concat(spaced(words), literal(end))
}

// formatted returns what printf prints, if its format has no verbs but %s and %d.
func (w *walker) formatted(args arguments) *word {
	if len(args.text) > 0 && args.text[0] == "--" {
		args = args.from(1)
	}
	if len(args.text) == 0 || args.text[0] == "-v" || args.at(0).open {
		return nil
	}
	pieces := strings.Split(strings.ReplaceAll(escapes.Replace(args.text[0]), "%d", "%s"), "%s")
	if slices.ContainsFunc(pieces, func(piece string) bool { return strings.Contains(piece, "%") }) {
		return nil
	}
	var parts []word
	// The format is used again while arguments are left.
	for next := 1; parts == nil || next < len(args.text) && len(pieces) > 1; {
		if !w.afford(len(args.text[0]) + len(pieces)*wordCost) {
			return nil
		}
		for i, piece := range pieces {
			if i > 0 && next < len(args.text) {
				parts = append(parts, args.at(next).matched())
				next++
			}
			parts = append(parts, literal(piece))
		}
	}
	return new(concat(parts...))
}
