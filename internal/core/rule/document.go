package rule

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits of a rules document.
const (
	// MaxBytes is the size of the largest document.
	MaxBytes = 256 << 10
	// maxValueBytes is the length of the longest pattern, quote or other value.
	maxValueBytes = 2000
	maxIDBytes    = 100
	// maxNodes bounds the document with its aliases written out.
	maxNodes       = 10_000
	maxRegexpSteps = 5000
)

// Mistake is one thing wrong in a rules document.
type Mistake struct {
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Message string `json:"message"`
}

// String returns "line:column: message".
func (m Mistake) String() string { return fmt.Sprintf("%d:%d: %s", m.Line, m.Column, m.Message) }

// Mistakes is the error of Parse: everything wrong in a document, from the top down.
type Mistakes []Mistake

// Error returns the mistakes, one a line.
func (ms Mistakes) Error() string {
	lines := make([]string, len(ms))
	for i, m := range ms {
		lines[i] = m.String()
	}
	return strings.Join(lines, "\n")
}

// Text returns a document as UTF-8 with LF line ends and no BOM, the form in which to keep and show it.
func Text(source []byte) string {
	// The decoders replace what they cannot read, and so never fail.
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), source)
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// Parse reads a rules document. An empty one has no rules. Its error is of type Mistakes.
func Parse(source []byte) (*Set, error) {
	if len(source) > MaxBytes {
		return nil, Mistakes{{1, 1, fmt.Sprintf("the file is larger than %d KiB", MaxBytes>>10)}}
	}
	root, err := decode(Text(source))
	if err != nil {
		return nil, err
	}
	return FromNode(root)
}

// FromNode is Parse for a document that is a tree already.
func FromNode(root *yaml.Node) (*Set, error) {
	var p parser
	set := p.document(root)
	if p.mistakes != nil {
		slices.SortStableFunc(p.mistakes, func(a, b Mistake) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
		return nil, slices.Compact(p.mistakes)
	}
	return set, nil
}

// decode returns the root of the one document in text, or nil if there is none.
func decode(text string) (*yaml.Node, error) {
	switch found, err := documents(text); {
	case err != nil:
		return nil, Mistakes{syntaxMistake(err, text)}
	case len(found) == 0:
		return nil, nil
	case len(found) > 1:
		return nil, Mistakes{{found[1].Line, found[1].Column, "a second document starts here: put all rules in one list"}}
	case nodesLeft(found[0], maxNodes) < 0:
		return nil, Mistakes{{1, 1, fmt.Sprintf("with its aliases written out, the file has more than %d values", maxNodes)}}
	default:
		return found[0].Content[0], nil
	}
}

// documents returns the YAML documents in text that are not empty.
func documents(text string) (found []*yaml.Node, err error) {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return found, nil
		case err != nil:
			return nil, err
		case len(document.Content) > 0 && !isNull(document.Content[0]):
			found = append(found, &document)
		}
	}
}

// nodesLeft takes the node and all within it from budget, and stops below 0, so an alias of itself ends too.
func nodesLeft(node *yaml.Node, budget int) int {
	budget--
	for _, child := range resolve(node).Content {
		if budget < 0 {
			break
		}
		budget = nodesLeft(child, budget)
	}
	return budget
}

var (
	yamlErrorPrefix = regexp.MustCompile(`^(?:yaml: )?(?:line \d+: )?`)
	// pasted is what comes with text from a web page or a chat, and the sign that YAML never takes for indentation.
	pasted = regexp.MustCompile("(?m)^ *(\t)|^(```)|[:-](\u00a0)")
)

// syntaxMistake places an error of the YAML library. That names at most the line where the enclosing block starts,
// so the line at fault is found as the shortest beginning of the text that fails in the same way.
func syntaxMistake(err error, text string) Mistake {
	lines := strings.SplitAfter(text, "\n")
	at := sort.Search(len(lines)-1, func(i int) bool {
		_, again := documents(strings.Join(lines[:i+1], ""))
		return again != nil && again.Error() == err.Error()
	})
	if found := pasted.FindStringSubmatchIndex(strings.Join(lines[:at+1], "")); found != nil {
		for i, what := range []string{"a tab: indent with spaces", "a Markdown fence: remove it", "a no-break space: type a plain one"} {
			if start := found[2*i+2]; start >= 0 {
				before := strings.Split(text[:start], "\n")
				return Mistake{len(before), utf8.RuneCountInString(before[len(before)-1]) + 1, "not valid YAML: here is " + what}
			}
		}
	}
	indent := len(lines[at]) - len(strings.TrimLeft(lines[at], " "))
	problem := yamlErrorPrefix.ReplaceAllString(err.Error(), "")
	return Mistake{at + 1, indent + 1, "not valid YAML: " + problem + "; check the indentation, and put text with signs such as : ? * ` in quotes"}
}

func resolve(node *yaml.Node) *yaml.Node { return cmp.Or(node.Alias, node) }

func isNull(node *yaml.Node) bool { return resolve(node).ShortTag() == "!!null" }
