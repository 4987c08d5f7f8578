package shell

import (
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

var (
	spacedWord  = regexp.MustCompile(`(?:'[^']*'?|"[^"]*"?|[^ \t'"])+`)
	looseQuoted = regexp.MustCompile(`(?s)'([^']*)'?|"([^"]*)"?`)
	loosePiece  = map[Dialect]*regexp.Regexp{
		Bash:       regexp.MustCompile(`(?s)'([^']*)'?|"((?:\\.|[^"\\])*)"?|[^'"]+`),
		PowerShell: regexp.MustCompile("(?s)'((?:''|[^'])*)'?|\"((?:`.|[^\"`])*)\"?|[^'\"]+"),
	}
	looseVariable     = regexp.MustCompile(`\$(?:(?:env:)?\w+|\?|\{[^}]*\}|\([^)]*\)?|$)`)
	powerShellEscapes = strings.NewReplacer("`n", "\n", "`t", "\t", "`r", "\r", "`\"", `"`, "``", "`")
)

// Words splits text at white space outside quotes, and keeps its backslashes. If the text has an operator or a
// redirection it is more than one simple command's words, and ok is false.
func Words(text string) (words []string, ok bool) {
	for _, token := range spacedWord.FindAllString(strings.TrimSpace(text), -1) {
		if token[0] == '#' || strings.ContainsAny(looseQuoted.ReplaceAllString(token, ""), ";|&<>()\n") {
			return nil, false
		}
		words = append(words, looseQuoted.ReplaceAllString(token, "$1$2"))
	}
	return words, true
}

// looseWord takes a token apart into its quoted pieces and its variables.
func looseWord(token string, dialect Dialect) *syntax.Word {
	var parts []syntax.WordPart
	switch {
	case !strings.ContainsAny(token, `'"$`):
		parts = append(parts, &syntax.Lit{Value: token})
	case strings.HasPrefix(token, "@'\n"):
		parts = append(parts, &syntax.SglQuoted{Value: strings.TrimSuffix(token[len("@'\n"):], "\n'@")})
	case strings.HasPrefix(token, "@\"\n"):
		parts = append(parts, &syntax.DblQuoted{Parts: looseVariables(strings.TrimSuffix(token[len("@\"\n"):], "\n\"@"))})
	default:
		for _, piece := range loosePiece[dialect].FindAllStringSubmatch(token, -1) {
			switch piece[0][0] {
			case '\'':
				parts = append(parts, &syntax.SglQuoted{Value: strings.ReplaceAll(piece[1], "''", "'")})
			case '"':
				if dialect == PowerShell {
					piece[2] = powerShellEscapes.Replace(piece[2])
				}
				parts = append(parts, &syntax.DblQuoted{Parts: looseVariables(piece[2])})
			default:
				parts = append(parts, looseVariables(piece[0])...)
			}
		}
	}
	return &syntax.Word{Parts: parts}
}

// looseVariables parts text into literals and variables. A variable has no position, and is named by all after its $.
func looseVariables(text string) (parts []syntax.WordPart) {
	from := 0
	for _, match := range looseVariable.FindAllStringIndex(text, -1) {
		if match[0] > from {
			parts = append(parts, &syntax.Lit{Value: text[from:match[0]]})
		}
		name := text[match[0]+1 : match[1]]
		if name == "" || name[0] == '(' {
			name = substituted[1:]
		}
		parts, from = append(parts, &syntax.ParamExp{Short: true, Param: &syntax.Lit{Value: name}}), match[1]
	}
	if from < len(text) {
		parts = append(parts, &syntax.Lit{Value: text[from:]})
	}
	return parts
}
