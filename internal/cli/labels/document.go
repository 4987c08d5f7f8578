package labels

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

var errShape = errors.New("not a trigger set: want a JSON list of {query, should_trigger}, an object with results or evals, " +
	"YAML with should_trigger_prompts, or CSV with the columns prompt and should_trigger")

// maxDepth is well above the nesting of any trigger set.
const maxDepth = 64

// parseJSON reads one JSON document or several, into the tree that YAML is read into, which has line numbers and
// keeps a key that is given twice.
func parseJSON(text string) ([]entry, error) {
	p := jsonParser{Decoder: json.NewDecoder(strings.NewReader(text)), text: text, line: 1}
	p.UseNumber()
	var documents []*yaml.Node
	for strings.TrimSpace(text[p.InputOffset():]) != "" {
		document, err := p.value(0)
		if errors.Is(err, io.EOF) {
			err = errors.New("it ends too soon")
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: not valid JSON: %w", p.currentLine(), err)
		}
		documents = append(documents, document)
	}
	return walk(documents)
}

type jsonParser struct {
	*json.Decoder
	text string
	// line is that of the offset counted.
	line, counted int
}

func (p *jsonParser) currentLine() int {
	offset := int(p.InputOffset())
	p.line, p.counted = p.line+strings.Count(p.text[p.counted:offset], "\n"), offset
	return p.line
}

func (p *jsonParser) value(depth int) (*yaml.Node, error) {
	token, err := p.Token()
	if err != nil {
		return nil, err
	}
	node := &yaml.Node{Kind: yaml.ScalarNode, Line: p.currentLine()}
	switch token {
	case json.Delim('['):
		node.Kind = yaml.SequenceNode
	case json.Delim('{'):
		node.Kind = yaml.MappingNode
	case nil:
		return node, nil
	default:
		node.Value = fmt.Sprint(token)
		return node, nil
	}
	if depth == maxDepth {
		return nil, fmt.Errorf("nested more than %d deep", maxDepth)
	}
	for p.More() {
		child, err := p.value(depth + 1)
		if err != nil {
			return nil, err
		}
		node.Content = append(node.Content, child)
	}
	_, err = p.Token()
	return node, err
}

func parseYAML(text string) ([]entry, error) {
	var documents []*yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return walk(documents)
		case err != nil:
			return nil, fmt.Errorf("neither JSON, nor CSV with the columns prompt and should_trigger, nor valid YAML: %w", err)
		case document.Content[0].Tag != "!!null":
			documents = append(documents, document.Content[0])
		}
	}
}

func walk(documents []*yaml.Node) ([]entry, error) {
	var entries []entry
	for _, document := range documents {
		switch document.Kind {
		case yaml.SequenceNode:
			entries = append(entries, listed(document, entry{}, false)...)
		case yaml.MappingNode:
			found, err := setEntries(document)
			if err != nil {
				return nil, err
			}
			entries = append(entries, found...)
		default:
			return nil, errShape
		}
	}
	return entries, nil
}

// setEntries reads an object that holds lists of labels, or that is one label, as in JSON Lines.
func setEntries(set *yaml.Node) ([]entry, error) {
	own := item(set, entry{})
	var entries []entry
	hasList := false
	for i := 0; i+1 < len(set.Content); i += 2 {
		defaults, fixed := entry{skill: own.skill}, false
		switch fold(set.Content[i].Value) {
		case "results", "queries":
		case "evals":
			// These files test what a skill does, and mark only the requests that should not load it.
			defaults.wanted = "true"
		case "shouldtriggerprompts":
			defaults.wanted, fixed = "true", true
		case "shouldnottriggerprompts":
			defaults.wanted, fixed = "false", true
		default:
			continue
		}
		list := resolve(set.Content[i+1])
		if list.Kind != yaml.SequenceNode && (list.Kind != yaml.ScalarNode || scalar(list) != "") {
			return nil, fmt.Errorf("line %d: %s is not a list", list.Line, set.Content[i].Value)
		}
		hasList, entries = true, append(entries, listed(list, defaults, fixed)...)
	}
	switch {
	case hasList && own.mistake != nil:
		return nil, fmt.Errorf("%s: %w", own.place, own.mistake)
	case hasList:
		return entries, nil
	case own.request != "" || own.wanted != "":
		return []entry{own}, nil
	}
	return nil, errShape
}

// listed reads a list's items. If fixed, the list's name gives their label, and a bare string is a request.
func listed(list *yaml.Node, defaults entry, fixed bool) []entry {
	entries := make([]entry, len(list.Content))
	for i, node := range list.Content {
		e := item(resolve(node), defaults)
		if fixed && resolve(node).Kind == yaml.ScalarNode {
			e.request, e.mistake = scalar(resolve(node)), nil
		}
		if wanted, err := parseWanted(e.wanted); fixed && err == nil && strconv.FormatBool(wanted) != defaults.wanted {
			e.mistake = errors.New("should_trigger contradicts the list that it is in")
		}
		e.place = fmt.Sprintf("line %d (item %d)", node.Line, i+1)
		entries[i] = e
	}
	return entries
}

func item(node *yaml.Node, defaults entry) entry {
	e := entry{place: fmt.Sprintf("line %d", node.Line)}
	if node.Kind != yaml.MappingNode {
		e.mistake = errors.New("want an object with query and should_trigger")
	}
	keys := map[field]string{}
	for i := 0; node.Kind == yaml.MappingNode && i+1 < len(node.Content); i += 2 {
		key, value := node.Content[i].Value, resolve(node.Content[i+1])
		switch f := fieldNamed(key); {
		case f == otherField:
		case keys[f] != "":
			e.mistake = fmt.Errorf("the keys %q and %q mean the same: remove one", keys[f], key)
		case value.Kind != yaml.ScalarNode:
			e.mistake = fmt.Errorf("%s is a list or an object, not text", key)
		default:
			keys[f] = key
			e.set(f, scalar(value))
		}
	}
	e.skill, e.wanted = cmp.Or(e.skill, defaults.skill), cmp.Or(e.wanted, defaults.wanted)
	return e
}

func resolve(node *yaml.Node) *yaml.Node { return cmp.Or(node.Alias, node) }

func scalar(node *yaml.Node) string {
	if node.Tag == "!!null" {
		return ""
	}
	return node.Value
}
