package summary

import (
	"regexp"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/shell"
)

// grep is a filter that prints whole lines by a pattern.
type grep struct {
	pattern  *regexp.Regexp
	inverted bool
}

func (g grep) drops(line string) bool { return g.pattern.MatchString(line) == g.inverted }

// maxPatternBytes bounds the work of compiling a grep's pattern.
const maxPatternBytes = 2000

// grepFlags has the letters of the flags that are understood. Those that ask for context only add lines.
var grepFlags = regexp.MustCompile(`^-([EFPiva]*)(e|[ABC]\d*)?$`)

// longFlags translates the other spellings of those flags, PowerShell's among them.
var longFlags = map[string]string{
	"--extended-regexp": "-E", "--fixed-strings": "-F", "--ignore-case": "-i", "--invert-match": "-v", "--line-buffered": "-a",
	"--color=never": "-a", "-pattern": "-e", "-notmatch": "-v", "-simplematch": "-F",
}

// grepPrograms has the flags that each program implies.
var grepPrograms = map[string]string{"grep": "", "egrep": "E", "fgrep": "F", "rg": "E", "select-string": "Ei", "sls": "Ei"}

// grepOf returns what a command keeps of its input, if it is a grep whose every flag is understood.
func grepOf(c *shell.Command) (g grep, ok bool) {
	words := c.Innermost()
	flags, ok := grepPrograms[strings.ToLower(shell.BaseName(words[0]))]
	var patterns []string
	for i := 1; ok && i < len(words); i++ {
		_, ok = c.Known(len(c.Words) - len(words) + i)
		word := words[i]
		if short, found := longFlags[strings.ToLower(word)]; found {
			word = short
		}
		switch match := grepFlags.FindStringSubmatch(word); {
		case match == nil:
			ok = ok && patterns == nil && !strings.HasPrefix(word, "-")
			patterns = append(patterns, word)
		case len(match[2]) == 1 && i+1 < len(words):
			i++
			if match[2] == "e" {
				patterns = append(patterns, words[i])
			}
			fallthrough
		default:
			flags += match[1]
		}
	}
	if !ok || patterns == nil {
		return g, false
	}
	g.inverted = strings.Contains(flags, "v")
	g.pattern, ok = compileGrep(patterns, flags)
	return g, ok
}

// basic turns a POSIX basic regexp into an extended one, in which the same characters are special without a backslash.
var basic = strings.NewReplacer(
	`\\`, `\\`, `\|`, `|`, `\(`, `(`, `\)`, `)`, `\+`, `+`, `\?`, `?`, `\{`, `{`, `\}`, `}`,
	`|`, `\|`, `(`, `\(`, `)`, `\)`, `+`, `\+`, `?`, `\?`, `{`, `\{`, `}`, `\}`,
)

func compileGrep(patterns []string, flags string) (compiled *regexp.Regexp, ok bool) {
	for i, pattern := range patterns {
		switch {
		case strings.Contains(flags, "F"):
			patterns[i] = regexp.QuoteMeta(pattern)
		case !strings.ContainsAny(flags, "EP"):
			patterns[i] = basic.Replace(pattern)
		}
	}
	source := strings.Join(patterns, "|")
	if len(source) > maxPatternBytes {
		return nil, false
	}
	if strings.Contains(flags, "i") {
		source = "(?i)" + source
	}
	compiled, err := regexp.Compile(source)
	return compiled, err == nil
}
