package redact

import "strings"

// These bound how far a rule looks from its trigger, which keeps the work linear in text that is full of triggers.
const (
	maxNameBytes  = 80
	windowBytes   = 256
	maxValueBytes = 16 << 10
)

func isDigit(c byte) bool    { return '0' <= c && c <= '9' }
func isLower(c byte) bool    { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool    { return 'A' <= c && c <= 'Z' }
func isLetter(c byte) bool   { return isLower(c) || isUpper(c) }
func isAlnum(c byte) bool    { return isLetter(c) || isDigit(c) }
func isNameByte(c byte) bool { return isAlnum(c) || c == '_' || c == '-' }
func isLineEnd(c byte) bool  { return c == '\n' || c == '\r' || c == stringEdge }

func isOneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

// byteAt returns a line end for a place outside s.
func byteAt(s string, at int) byte {
	if at < 0 || at >= len(s) {
		return '\n'
	}
	return s[at]
}

// skip returns the first place, at most a window ahead, whose byte is not in set.
func skip(s string, at int, set string) int {
	return at + runOf(window(s, at), func(c byte) bool { return isOneOf(c, set) })
}

func skipBlanks(s string, at int) int { return skip(s, at, " \t") }

// runOf returns how many of the bytes that start s belong.
func runOf(s string, belongs func(byte) bool) int {
	n := 0
	for n < len(s) && belongs(s[n]) {
		n++
	}
	return n
}

// runStart returns where the bytes that belong and end before s[at] begin, at most limit bytes back.
func runStart(s string, at, limit int, belongs func(byte) bool) int {
	start := at
	for start > 0 && at-start < limit && belongs(s[start-1]) {
		start--
	}
	return start
}

func window(s string, at int) string { return s[min(len(s), at):min(len(s), at+windowBytes)] }

// lineBefore returns what stands before s[at] on its line, at most a window of it.
func lineBefore(s string, at int) string {
	return s[runStart(s, at, windowBytes, func(c byte) bool { return !isLineEnd(c) }):at]
}

// lineAfter returns the rest of the line from s[at], at most a window of it.
func lineAfter(s string, at int) string {
	rest := window(s, at)
	return rest[:runOf(rest, func(c byte) bool { return !isLineEnd(c) })]
}

func startsWord(s string, at int) bool { return !isAlnum(byteAt(s, at-1)) }

// wordSet is a set of lower-case words.
type wordSet map[string]bool

func setOf(words string) wordSet {
	set := wordSet{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// splitWords appends the words of an identifier to dst. Words end at punctuation, at digits and at a change of case.
func splitWords(dst []string, s string) []string {
	for at := 0; at < len(s); {
		size := 0
		switch c := s[at]; {
		case isDigit(c):
			size = runOf(s[at:], isDigit)
		case isLetter(c):
			size = runOf(s[at:], isUpper)
			if size <= 1 {
				size += runOf(s[at+size:], isLower)
			} else if isLower(byteAt(s, at+size)) {
				size--
			}
		default:
			at++
			continue
		}
		dst = append(dst, s[at:at+size])
		at += size
	}
	return dst
}
