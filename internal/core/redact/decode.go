package redact

import (
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	escape = '\x1b'
	// stringEdge stands for a quote of the outer text once its escapes are undone. It ends a line, and no secret crosses it.
	stringEdge = '\x00'
	// maxNesting is how many times over a text can have been quoted, as JSON in a shell line in JSON is twice.
	maxNesting = 3
)

// scan finds secrets in s as a terminal shows it, and in the text that its escapes stand for.
// The rules therefore need to know of neither colours nor escapes.
func scan(s string, nesting int) []span {
	if len(s) < minTriggerBytes {
		return nil
	}
	if strings.IndexByte(s, escape) >= 0 {
		return withoutColours(s).scan(nesting)
	}
	secrets := scanPlain(s)
	for from := 0; nesting < maxNesting; {
		at := strings.IndexByte(s[from:], '\\')
		if at < 0 {
			break
		}
		line := span{from + strings.LastIndexByte(s[from:from+at], '\n') + 1, len(s)}
		if end := strings.IndexByte(s[from+at:], '\n'); end >= 0 {
			line.end = from + at + end
		}
		if inner := unescaped(line.of(s)); inner != nil {
			for _, p := range inner.scan(nesting + 1) {
				secrets = append(secrets, span{line.start + p.start, line.start + p.end})
			}
		}
		from = line.end
	}
	return secrets
}

// decoded is a text with some sequences replaced, and the way back to where its bytes came from.
type decoded struct {
	text  []byte
	edits []edit
}

// edit says that the bytes at a place in the decoded text stand for a sequence that ended at sourceEnd.
type edit struct {
	span
	sourceEnd int
}

func (d *decoded) put(replacement string, sourceEnd int) {
	d.edits = append(d.edits, edit{span{len(d.text), len(d.text) + len(replacement)}, sourceEnd})
	d.text = append(d.text, replacement...)
}

// scan returns the places of secrets in the source. Each holds whole sequences only.
func (d *decoded) scan(nesting int) []span {
	secrets := scan(string(d.text), nesting)
	for i, p := range secrets {
		secrets[i] = span{
			d.source(p.start, func(e edit) bool { return e.end > p.start }),
			d.source(p.end, func(e edit) bool { return e.start >= p.end }),
		}
	}
	return secrets
}

func (d *decoded) source(at int, isAfter func(edit) bool) int {
	before := sort.Search(len(d.edits), func(i int) bool { return isAfter(d.edits[i]) })
	if before == 0 {
		return at
	}
	return d.edits[before-1].sourceEnd + at - d.edits[before-1].end
}

// withoutColours drops the terminal's control sequences.
func withoutColours(s string) *decoded {
	d := &decoded{text: make([]byte, 0, len(s))}
	for at := 0; ; {
		plain, _, found := strings.Cut(s[at:], string(escape))
		d.text = append(d.text, plain...)
		if !found {
			return d
		}
		at += len(plain) + 1
		if next := byteAt(s, at); next == '[' || next == '(' {
			at = skip(s, at+1, "0123456789;:?")
			if isLetter(byteAt(s, at)) {
				at++
			}
		}
		d.put("", at)
	}
}

// unescaped undoes one level of backslash escapes in a line. It returns nil if there are none.
func unescaped(line string) *decoded {
	d := &decoded{text: make([]byte, 0, len(line))}
	for at := 0; at < len(line); {
		c := line[at]
		if c == '\\' {
			if meaning, size := escapeAt(line[at:]); size > 0 {
				at += size
				d.put(meaning, at)
				continue
			}
		}
		if c == '"' {
			c = stringEdge
		}
		d.text = append(d.text, c)
		at++
	}
	if len(d.edits) == 0 {
		return nil
	}
	return d
}

// escapeAt returns what the escape that starts s stands for, and its size, which is 0 if it is none.
func escapeAt(s string) (meaning string, size int) {
	const letters, meanings = `nrt"'\/`, "\n\r\t\"'\\/"
	if i := strings.IndexByte(letters, byteAt(s, 1)); i >= 0 {
		return meanings[i : i+1], 2
	}
	for _, spelling := range [...]string{`\x1b[`, `\x1B[`, `\033[`, `\e[`} {
		if strings.HasPrefix(s, spelling) {
			return string(escape), len(spelling) - 1
		}
	}
	if byteAt(s, 1) == 'u' && len(s) >= 6 {
		code, err := strconv.ParseUint(s[2:6], 16, 16)
		if err == nil && code < utf8.RuneSelf {
			return string(rune(code)), 6
		}
	}
	return "", 0
}
