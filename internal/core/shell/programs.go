package shell

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// risks lists the commands that practically never fail. A filter is one only while it reads no file.
var risks = NewTable(map[risk][]string{
	infallible: {
		"echo|printf|true|:|pwd|date|sleep|set|unset|write-output|write-host",
		"cat|tail|head|wc|sort|uniq $", "tee|tr|cut",
	},
	reliable: {
		"cd|chdir|pushd|popd|set-location|sl|push-location|pop-location",
		"export|umask|ulimit|trap|shopt|alias|hash|clear|mkdir|mktemp|touch|chmod|sed !-n|-i", "rm -f|--force",
		"git add|status", "git diff|log !--exit-code|--quiet|--check", "nvm|fnm use", "conda|mamba|micromamba activate",
	},
})

// risk returns how likely the command is to fail. A line that was not parsed may have failed as a whole.
func (c *Command) risk(name string, parsed bool) risk {
	if c.wrappedBy("source") || c.wrappedBy(".") {
		return reliable
	}
	if len(c.Programs) > 1 || !risks.has(name) {
		return fallible
	}
	r, _ := risks.Find(c.Innermost())
	// In zsh, a word such as === names a program, and is an error if there is none.
	if !parsed || len(c.Writes) > 0 || slices.ContainsFunc(c.Words, func(word string) bool { return len(word) > 1 && strings.Trim(word, "=") == "" }) {
		return min(r, reliable)
	}
	return r
}

func (c *Command) wrappedBy(program string) bool {
	return slices.ContainsFunc(c.Programs[:len(c.Programs)-1], func(at int) bool { return c.Words[at] == program })
}

// lookers lists the commands that show something. The flags after ! turn one into a check or a change.
var lookers = newSet(
	"ls|ll|dir|tree|eza|pwd|cat|bat|nl|head|tail|less|more|wc|stat|file|du|df|realpath|readlink|basename|dirname",
	"echo|printf|printenv|date|whoami|hostname|uname|id|ps|man|sed|awk|cut|tr|uniq|column|xxd|od|strings", "env $", "sort !-c",
	"grep|egrep|fgrep|rg|ag|ack !-q|--quiet|--silent", "jq|yq !-e|--exit-status", "fd|fdfind !-x|-X|--exec|--exec-batch",
	"find !-delete|-exec|-execdir|-ok",
	"get-content|gc|get-childitem|gci|get-item|get-location|get-process|select-string|sls|select-object|write-output|write-host",

	"git status|blame|shortlog|describe|ls-tree|rev-list|show-ref|for-each-ref|range-diff|cherry|whatchanged|help",
	"git diff|log|show|diff-tree|diff-index|diff-files !--exit-code|--check|--quiet",
	"git grep !-q|--quiet", "git ls-files !--error-unmatch", "git ls-remote !--exit-code", "git rev-parse !--verify",
	"git merge-base !--is-ancestor", "git cat-file !-e", "git reflog $", "git reflog show",
	"git branch $ !--unset-upstream|--set-upstream-to|--edit-description",
	"git branch -l|--list|--contains|--merged|--no-merged|--points-at !-d|-D|--delete",
	"git tag $", "git tag -l|--list|--contains|--points-at", "git remote $", "git remote show|get-url",
	"git stash|worktree|notes list|show", "git submodule status", "git config --get|--get-all|--get-regexp|--list|-l", "git config get|list",
	"jj diff|st|status|log|show|evolog|root", "jj bookmark|file|op|workspace list|show|log",
	"hg|svn status|st|diff|log|info|blame",

	"gh pr|issue|run|release|repo|workflow|label|gist|project view|list|ls|diff|status !--exit-status",
	"gh search|status", "glab mr|issue|ci|release|repo view|list|diff",
	"docker|podman ps|images|logs|inspect", "docker|podman compose ps|logs", "kubectl get|describe|logs|top",
	"go list|doc|version", "go env !-w|-u", "npm|pnpm view|info|ls|list", "pip|pip3 list|show|freeze", "cargo tree|metadata",
)

// OnlyLooks reports whether the command shows something, and neither changes nor checks it.
func (c *Command) OnlyLooks() bool {
	words := c.Innermost()
	return len(c.Writes) == 0 && !c.MayWrite && (lookers.matches(words) || apiCalls.matches(words) && onlyGets(words, c.Input))
}

var apiCalls = newSet("gh|glab api")

// onlyGets reports whether a call of gh api changes nothing. A field makes it a POST, as a GraphQL query is too.
func onlyGets(words []string, input string) bool {
	posts := false
	for i, word := range words {
		method, joined := strings.CutPrefix(word, "-X")
		if !joined {
			method, joined = strings.CutPrefix(word, "--method")
		}
		if joined && method == "" && i+1 < len(words) {
			method = words[i+1]
		}
		if joined {
			return strings.EqualFold(strings.TrimPrefix(method, "="), "GET")
		}
		name, _, _ := strings.Cut(word, "=")
		posts = posts || slices.Contains([]string{"-f", "-F", "--field", "--raw-field", "--input"}, name)
	}
	if posts && slices.Contains(words, "graphql") {
		text := strings.Join(words, " ") + input
		return strings.Contains(text, "{") && !strings.Contains(text, "mutation")
	}
	return !posts
}

