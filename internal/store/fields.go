package store

import (
	"strconv"
	"strings"
)

// A run has dozens of calls, and as arrays they would take most of the time of storing it. So their fields are packed into
// strings, each field followed by a unit separator. The two control characters that this needs are escaped.
const (
	fieldEnd    = '\x1f'
	fieldEscape = '\x10'
)

var (
	fieldEscaper   = strings.NewReplacer("\x10", "\x10e", "\x1f", "\x10u")
	fieldUnescaper = strings.NewReplacer("\x10e", "\x10", "\x10u", "\x1f")
)

// fieldWriter packs fields.
type fieldWriter []byte

func (w *fieldWriter) text(s string) {
	if needsEscaping(s) {
		s = fieldEscaper.Replace(s)
	}
	*w = append(append(*w, s...), fieldEnd)
}

// needsEscaping reads a short field itself, as most are, since two calls of IndexByte would take longer.
func needsEscaping(s string) bool {
	const short = 24
	if len(s) > short {
		return strings.IndexByte(s, fieldEnd) >= 0 || strings.IndexByte(s, fieldEscape) >= 0
	}
	for i := range len(s) {
		if s[i] == fieldEnd || s[i] == fieldEscape {
			return true
		}
	}
	return false
}

func (w *fieldWriter) number(n int) { *w = append(strconv.AppendInt(*w, int64(n), 10), fieldEnd) }

func (w *fieldWriter) optionalNumber(n *int) {
	if n == nil {
		w.text("")
		return
	}
	w.number(*n)
}

// take returns what was packed, and starts again.
func (w *fieldWriter) take() string {
	packed := string(*w)
	*w = (*w)[:0]
	return packed
}

// fieldReader holds the packed fields that are still to be read. Past the last, every field is empty.
type fieldReader string

func (r *fieldReader) text() string {
	field, rest, _ := strings.Cut(string(*r), string(fieldEnd))
	*r = fieldReader(rest)
	if strings.IndexByte(field, fieldEscape) >= 0 {
		return fieldUnescaper.Replace(field)
	}
	return field
}

// number reports false for an empty field.
func (r *fieldReader) number() (int, bool) {
	field := r.text()
	if field == "" {
		return 0, false
	}
	n, err := strconv.Atoi(field)
	return n, err == nil
}
