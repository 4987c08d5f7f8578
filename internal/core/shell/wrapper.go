package shell

import (
	"slices"
	"strings"
)

// wrapper is a program that runs the rest of its arguments as a command.
type wrapper struct {
	// verbs are the subcommands that must come first, as in "uv run". Each has its spellings, parted by |.
	verbs string
	// valued are the short flags that take a value, and inert the ones with which nothing is run.
	valued, inert string
	// long are the long flags that take a value, parted by spaces.
	long string
	// operands counts the arguments between the flags and the command.
	operands int
	// after is the word that the command follows, if there must be one. It has its spellings, parted by |.
	after string
	// only says which words can be the command, if not every one.
	only func(string) bool
	// elsewhere says that the command sees other files, as in a container.
	elsewhere bool
}

var (
	timeout   = []wrapper{{valued: "sk", long: "signal kill-after", operands: 1}}
	npx       = []wrapper{{valued: "pw", long: "package workspace prefix"}}
	conda     = []wrapper{{verbs: "run", valued: "np", long: "name prefix cwd"}}
	runVerb   = []wrapper{{verbs: "run"}}
	secrets   = []wrapper{{verbs: "run", after: "--"}}
	container = wrapper{
		valued: "euwvplm", operands: 1, elsewhere: true,
		long: "env env-file user workdir volume publish name network platform entrypoint mount label memory cpus add-host index",
	}
	containers = []wrapper{container.with("exec|run"), container.with("compose exec|run")}
)

func (w wrapper) with(verbs string) wrapper {
	w.verbs = verbs
	return w
}

// isPackageProgram reports whether a package manager takes a word for an installed program, as in "yarn jest".
func isPackageProgram(word string) bool {
	return slices.Contains(packagePrograms, word)
}

var packagePrograms = strings.Fields("jest vitest mocha playwright cypress tsc vue-tsc tsx eslint oxlint biome prettier markdownlint markdownlint-cli2 turbo nx")

func isVersioned(word string) bool { return strings.Contains(word, "@") }

func isScriptOrProgram(word string) bool { return isScript(word) || isPackageProgram(word) }

