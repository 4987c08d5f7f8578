package shell

import (
	"path"
	"slices"
	"strings"
)

// File is a file that a command names.
type File struct {
	// Path has forward slashes. It is absolute, starts with ~/, or is relative to where the line started,
	// unless it starts with an unknown expansion. The folder for temporary files reads /tmp.
	Path string
	// Whole is false if the path has a glob or an expansion whose value is unknown.
	Whole bool
	// Text is what was written, as far as the line shows it, and TextKnown says that it is all of that.
	Text      string
	TextKnown bool
	// Removed says that the file is gone afterwards, and Renamed that it is either end of git mv. A plain mv often puts new text in place.
	Removed, Renamed bool
}

func (f *File) setText(text *word) {
	if text != nil {
		f.Text, f.TextKnown = text.text, !text.open
	}
}

// folder is the working directory after a cd.
type folder struct {
	word
	// previous is where "cd -" leads, and pushed where popd does.
	previous, pushed *folder
}

// path returns the folder as a File's Path does, which is empty for where the line started.
func (f *folder) path() string {
	if f == nil || f.text == "." {
		return ""
	}
	return f.text
}

// absolute returns the value of $PWD.
func (f *folder) absolute() word {
	switch {
	case f.path() == "":
		return unknown(startDir)
	case f.open && f.head == 0, isAbsolute(f.text):
		return f.word
	}
	return concat(unknown(startDir), literal("/"), f.word)
}

func (w *walker) changeDir(args arguments, push bool) {
	next := &folder{previous: w.dir}
	if push {
		next.pushed = w.dir
	} else if w.dir != nil {
		next.pushed = w.dir.pushed
	}
	switch at := slices.IndexFunc(args.text, func(arg string) bool { return len(arg) < 2 || arg[0] != '-' && arg != "/d" }); {
	case at < 0:
		next.word = literal("~")
	case args.text[at] != "-":
		next.word = w.resolve(args.at(at).matched())
	case w.dir == nil:
		next.word = unknown("$OLDPWD")
	case w.dir.previous != nil:
		next.word = w.dir.previous.word
	}
	w.dir = next
}

func (w *walker) popDir() {
	if w.dir != nil {
		w.dir = w.dir.pushed
	}
}

func isAbsolute(file string) bool {
	return file != "" && (file[0] == '/' || file[0] == '~') || len(file) > 1 && file[1] == ':'
}

// places are the variables that name a folder which is the same for every command.
var places = []struct{ variables, path string }{
	{"$HOME ${HOME} $env:USERPROFILE $env:HOME $USERPROFILE %USERPROFILE%", "~"},
	{"$TMPDIR ${TMPDIR} ${TMPDIR:-/tmp} $TEMP ${TEMP} $TMP ${TMP} $env:TEMP $env:TMP %TEMP% $RUNNER_TEMP", "/tmp"},
	{startDir, "."},
}

// resolve returns a path as seen from where the line started.
func (w *walker) resolve(file word) word {
	text := strings.ReplaceAll(file.text, `\`, "/")
	first, rest, _ := strings.Cut(text, "/")
	if file.open && file.head == 0 || strings.HasPrefix(first, "%") {
		for _, place := range places {
			if spelled(place.variables, first) {
				return cleaned(place.path+"/"+rest, strings.Contains(rest, "$") || file.glob)
			}
		}
	}
	open := file.open || file.glob
	switch dir := w.dir.path(); {
	case dir == "", isAbsolute(text), file.open && strings.HasPrefix(text, "$"):
		return cleaned(text, open)
	case !w.afford(len(dir)):
		return cleaned(substituted+"/"+text, true)
	default:
		return cleaned(dir+"/"+text, open || w.dir.open)
	}
}

// cleaned returns a path without its dots. Those after an unknown folder or after ~ stay, since it has a parent.
func cleaned(text string, open bool) word {
	if (open || strings.HasPrefix(text, "~")) && strings.Contains(text, "..") {
		root, rest, found := strings.Cut(text, "/")
		if found && root == "~" && !open {
			text = "~/" + path.Clean(rest)
		}
	} else {
		text = path.Clean(text)
	}
	if !open {
		return literal(text)
	}
	return word{text: text, open: true, head: max(0, strings.IndexAny(text, "$"+globCharacters))}
}

// appendFile appends the file that a word names, unless that is a device or a stream.
func (w *walker) appendFile(files []File, file word) []File {
	switch text := file.text; {
	case text == "", text == "-", text == "{}", text == "$null", strings.EqualFold(text, "nul"), strings.HasPrefix(text, "/dev/"),
		strings.HasPrefix(strings.ToLower(text), "env:"):
		return files
	}
	resolved := w.resolve(file)
	return append(files, File{Path: resolved.text, Whole: !resolved.open})
}
