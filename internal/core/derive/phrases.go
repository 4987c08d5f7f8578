package derive

import (
	_ "embed" // For phrases.yaml.
	"regexp"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

//go:embed phrases.yaml
var phrasesFile string

// phrases is phrases.yaml, whose comments say what each entry is for.
type phrases struct {
	English, Programs, Plumbing wordSet

	Run, Imperative, Read                        pattern
	MustPass                                     pattern `yaml:"must_pass"`
	Conditional, Escape, Aside, Others           pattern
	NoEscape                                     pattern `yaml:"no_escape"`
	StepHeading                                  pattern `yaml:"step_heading"`
	Ban, Destructive, Exact                      pattern
	SoftBan                                      pattern `yaml:"soft_ban"`
	BanEnd                                       pattern `yaml:"ban_end"`
	Before, Without                              pattern
	AfterEdit                                    pattern `yaml:"after_edit"`
	Trigger, Editing, Vague, Narrower, Insistent pattern
	Consequential, Delegating                    pattern

	Actions []struct {
		Commands []string
		Says     pattern
	}
	ActionHeadings []struct {
		Action string
		Says   pattern
	} `yaml:"action_headings"`
	Languages map[string][]string
}

// says returns the phrases. The file is part of the program, so a mistake in it is a bug, which any test finds.
var says = sync.OnceValue(func() *phrases {
	var p phrases
	decoder := yaml.NewDecoder(strings.NewReader(phrasesFile))
	decoder.KnownFields(true)
	if err := decoder.Decode(&p); err != nil {
		panic(err)
	}
	return &p
})

// pattern is a list of regexps, any of which may match in any letter case.
type pattern struct{ *regexp.Regexp }

func (p *pattern) UnmarshalYAML(node *yaml.Node) (err error) {
	var list []string
	if err := node.Decode(&list); err != nil {
		return err
	}
	p.Regexp, err = regexp.Compile("(?i)(?:" + strings.Join(list, ")|(?:") + ")")
	return err
}

// after returns what follows the first match in text, and whether there is one.
func (p pattern) after(text string) (string, bool) {
	at := p.FindStringIndex(text)
	if at == nil {
		return "", false
	}
	return text[at[1]:], true
}

type wordSet map[string]bool

func (s *wordSet) UnmarshalYAML(node *yaml.Node) error {
	*s = wordSet{}
	for word := range strings.FieldsSeq(node.Value) {
		(*s)[word] = true
	}
	return nil
}
