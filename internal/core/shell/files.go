package shell

import (
	"path"
	"slices"
	"strings"
)

// use is what a program does to the files that it is given.
type use int

const (
	reads use = iota + 1
	// empties creates or clears a file, which writes no text, and nor does removes.
	empties
	removes
	// fills is writing the command's input.
	fills
	// copies writes the last file, and moves also removes the others.
	copies
	moves
	// outputs writes only the file that a flag names.
	outputs
)

// fileUser is a program whose operands are files.
type fileUser struct {
	use use
	// valued are the short flags that take a value, and long the long ones, parted by spaces.
	valued, long string
	// script says that the first operand is a program, unless one of scriptFlags gives that.
	script      bool
	scriptFlags string
	// inPlace says that -i makes it write the files, and not read them.
	inPlace bool
	// output are the flags that name a file or, for a copy, a folder to write to.
	output string
	// cmdlet says that it takes PowerShell's named parameters.
	cmdlet bool
}

var fileUsers = byProgram(map[string]fileUser{
	"cat tac more":  {use: reads},
	"less":          {use: reads, valued: "pxz"},
	"head tail":     {use: reads, valued: "nc", long: "lines bytes"},
	"nl":            {use: reads, valued: "bsvwn"},
	"bat batcat":    {use: reads, valued: "lrH", long: "language line-range style theme color paging"},
	"sed gsed":      {use: reads, valued: "ef", long: "expression file", script: true, scriptFlags: "-e -f --expression --file", inPlace: true},
	"awk gawk mawk": {use: reads, valued: "Fvf", script: true, scriptFlags: "-f"},
	"jq":            {use: reads, valued: "f", long: "indent", script: true, scriptFlags: "-f"},
	"yq":            {use: reads, valued: "oIp", script: true, inPlace: true},
	"perl ruby":     {valued: "eEIMr", script: true, scriptFlags: "-e -E", inPlace: true},

	"tee sponge":      {use: fills},
	"rm unlink shred": {use: removes},
	"touch":           {use: empties, valued: "dtr", long: "date reference"},
	"truncate":        {use: empties, valued: "sr", long: "size reference"},
	"cp ln":           {use: copies, valued: "tS", long: "target-directory", output: "-t --target-directory"},
	"install":         {use: copies, valued: "tmog", long: "target-directory mode owner group", output: "-t --target-directory"},
	"rsync":           {use: copies, valued: "ef", long: "exclude include filter"},
	"mv":              {use: moves, valued: "tS", long: "target-directory", output: "-t --target-directory"},
	"curl":            {use: outputs, valued: "oHdXuAwFm", long: "output", output: "-o --output"},
	"wget":            {use: outputs, valued: "O", long: "output-document", output: "-O --output-document"},
	"sort":            {use: outputs, valued: "okt", long: "output", output: "-o --output"},

	"get-content gc type":                         {use: reads, cmdlet: true},
	"set-content add-content out-file tee-object": {use: fills, cmdlet: true},
	"new-item ni":                                 {use: fills, cmdlet: true},
	"remove-item ri del erase":                    {use: removes, cmdlet: true},
	"clear-content":                               {use: empties, cmdlet: true},
	"copy-item copy":                              {use: copies, cmdlet: true},
	"move-item move":                              {use: moves, cmdlet: true},
})

func byProgram(groups map[string]fileUser) map[string]fileUser {
	users := map[string]fileUser{}
	for names, user := range groups {
		for name := range strings.FieldsSeq(names) {
			users[name] = user
		}
	}
	return users
}

var gitFileUsers = newSet("git mv|rm !--cached|-n|--dry-run")

// given is what a program's arguments say about files.
type given struct {
	files   []word
	output  *word
	value   *word
	inPlace bool
}

// touch adds the files that a command's arguments make it read or write.
func (w *walker) touch(c *Command, name string, args arguments, input *word) {
	c.MayWrite = c.mayWrite(name)
	if name == "git" && gitFileUsers.matches(c.Innermost()) {
		w.touchThroughGit(c, args)
		return
	}
	user, ok := fileUsers[name]
	// In Bash, type says what a name stands for.
	if !ok || name == "type" && w.dialect == Bash && !slices.ContainsFunc(args.text, func(arg string) bool { return path.Ext(arg) != "" }) {
		return
	}
	var g given
	if user.cmdlet || w.dialect == PowerShell && slices.ContainsFunc(args.text, isNamedParameter) {
		g = user.parameters(args)
	} else {
		g = user.operands(args)
	}
	if g.value == nil {
		g.value = input
	}
	if (g.inPlace || user.use > reads && user.use != outputs) && c.wrappedBy("xargs") {
		c.MayWrite = true
	}
	w.apply(c, user.use, g)
}

func (w *walker) touchThroughGit(c *Command, args arguments) {
	verb := skipFlags("git", args.text)
	defer func(outer *folder) { w.dir = outer }(w.dir)
	if at := slices.Index(args.text[:verb], "-C"); at >= 0 {
		w.changeDir(args.from(at+1), false)
	}
	user := fileUsers[args.text[verb]]
	from := len(c.Writes)
	w.apply(c, user.use, user.operands(args.from(verb+1)))
	for i := from; user.use == moves && i < len(c.Writes); i++ {
		c.Writes[i].Removed, c.Writes[i].Renamed = false, true
	}
}

func (w *walker) apply(c *Command, use use, g given) {
	switch {
	case g.inPlace:
		w.write(c, nil, g.files...)
	case use == reads:
		for _, file := range g.files {
			c.Reads = w.appendFile(c.Reads, file)
		}
	case use == empties:
		w.write(c, &word{}, g.files...)
	case use == removes:
		w.remove(c, g.files)
	case use == fills:
		w.write(c, g.value, g.files...)
	case use == outputs && g.output != nil:
		w.write(c, nil, *g.output)
	case use == copies, use == moves:
		w.transfer(c, g, use == moves)
	}
}

