package skill

import (
	"strings"
	"unicode"
)

// Fold returns text without white space and in lower case, the form in which quotes are looked for.
func Fold(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}

// Lines is a range of lines, counted from 1, with both ends included.
type Lines struct{ First, Last int }

// FindQuotes returns the lines of body on which each of the quotes stands, white space and letter case aside.
// They come quote by quote, and for one quote from the top down.
func FindQuotes(body string, quotes []string) []Lines {
	var folded strings.Builder
	var lineOf []int
	for n, line := range strings.Split(body, "\n") {
		folded.WriteString(Fold(line))
		for len(lineOf) < folded.Len() {
			lineOf = append(lineOf, n+1)
		}
	}
	var found []Lines
	for _, quote := range quotes {
		quote = Fold(quote)
		for end := 0; quote != ""; {
			at := strings.Index(folded.String()[end:], quote)
			if at < 0 {
				break
			}
			end += at + len(quote)
			found = append(found, Lines{lineOf[end-len(quote)], lineOf[end-1]})
		}
	}
	return found
}