var wrappers = map[string][]wrapper{
	"env":        {{valued: "uCP", long: "unset chdir"}},
	"sudo":       {{valued: "ughpCDRTUrt", inert: "lveK", long: "user group host prompt chdir role type"}},
	"doas":       {{valued: "u"}},
	"time":       {{valued: "fo", long: "format output"}},
	"timeout":    timeout,
	"gtimeout":   timeout,
	"nice":       {{valued: "n", long: "adjustment"}},
	"ionice":     {{valued: "cn", long: "class classdata"}},
	"stdbuf":     {{valued: "ioe", long: "input output error"}},
	"flock":      {{valued: "wE", long: "timeout conflict-exit-code", operands: 1}},
	"xargs":      {{valued: "aEILnPsd", long: "max-args max-procs delimiter arg-file"}},
	"caffeinate": {{valued: "tw"}},
	"xvfb-run":   {{valued: "nsef", long: "server-num server-args"}},
	"wsl":        {{valued: "du", inert: "lt", long: "distribution user cd"}},
	"command":    {{inert: "vV"}},
	"exec":       {{valued: "a"}},
	"builtin":    {{}},
	"nohup":      {{}},
	"setsid":     {{}},
	"unbuffer":   {{}},
	"source":     {{}},
	".":          {{}},
	"cross-env":  {{}},
	"corepack":   {{only: func(word string) bool { return word == "pnpm" || word == "yarn" || word == "npm" }}},
	"rtk":        {{verbs: "proxy|err|test|summary"}, {}},

	"npx":  npx,
	"pnpx": npx,
	"bunx": npx,
	"npm":  {npx[0].with("exec|x")},
	"pnpm": {npx[0].with("exec|dlx"), {valued: "FC", long: "filter dir", only: isPackageProgram}},
	"yarn": {npx[0].with("exec|dlx"), {verbs: "run", only: isPackageProgram}, {long: "cwd", only: isPackageProgram}},
	"bun": {
		npx[0].with("x"),
		{verbs: "run", inert: "ep", long: "cwd env-file preload", only: isScriptOrProgram},
		{inert: "ep", long: "cwd env-file preload", only: isScriptOrProgram},
	},
	"deno": {{verbs: "run", valued: "c", long: "config"}},

	"uvx":        {{valued: "p", long: "from with python"}},
	"uv":         {{verbs: "run", valued: "p", long: uvFlags}, {verbs: "tool run", valued: "p", long: uvFlags}},
	"pipx":       {{verbs: "run", long: "spec python"}},
	"poetry":     runVerb,
	"pipenv":     runVerb,
	"pdm":        runVerb,
	"hatch":      runVerb,
	"rye":        runVerb,
	"pixi":       {{verbs: "run", valued: "e", long: "environment"}},
	"conda":      conda,
	"mamba":      conda,
	"micromamba": conda,
	"coverage":   {{verbs: "run", long: "source include omit rcfile data-file"}},

	"bundle":    {{verbs: "exec"}},
	"composer":  {{verbs: "exec"}},
	"go":        {{verbs: "tool", inert: "n"}, {verbs: "run", only: isVersioned}},
	"rustup":    {{verbs: "run", operands: 1}},
	"mise":      {{verbs: "exec|x", after: "--"}},
	"asdf":      {{verbs: "exec"}},
	"direnv":    {{verbs: "exec", operands: 1}},
	"nix":       {{verbs: "develop|shell", after: "-c|--command"}},
	"devbox":    secrets,
	"doppler":   secrets,
	"op":        secrets,
	"infisical": secrets,
	"dotenvx":   secrets,
	"dotenv":    {{after: "--"}},
	"aws-vault": {{verbs: "exec", after: "--"}},

	"docker":         containers,
	"podman":         containers,
	"docker-compose": containers[:1],
}

const uvFlags = "from with with-requirements python project directory extra group only-group package env-file"

// interpreters run the script or the module that follows their flags. An inert flag gives them their code inline.
var interpreters = map[string][]wrapper{
	"python":  {{valued: "WX", inert: "cV"}},
	"node":    {{valued: "r", inert: "epcv", long: nodeFlags}},
	"tsx":     {{valued: "r", inert: "epv", long: nodeFlags}},
	"ts-node": {{valued: "rP", inert: "epv", long: nodeFlags}},
	"ruby":    {{valued: "IrC", inert: "ecv"}},
	"perl":    {{valued: "IM", inert: "eEcv"}},
	"php":     {{valued: "dc", inert: "rlSv"}},
	"bun":     wrappers["bun"],
	"deno":    wrappers["deno"],
}

const nodeFlags = "require import loader env-file input-type tsconfig project"

// inertFlags are the long flags with which no wrapper or interpreter runs the word that follows.
var inertFlags = []string{"help", "version", "eval", "print", "check", "test", "run"}

func spelled(spellings, word string) bool {
	for spelling := range strings.FieldsFuncSeq(spellings, func(r rune) bool { return r == '|' || r == ' ' }) {
		if spelling == word {
			return true
		}
	}
	return false
}

// find returns the index in args of the wrapped command.
func (w *wrapper) find(program string, args []string) (at int, ok bool) {
	for verb := range strings.FieldsSeq(w.verbs) {
		at += skipFlags(program, args[at:])
		if at == len(args) || !spelled(verb, args[at]) {
			return 0, false
		}
		at++
	}
	if w.after != "" {
		mark := slices.IndexFunc(args[at:], func(arg string) bool { return spelled(w.after, arg) })
		return at + mark + 1, mark >= 0
	}
	at += w.skip(args[at:]) + w.operands
	return at, at < len(args) && (w.only == nil || w.only(args[at]))
}

