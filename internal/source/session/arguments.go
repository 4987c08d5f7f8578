package session

import (
	"cmp"
	"encoding/json"

	"github.com/skilltriage/skilltriage/internal/source"
	"github.com/skilltriage/skilltriage/internal/source/skillfile"
)

// arguments has every runtime's spelling of the few arguments that matter.
type arguments struct {
	Command string

	Workdir          string
	DirPath          string `json:"dir_path"`
	Directory        string
	WorkingDirectory string `json:"working_directory"`

	Path         string
	FilePath     string `json:"file_path"`
	CamelPath    string `json:"filePath"`
	AbsolutePath string `json:"absolute_path"`

	Offset, Limit source.Number

	newText
	Edits []newText

	Input, Patch, PatchText string

	Skill, Name string

	AgentType    string `json:"agent_type"`
	SubagentType string `json:"subagent_type"`
	AgentName    string `json:"agent_name"`
	Description  string
}

// newText is what a tool writes into a file.
type newText struct {
	Content, Contents  string
	NewString, NewText string
	FileText           string `json:"file_text"`
	NewStr             string `json:"new_str"`
	SnakeString        string `json:"new_string"`
}

func (t newText) text() string {
	return cmp.Or(t.Content, t.Contents, t.NewString, t.NewText, t.FileText, t.NewStr, t.SnakeString)
}

func (c *Call) readArguments(raw []byte) {
	args, err := source.Parse[arguments](raw)
	if err != nil {
		// A patch may come as a bare string.
		_ = json.Unmarshal(raw, &args.Patch)
	}
	c.Path = cmp.Or(args.Path, args.FilePath, args.CamelPath, args.AbsolutePath)
	c.Offset, c.limit = args.Offset.Int(), args.Limit.Int()
	switch c.kind {
	case Shell:
		c.Command, c.Dir = args.Command, skillfile.Resolve(c.b.cwd, cmp.Or(args.Workdir, args.DirPath, args.Directory, args.WorkingDirectory))
	case Write:
		texts := []string{args.text()}
		if args.Edits != nil {
			texts = nil
		}
		for _, edit := range args.Edits {
			texts = append(texts, edit.text())
		}
		c.SetInput(source.WrittenText(texts...))
	case Patch:
		patch := cmp.Or(args.Input, args.Patch, args.PatchText)
		c.Command = source.PatchHeaders(patch)
		c.SetInput(source.PatchText(patch))
	case Delegate:
		c.CallsMissing = true
		c.SetInput(source.SubagentInput(cmp.Or(args.AgentType, args.SubagentType, args.AgentName, c.Name), args.Description))
	case Skill:
		c.Skill = cmp.Or(args.Skill, args.Name)
		fallthrough
	default:
		c.SetInput(source.CompactJSON(raw))
	}
}
