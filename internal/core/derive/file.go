package derive

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/skilltriage/skilltriage/internal/core/skill"
)

// RulesFile returns a rules file for a whole SKILL.md: the certain rules, and the proposed ones as comments.
func RulesFile(file string) string {
	front := skill.ReadFrontmatter(file)
	var out strings.Builder
	out.WriteString("# Derived from the skill's text. To accept a proposal, take the # off its lines.\n")
	if need := ReadNeed(front.Description, front.Paths); need != nil {
		out.WriteString("\n# " + strings.Join(strings.Fields(need.Quote), " ") + "\n")
		write(&out, &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{scalar(NeedID), need.Spec.Node()}}, "", need.Grade)
	}
	out.WriteString("\nrules:\n")
	for _, in := range Read(file, front.Description).Instructions {
		if in.Grade == Certain || in.Grade == Proposed {
			write(&out, &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{in.Spec.Node()}}, "  ", in.Grade)
		}
	}
	return out.String()
}

func write(out *strings.Builder, node *yaml.Node, indent string, grade Grade) {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	// Plain nodes of valid text always encode.
	_ = encoder.Encode(node)
	if grade != Certain {
		indent = "#" + indent
	}
	for line := range strings.Lines(text.String()) {
		out.WriteString(indent + line)
	}
}
