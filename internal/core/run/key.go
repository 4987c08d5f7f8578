package run

import (
	"strings"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// RequestKey hashes a request so that spellings which differ only in Unicode form (NFKC), letter case or
// white space share a key. It is 0 for no text. Keys are stored, so the function must never change.
func RequestKey(text string) uint64 {
	var buf [256]byte
	folded, ok := foldASCII(buf[:0], text)
	if !ok {
		folded = []byte(foldUnicode(text))
	}
	if len(folded) == 0 {
		return 0
	}
	return max(xxhash.Sum64(folded), 1)
}

func foldUnicode(text string) string {
	return strings.Join(strings.Fields(norm.NFKC.String(cases.Fold().String(norm.NFKC.String(text)))), " ")
}

// foldASCII does what foldUnicode does, many times faster, and gives up at the first other character.
func foldASCII(dst []byte, text string) ([]byte, bool) {
	gap := false
	for i := range len(text) {
		c := text[i]
		switch {
		case c >= utf8.RuneSelf:
			return nil, false
		case c == ' ' || '\t' <= c && c <= '\r':
			gap = len(dst) > 0
			continue
		case 'A' <= c && c <= 'Z':
			c += 'a' - 'A'
		}
		if gap {
			dst, gap = append(dst, ' '), false
		}
		dst = append(dst, c)
	}
	return dst, true
}
