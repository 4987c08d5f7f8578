package rule

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/summary"
)

// maxFiles bounds the written files that are followed one by one.
const maxFiles = 64

// byFile judges each written file apart where the last attempt was a linter's that was given particular files,
// since that speaks only for them. f is how the rule stands by that attempt.
func (c *checker) byFile(f finding, after position, action Event) finding {
	if c.Since == nil || !c.Since.only(Write) || f.Attempt.givenFiles() == nil || f.result == cause.Outdated {
		return f
	}
	defer func() { c.file = "" }()
	var worst finding
	var seen []string
	for write := range c.backward(c.Since, c.useStart(), f.Attempt.position) {
		if write.idle() || !write.Sure() || write.file == nil || !write.file.Whole || !write.edits() || slices.Contains(seen, write.fileName()) {
			continue
		}
		c.file, seen = slashed(write.shortPath()), append(seen, write.fileName())
		own := c.latest(after, action)
		if own.result.Kind() == cause.Disregarded {
			// The linter's own settings may add files to those that it is given.
			own = finding{cause.OtherFiles, Evidence{Attempt: f.Attempt, Action: action, Uncertain: write}}
		}
		if len(seen) == 1 || own.severity() > worst.severity() {
			worst = own
		}
		if len(seen) == maxFiles {
			break
		}
	}
	if seen == nil {
		return f
	}
	return worst
}

func (e Event) fileName() string { return path.Base(slashed(e.file.Path)) }

func (e Event) givenFiles() []string {
	if !e.inLine() {
		return nil
	}
	return summary.GivenFiles(e.command())
}

// concerns reports whether an attempt or a write bears on the file being judged, if one is.
func (c *checker) concerns(e Event) bool {
	if c.file == "" {
		return true
	}
	if e.matcher.Kind == Write {
		return e.file == nil || e.fileName() == path.Base(c.file)
	}
	files := e.givenFiles()
	return files == nil || slices.ContainsFunc(files, func(given string) bool {
		name := path.Base(slashed(given))
		if fits, _ := path.Match(name, path.Base(c.file)); !fits || !strings.ContainsAny(name, "*?") {
			return name == path.Base(c.file)
		}
		// A wildcard takes in one folder, into which the line may have copied the file.
		folder := path.Base(path.Dir(path.Join(slashed(e.in.run.Workdir), c.file)))
		return path.Base(path.Dir(path.Join(e.folder(), slashed(given)))) == folder || strings.Contains(e.Call.Command, path.Base(c.file))
	})
}

// folder returns a path that ends in the name of the folder in which the event's command ran.
func (e Event) folder() string {
	folder := slashed(cmp.Or(e.Call.Dir, e.in.run.Workdir))
	for _, c := range e.in.commands(e.place)[:e.step] {
		if words := c.Innermost(); words[0] == "cd" {
			folder = path.Join(folder, slashed(words[len(words)-1]))
		}
	}
	return folder
}
