package otlp

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source/project"
)

const workingDirectoryKey = "process.working_directory"

// promptedFolder matches the lines of a system prompt in which Copilot CLI tells the model where it is.
var promptedFolder = regexp.MustCompile(`(?m)^\* (Current working directory|Git repository root): ((?:/|[A-Za-z]:[\\/]).*)$`)

// systemPrompt is what a system prompt says about a run.
type systemPrompt struct {
	listed    []run.Candidate
	cwd, root string
}

func readSystemPrompt(text string) systemPrompt {
	prompt := systemPrompt{listed: listing(text)}
	for _, match := range promptedFolder.FindAllStringSubmatch(text, -1) {
		folder := strings.Clone(strings.TrimSpace(match[2]))
		if match[1] == "Git repository root" {
			prompt.root = cmp.Or(prompt.root, folder)
		} else {
			prompt.cwd = cmp.Or(prompt.cwd, folder)
		}
	}
	return prompt
}

// locate gives the run the main agent's checkout, and each command the folder in which it started if that is another.
func (t turn) locate(r *run.Record, main *node) {
	var cwd, root string
	for _, n := range t {
		if n.agentName(main) == "" {
			cwd, root = cmp.Or(cwd, n.Cwd), cmp.Or(root, n.Checkout)
		}
	}
	r.Workdir = cmp.Or(root, cwd)
	if cwd == "" || project.Same(cwd, r.Workdir) {
		return
	}
	for i := range r.Calls {
		if call := &r.Calls[i]; call.Command != "" {
			call.Dir = cmp.Or(call.Dir, cwd)
		}
	}
}
