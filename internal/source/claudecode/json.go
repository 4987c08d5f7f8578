package claudecode

import (
	"bytes"
	"iter"
	"strconv"

	"github.com/go-faster/jx"
)

// value is a piece of a line's JSON, decoded only when asked. The format is internal to Claude Code and a field
// changes its type from line to line, so a value of an unexpected type reads as absent.
type value []byte

// walk calls visit with each field of an object, and reports whether v is exactly one valid object.
// A field that is cut off is visited too, with no value.
func (v value) walk(visit func(key []byte, field value)) bool {
	d := jx.DecodeBytes(v)
	err := d.ObjBytes(func(d *jx.Decoder, key []byte) error {
		field, err := next(d)
		visit(key, field)
		return err
	})
	return err == nil && d.Next() == jx.Invalid
}

func next(d *jx.Decoder) (value, error) {
	raw, err := d.Raw()
	return bytes.TrimSpace(raw), err
}

func (v value) field(name string) (found value) {
	if v.is('{') {
		v.walk(func(key []byte, field value) {
			if string(key) == name {
				found = field
			}
		})
	}
	return found
}

func (v value) items() iter.Seq[value] {
	return func(yield func(value) bool) {
		d := jx.DecodeBytes(v)
		list, err := d.ArrIter()
		for err == nil && list.Next() {
			item, err := next(d)
			if err != nil || !yield(item) {
				return
			}
		}
	}
}

func (v value) is(opening byte) bool { return len(v) > 0 && v[0] == opening }
func (v value) isTrue() bool         { return v.is('t') }
func (v value) isSet() bool          { return len(v) > 0 && !v.is('n') }

func (v value) hasItems() bool {
	for range v.items() {
		return true
	}
	return false
}

func (v value) text() string {
	if !v.is('"') {
		return ""
	}
	text, _ := jx.DecodeBytes(v).Str()
	return text
}

func (v value) number() *int {
	n, err := strconv.Atoi(string(v))
	if err != nil {
		return nil
	}
	return &n
}

// texts returns the text of message content, which is a string or a list of strings or blocks.
func (v value) texts() []string {
	if v.is('"') {
		return []string{v.text()}
	}
	var texts []string
	for item := range v.items() {
		if !item.is('"') {
			item = item.field("text")
		}
		if item.is('"') {
			texts = append(texts, item.text())
		}
	}
	return texts
}
