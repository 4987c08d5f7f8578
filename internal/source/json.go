package source

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-faster/jx"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

// Parse decodes a JSON object, or returns ErrMalformed. Runtimes change their formats without notice, so a field of an
// unexpected type reads as absent.
func Parse[T any](object []byte) (value T, err error) {
	err = json.Unmarshal(object, &value)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); err == nil || ok && mismatch.Field != "" {
		return value, nil
	}
	return value, ErrMalformed
}

// Time is a time in JSON, in any spelling that a run record may have. Anything else reads as the zero time.
type Time struct{ time.Time }

// UnmarshalJSON never fails.
func (t *Time) UnmarshalJSON(value []byte) error {
	t.Time, _ = run.ParseTime(strings.Trim(string(value), `"`))
	return nil
}

// Number is a whole number in JSON, with or without quotes or a point. Anything else leaves Value nil, where a plain
// pointer would be set to 0, which as an exit code is a pass.
type Number struct{ Value *int }

// UnmarshalJSON never fails.
func (n *Number) UnmarshalJSON(value []byte) error {
	number, err := strconv.ParseFloat(strings.Trim(string(value), `"`), 64)
	n.Value = nil
	if err == nil && number == math.Trunc(number) && math.Abs(number) <= math.MaxUint32 {
		n.Value = new(int(number))
	}
	return nil
}

// Int returns the number, or 0 if there is none.
func (n Number) Int() int { return *cmp.Or(n.Value, new(0)) }

// HasKeys reports whether one of the first lines of a head is an object with all of the keys. The line may be cut off.
// A key may be given with the text that it must have, as in "type=session".
func HasKeys(head []byte, keys ...string) bool {
	for line := range bytes.Lines(FirstLines(head)) {
		if StartsWithKeys(line, keys...) {
			return true
		}
	}
	return false
}

// StartsWithKeys is HasKeys for the object with which a head begins, on however many lines.
func StartsWithKeys(head []byte, keys ...string) bool {
	missing := slices.Clone(keys)
	// An error only ends the search: the head may stop anywhere.
	_ = jx.DecodeBytes(head).Obj(func(d *jx.Decoder, key string) error {
		value, err := d.Raw()
		missing = slices.DeleteFunc(missing, func(wanted string) bool {
			name, text, hasText := strings.Cut(wanted, "=")
			return name == key && (!hasText || string(bytes.TrimSpace(value)) == `"`+text+`"`)
		})
		return err
	})
	return len(missing) == 0
}

// Blocks is the content of a message: a list, or a plain text, which reads as one block {"type": "text", "text": …}.
// Content of any other shape reads as absent.
type Blocks[T any] []T

// UnmarshalJSON never fails.
func (b *Blocks[T]) UnmarshalJSON(value []byte) error {
	if bytes.HasPrefix(value, []byte(`"`)) {
		value = slices.Concat([]byte(`[{"type":"text","text":`), value, []byte(`}]`))
	}
	_ = json.Unmarshal(value, (*[]T)(b))
	return nil
}

// maxDocument bounds a file that is one JSON object, since all of it is held in memory.
const maxDocument = 512 << 20

// EachDocument calls visit with each of the JSON objects in r, however they are laid out in lines.
func EachDocument[T any](r io.Reader, visit func(document *T) error) error {
	limited := &io.LimitedReader{R: r}
	decoder := json.NewDecoder(limited)
	for {
		limited.N = maxDocument
		var document T
		err := decoder.Decode(&document)
		_, mismatch := errors.AsType[*json.UnmarshalTypeError](err)
		_, malformed := errors.AsType[*json.SyntaxError](err)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case limited.N == 0:
			return fmt.Errorf("the JSON is larger than %d MB", maxDocument>>20)
		case errors.Is(err, io.ErrUnexpectedEOF):
			return errors.New("the JSON is cut off")
		case malformed:
			return fmt.Errorf("the JSON is not valid: %w", err)
		case err != nil && !mismatch:
			return err
		}
		if err := visit(&document); err != nil {
			return err
		}
	}
}
