package run

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/go-faster/jx"
)

// fieldError is a mistake at a place in a record, such as tool_calls[3].exit.
type fieldError struct {
	path string
	err  error
}

func (e *fieldError) Error() string {
	if e.path == "" {
		return e.err.Error()
	}
	return e.path + ": " + e.err.Error()
}

func mistake(format string, args ...any) error { return &fieldError{err: fmt.Errorf(format, args...)} }

// within puts err's place inside step, which is a key or an index in brackets. An error with no place yet comes from the parser.
func within(step string, err error) error {
	inner, ok := errors.AsType[*fieldError](err)
	if !ok {
		return &fieldError{step, syntaxError(err)}
	}
	if step != "" && inner.path != "" && inner.path[0] != '[' {
		step += "."
	}
	return &fieldError{step + inner.path, inner.err}
}

func index(i int) string { return "[" + strconv.Itoa(i) + "]" }

func syntaxError(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errCutOff
	}
	return fmt.Errorf("not valid JSON: %w", err)
}

var (
	errCutOff  = errors.New("not valid JSON: the record is cut off")
	errTooDeep = fmt.Errorf("nested more than %d deep", MaxDepth)
	errTooBig  = fmt.Errorf("the record is larger than %d MiB", MaxRecordBytes>>20)
)

// values reads JSON values as leniently as their meaning allows. Null always leaves the target alone.
type values struct {
	json jx.Decoder
	data []byte
	// shared is a copy of data from which strings are cut, which saves an allocation for each.
	shared string
	// ints is the block from which optional numbers are handed out, for the same reason.
	ints  []int
	depth int
}

// maxSharedBytes bounds the memory that one string kept from a record can hold on to.
const maxSharedBytes = 16 << 10

func (v *values) reset(data []byte) {
	v.json.ResetBytes(data)
	v.data = data
	if len(data) <= maxSharedBytes {
		v.shared = string(data)
	}
}

// keep returns b as a string that outlives the input.
func (v *values) keep(b []byte) string {
	if len(b) == 0 {
		return ""
	}
	if at, inInput := v.offsetOf(b); inInput && at < len(v.shared) {
		return v.shared[at : at+len(b)]
	}
	return string(b)
}

// offsetOf returns where in the input b starts, which must not be empty. Text that had escapes is a copy, and is not in it.
func (v *values) offsetOf(b []byte) (at int, inInput bool) {
	at = cap(v.data) - cap(b)
	return at, at >= 0 && at < len(v.data) && &v.data[at] == &b[0]
}

func (v *values) wrongType(want string) error {
	switch v.json.Next() {
	case jx.Object:
		return mistake("want %s, got an object", want)
	case jx.Array:
		return mistake("want %s, got a list", want)
	}
	raw, err := v.json.Raw()
	if err != nil {
		return err
	}
	return mistake("want %s, got %s", want, excerpt(string(raw)))
}

// scalar returns the text of a string, a number or a boolean, and "" for null.
func (v *values) scalar(want string) (string, error) {
	var (
		b   []byte
		err error
	)
	switch v.json.Next() {
	case jx.String:
		b, err = v.json.StrBytes()
	case jx.Number, jx.Bool:
		b, err = v.json.Raw()
	case jx.Null:
		err = v.json.Null()
	default:
		err = v.wrongType(want)
	}
	return v.keep(b), err
}

func text[T ~string](v *values, dst *T) error {
	s, err := v.scalar("text")
	if s != "" {
		*dst = T(s)
	}
	return err
}

func (v *values) optionalText(dst **string) error {
	if v.json.Next() == jx.Null {
		return v.json.Null()
	}
	*dst = new(string)
	return text(v, *dst)
}

func (v *values) boolean(dst *bool) error {
	s, err := v.scalar("true or false")
	if err != nil || s == "" {
		return err
	}
	*dst, err = strconv.ParseBool(strings.TrimSpace(s))
	if err != nil {
		return mistake("want true or false, got %q", excerpt(s))
	}
	return nil
}

