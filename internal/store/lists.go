package store

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/go-faster/jx"
)

// Attributes and listings are stored as strings in which a filter finds an item by plain search, which is many times
// faster than parsing them.

// attrsJSON starts each attribute on a line of its own. JSON has no other newlines.
func attrsJSON(attrs map[string]string) string {
	w := jx.Writer{Buf: append(make([]byte, 0, 256), '{')}
	for i, name := range slices.Sorted(maps.Keys(attrs)) {
		if i > 0 {
			w.Comma()
		}
		writeAttr(&w, name, attrs[name])
	}
	w.ObjEnd()
	return w.String()
}

func writeAttr(w *jx.Writer, name, value string) {
	w.RawStr("\n")
	w.FieldStart(name)
	w.Str(value)
}

// AttrLine returns the text that the attrs column holds if, and only if, the run has that attribute.
func AttrLine(name, value string) string {
	var w jx.Writer
	writeAttr(&w, name, value)
	return w.String()
}

// AttrsOf reads the attrs column.
func AttrsOf(column string) (attrs map[string]string) {
	// The column is what attrsJSON wrote.
	_ = json.Unmarshal([]byte(column), &attrs)
	return attrs
}

// NameList sorts names and puts each once between newlines, so that a list holds the list of any one of its names.
func NameList(names ...string) string {
	if len(names) == 0 {
		return ""
	}
	for i, name := range names {
		names[i] = strings.ReplaceAll(name, "\n", " ")
	}
	slices.Sort(names)
	return "\n" + strings.Join(slices.Compact(names), "\n") + "\n"
}