func (w *walker) write(c *Command, text *word, files ...word) {
	from := len(c.Writes)
	for _, file := range files {
		c.Writes = w.appendFile(c.Writes, file)
	}
	for i := from; i < len(c.Writes); i++ {
		c.Writes[i].setText(text)
	}
}

func (w *walker) remove(c *Command, files []word) {
	from := len(c.Writes)
	w.write(c, &word{}, files...)
	for i := from; i < len(c.Writes); i++ {
		c.Writes[i].Removed = true
	}
}

// transfer adds what cp or mv writes. A target is taken for a folder if it lacks the extension that its source has.
func (w *walker) transfer(c *Command, g given, moves bool) {
	sources, target := g.files, g.output
	if target == nil {
		if len(sources) < 2 {
			return
		}
		sources, target = sources[:len(sources)-1], &sources[len(sources)-1]
	}
	if moves {
		w.remove(c, sources)
	}
	place := strings.ReplaceAll(target.text, `\`, "/")
	for _, source := range sources {
		name := path.Base(strings.ReplaceAll(source.text, `\`, "/"))
		intoFolder := g.output != nil || len(sources) > 1 || source.glob || strings.HasSuffix(place, "/") ||
			strings.Trim(path.Base(place), ".") == "" || path.Ext(name) != "" && path.Ext(place) == "" && !target.open
		if !intoFolder || !w.afford(len(place)) {
			w.write(c, nil, *target)
			return
		}
		open := source.open && strings.ContainsAny(name, "$"+globCharacters)
		w.write(c, nil, concat(*target, literal("/"), word{text: name, open: open, glob: source.glob && hasGlob(name)}))
	}
}

// operands reads arguments in the manner of getopt.
func (u *fileUser) operands(args arguments) (g given) {
	script, flags := u.script, true
	for i := 0; i < len(args.text); i++ {
		arg := args.text[i]
		switch {
		case arg == "" && u.inPlace:
			// This is the empty suffix that BSD's sed -i wants.
		case flags && arg == "--":
			flags = false
		case flags && (arg == "--arg" || arg == "--argjson"):
			i += 2
		case flags && len(arg) > 1 && arg[0] == '-':
			flag, value, valued, inPlace := u.flag(arg)
			operand := literal(value)
			if valued && value == "" && i+1 < len(args.text) {
				i++
				operand = args.at(i)
			}
			g.inPlace, script = g.inPlace || inPlace, script && !spelled(u.scriptFlags, flag)
			if spelled(u.output, flag) {
				g.output = new(operand)
			}
		case script:
			script = false
		case !u.script || !IsAssignment(arg):
			g.files = append(g.files, args.at(i))
		}
	}
	return g
}

// flag takes a word of flags apart. It returns the one that takes a value, with the value if the word has it.
func (u *fileUser) flag(arg string) (flag, value string, valued, inPlace bool) {
	if name, long := strings.CutPrefix(arg, "--"); long {
		name, value, _ = strings.Cut(name, "=")
		return "--" + name, value, spelled(u.long, name), u.inPlace && (name == "in-place" || name == "inplace")
	}
	for i := 1; i < len(arg); i++ {
		switch {
		case u.inPlace && arg[i] == 'i':
			return "", "", false, true
		case strings.IndexByte(u.valued, arg[i]) >= 0:
			return "-" + arg[i:i+1], arg[i+1:], true, false
		}
	}
	return "", "", false, false
}

const (
	pathParameters   = "-path -literalpath -filepath"
	switchParameters = "-raw -force -recurse -append -nonewline -noclobber -passthru -wait -asbytestream -whatif -verbose"
)

func isNamedParameter(arg string) bool {
	return len(arg) > 3 && arg[0] == '-' && 'A' <= arg[1] && arg[1] <= 'Z'
}

// parameters reads arguments in the manner of PowerShell.
func (u *fileUser) parameters(args arguments) (g given) {
	var positional []word
	var destination *word
	for i := 0; i < len(args.text); i++ {
		name := strings.ToLower(args.text[i])
		switch {
		case len(name) == 2 && name[0] == '/', spelled(switchParameters, name), name != "" && name[0] == '-' && strings.Contains(name, ":"):
			continue
		case name == "" || name[0] != '-':
			positional = append(positional, args.at(i))
			continue
		case i+1 == len(args.text):
			continue
		}
		i++
		switch {
		case spelled(pathParameters, name):
			g.files = appendListed(g.files, args.at(i))
		case name == "-value" || name == "-inputobject":
			g.value = new(args.at(i))
		case name == "-destination":
			destination = new(args.at(i))
		case name == "-itemtype" && strings.EqualFold(args.text[i], "directory"):
			return given{}
		}
	}
	if g.files == nil && len(positional) > 0 {
		g.files, positional = appendListed(nil, positional[0]), positional[1:]
	}
	switch {
	case u.use == fills && g.value == nil && len(positional) > 0:
		g.value = &positional[0]
	case u.use != fills:
		for _, file := range positional {
			g.files = appendListed(g.files, file)
		}
	}
	if destination != nil {
		g.files = append(g.files, *destination)
	}
	return g
}

// appendListed appends the paths of a list such as a.txt,b.txt. A cmdlet expands wildcards itself, in quotes too.
func appendListed(files []word, list word) []word {
	if list.open {
		return append(files, list)
	}
	for file := range strings.SplitSeq(list.text, ",") {
		files = append(files, word{text: file, glob: strings.ContainsAny(file, "*?")})
	}
	return files
}
