package otlp

import (
	"strconv"
	"strings"

	"github.com/go-faster/jx"

	"github.com/skilltriage/skilltriage/internal/source"
)

// fields are the top-level members of a tool's arguments or result, as text. A list of strings is a command line.
type fields map[string]string

// readFields returns the members that come before any fault, since content may be cut short.
// It returns nil unless text is a JSON object.
func readFields(text string) fields {
	if !strings.HasPrefix(strings.TrimSpace(text), "{") {
		return nil
	}
	found := fields{}
	err := jx.DecodeStr(text).Obj(func(d *jx.Decoder, key string) error {
		value, err := fieldText(d)
		if value != "" && err == nil {
			found[key] = value
		}
		return err
	})
	if err != nil && len(found) == 0 {
		return nil
	}
	return found
}

func fieldText(d *jx.Decoder) (string, error) {
	switch d.Next() {
	case jx.String:
		return d.Str()
	case jx.Number, jx.Bool:
		raw, err := d.Raw()
		return strings.TrimSpace(string(raw)), err
	case jx.Array:
		var words []string
		err := d.Arr(func(d *jx.Decoder) error {
			if d.Next() != jx.String {
				return d.Skip()
			}
			word, err := d.Str()
			words = append(words, word)
			return err
		})
		return source.ShellLine(words), err
	}
	return "", d.Skip()
}

func (f fields) text(keys ...string) string {
	for _, key := range keys {
		if value := f[key]; value != "" {
			return value
		}
	}
	return ""
}

func (f fields) number(keys ...string) *int {
	n, err := strconv.Atoi(f.text(keys...))
	if err != nil {
		return nil
	}
	return &n
}

// unquote returns the string that text encodes, for senders that serialise every result as JSON.
func unquote(text string) string {
	if strings.HasPrefix(text, `"`) && jx.Valid([]byte(text)) {
		if plain, err := jx.DecodeStr(text).Str(); err == nil {
			return plain
		}
	}
	return text
}
