package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// View is how much of a command's output reaches the output of its line.
type View int

// The views, from most to least.
const (
	// Whole is all of it, as through tee or cat.
	Whole View = iota
	// End is its last lines, as through tail.
	End
	// Part is any other part, as through head or grep.
	Part
	// Hidden is none of it: it went to a file, or was captured.
	Hidden
)

// Stream is where output goes. A positive one is the index of the later command that reads it, from a pipe or a file.
type Stream int

// The streams that no one command reads.
const (
	// Shown is the line's own output.
	Shown Stream = -iota
	// Mixed may reach the line's output in any form: through a loop, say, or from the background.
	Mixed
	// Lost does not reach it.
	Lost
)

// filters are the programs that pass on what they read, with how much of it. Any other passes on some part.
var filters = NewTable(map[View][]string{
	Whole: {"cat", "tee", "less", "more", "tee-object", "out-string", "out-host", "get-content !-tail !-totalcount !-head !-first"},
	End:   {"tail", "select-object -last !-first", "select -last !-first", "get-content -tail"},
	Part: {
		"head", "grep !-q", "egrep !-q", "rg !-q", "findstr", "select-string", "sls", "select-object !-last", "select !-last",
		"where-object", "where", "foreach-object", "foreach", "sort",
	},
	Hidden: {"out-null", "out-file", "set-content", "add-content", "grep -q", "egrep -q", "rg -q", "pbcopy", "clip"},
})

// Filter returns how much of what the command reads it prints.
func (c *Command) Filter() View {
	if view, ok := filters.Find(c.Innermost()); ok && !c.wrappedBy("xargs") {
		return view
	}
	return Part
}

// redirection is what a statement's redirections give to its command.
type redirection struct {
	reads, writes []File
	input         *word
	// output counts from 1 to the one of writes that takes standard output.
	output int
	// empty says that there is no command, so that nothing is written.
	empty bool
}

// log is a file that a command's output went to.
type log struct {
	stream Stream
	need   *need
}

// newStream returns a pipe or a file that leads to end, until a reader is found.
func (w *walker) newStream(end Stream) Stream {
	w.readers = append(w.readers, end)
	return Stream(len(w.readers))
}

// redirect points the scope's streams where a statement's redirections say.
func (w *walker) redirect(redirects []*syntax.Redirect) (r redirection) {
	for _, redirect := range redirects {
		target := w.expand(redirect.Word)
		switch redirect.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			r.input = new(w.hereDocument(redirect))
		case syntax.WordHdoc:
			r.input = new(concat(target, literal("\n")))
		case syntax.RdrIn:
			r.reads = w.appendFile(r.reads, target)
		case syntax.DplIn, syntax.RdrInOut:
		default:
			w.redirectOutput(&r, redirect, target)
		}
	}
	return r
}

func (w *walker) redirectOutput(r *redirection, redirect *syntax.Redirect, target word) {
	descriptor := "1"
	if redirect.N != nil {
		descriptor = redirect.N.Value
	}
	both := descriptor == "*" || redirect.Op == syntax.RdrAll || redirect.Op == syntax.AppAll
	duplicates := redirect.Op == syntax.DplOut
	stream, files := Lost, len(r.writes)
	switch {
	case duplicates && target.text == "1", target.text == "/dev/stdout":
		stream = w.stdout
	case duplicates && target.text == "2", target.text == "/dev/stderr":
		stream = w.stderr
	case duplicates && len(target.text) == 1, target.text == substituted:
		stream = Mixed
	default:
		both = both || duplicates
		r.writes = w.appendFile(r.writes, target)
	}
	if len(r.writes) > files {
		stream = w.openLog(r.writes[files].Path, redirect.Op == syntax.AppOut || redirect.Op == syntax.AppAll)
	}
	if both || descriptor == "1" {
		w.stdout, r.output = stream, 0
		if len(r.writes) > files {
			r.output = len(r.writes)
		}
	}
	if both || descriptor == "2" {
		w.stderr = stream
	}
}

// openLog returns the stream of a file. One that is appended to may hold older output, so its reader is not sought.
func (w *walker) openLog(path string, appends bool) Stream {
	if appends {
		delete(w.logs, path)
		return Lost
	}
	if w.logs == nil {
		w.logs = map[string]log{}
	}
	w.logs[path] = log{w.newStream(Lost), w.need}
	return w.logs[path].stream
}

// readLog makes c the reader of a file that the line wrote, if c prints it whenever the writer ran.
func (w *walker) readLog(c *Command, name string, args arguments) {
	if len(w.logs) == 0 || len(c.Reads) != 1 || !filters.has(name) || c.Stdout == Lost {
		return
	}
	written, ok := w.logs[c.Reads[0].Path]
	if ok && len(w.commands) > 0 && (c.need == nil || c.need == written.need) && !slices.Contains(args.text, "-f") {
		w.readers[written.stream-1] = Stream(len(w.commands))
		delete(w.logs, c.Reads[0].Path)
	}
}

func (w *walker) hereDocument(redirect *syntax.Redirect) word {
	if redirect.Hdoc == nil {
		return word{}
	}
	// A quoted delimiter turns off escapes as well as expansions.
	delimiter, verbatim := redirect.Word.Lit(), w.verbatim
	w.verbatim = delimiter == "" || strings.Contains(delimiter, `\`)
	text := w.join(redirect.Hdoc.Parts, true)
	w.verbatim = verbatim
	if redirect.Op == syntax.DashHdoc && !text.open {
		var untabbed strings.Builder
		for line := range strings.Lines(text.text) {
			untabbed.WriteString(strings.TrimLeft(line, "\t"))
		}
		text.text = untabbed.String()
	}
	return text
}

// connect replaces each pipe and file by its reader, and works out the views from the last command back.
func (w *walker) connect() {
	for i := len(w.commands) - 1; i >= 0; i-- {
		c := &w.commands[i]
		c.Stdout, c.Stderr = w.reader(c.Stdout, i), w.reader(c.Stderr, i)
		switch c.Stdout {
		case Shown:
		case Mixed:
			c.View = Part
		case Lost:
			c.View = Hidden
		default:
			reader := &w.commands[c.Stdout]
			c.View = max(reader.View, reader.filter)
		}
		if len(w.readers) > 0 {
			c.filter = c.Filter()
		}
	}
}

func (w *walker) reader(stream Stream, writer int) Stream {
	if stream <= 0 {
		return stream
	}
	if reader := w.readers[stream-1]; reader < 0 || int(reader) > writer {
		return reader
	}
	return Lost
}