// taskRunners lists what runs a project's own tasks, and with false the subcommands that do not.
var taskRunners = NewTable(map[bool][]string{
	true: {
		"make|gmake|just|task|turbo|nx|lerna|moon|tox|nox|rake|invoke|mage|earthly|gradle|gradlew|mvn|mvnw|sbt|bazel|ant",
		"pre-commit|prek|lefthook run", "lint-staged|npm-run-all|run-s|run-p|concurrently|poe",
		"npm run|run-script|test|t|start", "pnpm|yarn|bun|mise|composer", "deno task", "node --run", "go run|generate",
		"cargo make|xtask", "hatch|pdm|pixi|rye|devbox run",
	},
	false: {
		"pnpm|yarn|bun|mise|composer $",
		"pnpm|yarn|bun|mise|composer add|install|i|ci|remove|rm|uninstall|update|up|upgrade|outdated|audit|why|list|ls|info|view",
		"pnpm|yarn|bun|mise|composer init|create|link|unlink|pack|publish|config|cache|store|require|show|version|help",
		"bun test|build|pm|repl !--filter|-F", "bun -e|--eval|-p|--print", "mise use|which|where|tasks|env|trust|activate|current|doctor|settings|exec|x",
	},
})

var (
	scriptExtensions = strings.Fields(".sh .bash .zsh .ps1 .bat .cmd .py .js .mjs .cjs .ts .mts .cts .tsx .rb .pl .php")
	// installed matches the folders of programs that are not the project's own.
	installed = regexp.MustCompile(`(?:^|/)(?:node_modules|vendor|\.?venv|\.local|go|\.cargo)/|^/(?:usr|bin|sbin|opt|nix)/`)
)

func isScript(file string) bool {
	return slices.Contains(scriptExtensions, strings.ToLower(path.Ext(file)))
}

// RunsScript reports whether the command runs a project's script or a task runner, inside which a check may hide.
func (c *Command) RunsScript() bool {
	words := c.Innermost()
	if runs, listed := taskRunners.Find(words); listed {
		return runs
	}
	program := strings.ReplaceAll(words[0], `\`, "/")
	switch {
	case c.Delegates, installed.MatchString(program), strings.Contains(program, "@"), strings.HasPrefix(path.Base(program), "."):
		return false
	case isScript(program):
		return true
	}
	return strings.Contains(program, "/") && (!isAbsolute(program) || strings.Contains(program, "/scripts/"))
}

// rewriters lists what changes files that it is not told the names of, or leaves a named file alone if it is in order.
var rewriters = newSet(
	"gofmt|gofumpt|goimports|shfmt|prettier -w", "go fmt|fix|generate", "golangci-lint fmt !--diff", "templ fmt|generate",
	"black|isort|rustfmt !--check|--check-only|--diff", "ruff format !--check|--diff", "autopep8|yapf|clang-format -i|--in-place",
	"cargo fmt|fix !--check", "rubocop -a|-A|--autocorrect|--autocorrect-all|--auto-correct", "dotnet format !--verify-no-changes",
	"deno|terraform|tofu|zig|dprint fmt !--check|-check", "mix|dart format !--check-formatted", "php-cs-fixer fix !--dry-run",
	"jest|vitest -u|--update|--updateSnapshot", "find -delete", "unzip !-l|-p|-t", "tar -x|--extract", "tar x|xf|xzf|xvf|xvzf|xjf",
)

var (
	rewritingFlags = []string{"--fix", "-fix", "--write", "--apply"}
	rewritingTask  = regexp.MustCompile(`^(?:[\w-]+:)*(?:fmt|format|fix|generate|gen|codegen)(?::(?:fix|write|all))?$`)
	// writingCode matches the calls with which a program in any of the usual languages changes a file.
	writingCode = regexp.MustCompile(`open\((?:(?:[^()\n]|\([^()\n]*\))*, ?|mode=)["'](?:[wax][bt+]*|r[bt]?\+|>>?)["']|\.open\(["'][wa]b?["']|` +
		`\.write_(?:text|bytes)\(|inplace ?= ?True|` +
		`\b(?:writeFile|appendFile|writeTextFile|copyFile|createWriteStream|(?:rm|cp|rename)Sync|unlink|file_put_contents)|` +
		`\b(?:Bun|File|IO)\.write\b|\bshutil\.(?:copy|move|rmtree)|\bos\.(?:rename|replace|remove)\(|\bFileUtils\.`)
)

// mayWrite reports whether a command may change files that the line does not name.
func (c *Command) mayWrite(name string) bool {
	words := c.Innermost()
	args := words[1:]
	switch {
	case strings.Contains(name, "::write") || strings.Contains(name, "::append"), rewriters.matches(words):
		return true
	case name == "find":
		at := slices.IndexFunc(args, func(arg string) bool { return arg == "-exec" || arg == "-execdir" })
		if at < 0 || at+1 == len(args) {
			return false
		}
		run := args[at+1:]
		return !lookers.matches(run) || hasFlag(run[0], run[1:], "-i") && fileUsers[run[0]].inPlace
	case interpreters[name] != nil && (writingCode.MatchString(c.Input) || slices.ContainsFunc(args, writingCode.MatchString)):
		return true
	}
	if slices.ContainsFunc(args, func(arg string) bool { return slices.Contains(rewritingFlags, arg) }) {
		return !lookers.matches(words)
	}
	runs, _ := taskRunners.Find(words)
	return runs && slices.ContainsFunc(args, rewritingTask.MatchString) && !slices.Contains(args, "--check")
}