func (v *values) optionalFloat(dst **float64) error {
	s, err := v.scalar("a number")
	if err != nil || s == "" {
		return err
	}
	f, err := parseFloat(s)
	*dst = &f
	return err
}

func parseFloat(s string) (float64, error) {
	f, err := strconv.ParseFloat(strings.TrimSpace(s), 64)
	if err != nil || math.IsNaN(f) || math.IsInf(f, 0) {
		return 0, mistake("want a number, got %q", excerpt(s))
	}
	return f, nil
}

// fraction says what becomes of a number that is not whole.
type fraction bool

const (
	refuseFraction fraction = false
	roundFraction  fraction = true
)

func (v *values) whole(fractions fraction) (n int64, present bool, err error) {
	s, err := v.scalar("a number")
	if err != nil || s == "" {
		return 0, false, err
	}
	if n, err := strconv.ParseInt(s, 10, 64); err == nil {
		return n, true, nil
	}
	f, err := parseFloat(s)
	switch {
	case err != nil:
		return 0, false, err
	case math.Abs(f) >= math.MaxInt64:
		return 0, false, mistake("the number %s is too large", excerpt(s))
	case f != math.Round(f) && fractions == refuseFraction:
		return 0, false, mistake("want a whole number, got %s", excerpt(s))
	}
	return int64(math.Round(f)), true, nil
}

func integer[T int | int64](v *values, dst *T) error {
	n, present, err := v.whole(refuseFraction)
	if present {
		*dst = T(n)
	}
	return err
}

func (v *values) optionalInt(dst **int, fractions fraction) error {
	n, present, err := v.whole(fractions)
	if !present {
		return err
	}
	if len(v.ints) == 0 {
		v.ints = make([]int, 64)
	}
	v.ints[0] = int(n)
	*dst, v.ints = &v.ints[0], v.ints[1:]
	return nil
}

// object calls field for each key, which must read the value.
func (v *values) object(field func(key []byte) error) error {
	switch v.json.Next() {
	case jx.Null:
		return v.json.Null()
	case jx.Object:
	default:
		return v.wrongType("an object")
	}
	v.depth++
	err := v.json.ObjBytes(func(_ *jx.Decoder, key []byte) error {
		if err := field(key); err != nil {
			return within(excerpt(string(key)), err)
		}
		return nil
	})
	v.depth--
	return err
}

// list reads up to limit items into dst, which it leaves nil only for null. Null items are left out.
// It first makes room for expect items.
func list[T any](v *values, dst *[]T, expect, limit int, item func(*T) error) error {
	switch v.json.Next() {
	case jx.Null:
		return v.json.Null()
	case jx.Array:
	default:
		return v.wrongType("a list")
	}
	items, place := make([]T, 0, expect), -1
	v.depth++
	err := v.json.Arr(func(*jx.Decoder) error {
		place++
		if v.json.Next() == jx.Null {
			return v.json.Null()
		}
		if len(items) == limit {
			return tooMany(limit)
		}
		items = append(items, *new(T))
		if err := item(&items[len(items)-1]); err != nil {
			return within(index(place), err)
		}
		return nil
	})
	v.depth--
	*dst = items
	return err
}

func tooMany(limit int) error { return mistake("more than %d items", limit) }

// texts reads a list of text. One text stands for a list of one.
func (v *values) texts(dst *[]string) error {
	if v.json.Next() == jx.String {
		*dst = make([]string, 1)
		return text(v, &(*dst)[0])
	}
	return list(v, dst, 0, MaxListItems, func(s *string) error { return text(v, s) })
}

// skip passes over a value that the record has no use for.
func (v *values) skip() error {
	kind := v.json.Next()
	if kind != jx.Object && kind != jx.Array {
		return v.json.Skip()
	}
	if v.depth >= MaxDepth {
		return &fieldError{err: errTooDeep}
	}
	v.depth++
	defer func() { v.depth-- }()
	if kind == jx.Array {
		return v.json.Arr(func(*jx.Decoder) error { return v.skip() })
	}
	return v.json.ObjBytes(func(*jx.Decoder, []byte) error { return v.skip() })
}