// skip returns how many of args are the wrapper's flags, which is all of them if it runs nothing.
func (w *wrapper) skip(args []string) int {
	i := 0
	for ; i < len(args) && strings.HasPrefix(args[i], "-"); i++ {
		flag := args[i][1:]
		name, long := strings.CutPrefix(flag, "-")
		value := strings.IndexAny(flag, w.valued)
		if value < 0 {
			value = len(flag)
		}
		switch {
		case flag == "-":
			return i + 1
		case flag == "" && w.inert != "", long && slices.Contains(inertFlags, name), !long && strings.ContainsAny(flag[:value], w.inert):
			return len(args)
		case long && spelled(w.long, name), !long && value == len(flag)-1:
			i++
		}
	}
	return i
}

// handover is what a program was asked to run: the word at an index or, if inline, a text.
type handover struct {
	options
	at                           int
	inline, sameShell, elsewhere bool
	text                         string
	dialect                      Dialect
}

// unwrap finds the command's programs, and returns what the last of them hands on.
func (c *Command) unwrap() (next handover, elsewhere bool) {
	for next.at < len(c.Words) && !next.inline && len(c.Programs) < maxWrappers {
		at := next.at
		if IsAssignment(c.Words[at]) {
			next.at++
			continue
		}
		c.Programs = append(c.Programs, at)
		next = lookThrough(programName(c.Words[at]), c.Words[at+1:], c.Input)
		next.at += at + 1
		elsewhere = elsewhere || next.elsewhere
	}
	return next, elsewhere
}

// lookThrough finds in a program's arguments what it runs. If that is nothing, the place lies past their end.
func lookThrough(program string, args []string, input string) handover {
	switch program {
	case "bash", "sh", "zsh", "dash", "ksh", "ash":
		return bashArguments(args, input)
	case "pwsh", "powershell", "cmd":
		return windowsArguments(args)
	case "eval":
		return handover{inline: true, sameShell: true, text: strings.Join(args, " ")}
	}
	forms := wrappers[program]
	if forms == nil {
		forms = interpreters[program]
	}
	for i := range forms {
		if at, ok := forms[i].find(program, args); ok {
			return handover{at: at, elsewhere: forms[i].elsewhere}
		}
	}
	return handover{at: len(args)}
}

func bashArguments(args []string, input string) handover {
	var h handover
	var flags string
	h.at, flags = h.apply(args)
	switch {
	case strings.Contains(flags, "n"):
		h.at = len(args)
	case h.at >= len(args) || strings.Contains(flags, "s"):
		h.at, h.inline, h.text = len(args), input != "", input
	case strings.Contains(flags, "c"):
		h.inline, h.text = true, args[h.at]
	}
	return h
}

func windowsArguments(args []string) handover {
	for i, arg := range args {
		switch arg = strings.ToLower(arg); {
		case arg == "-command" || arg == "-c" || arg == "/c":
			return handover{at: i + 1, inline: true, text: strings.Join(args[i+1:], " "), dialect: PowerShell}
		case strings.HasSuffix(arg, ".ps1"):
			return handover{at: i}
		}
	}
	return handover{at: len(args)}
}

// options are those of a shell that change what its exit status means.
type options struct{ errexit, pipefail bool }

// apply takes the leading options of set or of a shell. It returns how many words they took, and the letters set.
func (o *options) apply(args []string) (n int, letters string) {
	var set strings.Builder
	for ; n < len(args) && len(args[n]) > 1 && strings.ContainsAny(args[n][:1], "-+"); n++ {
		arg, on := args[n], args[n][0] == '-'
		if arg == "--" {
			return n + 1, set.String()
		}
		if arg[1] == '-' {
			continue
		}
		name := ""
		if strings.ContainsAny(arg, "oO") && n+1 < len(args) {
			n++
			name = args[n]
		}
		if name == "errexit" || strings.Contains(arg, "e") {
			o.errexit = on
		}
		if name == "pipefail" {
			o.pipefail = on
		}
		if on {
			set.WriteString(arg[1:])
		}
	}
	return n, set.String()
}
