package run

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Entry is one record of an input, or the reason why it could not be read.
type Entry struct {
	// Line is where the record starts, from 1. In an array on one line it is the element's place.
	Line     int
	Record   Record
	Warnings []string
	Err      error
	// Runtime is the attribute of that name in a record that is good JSON and a bad record.
	Runtime string
}

// Reader reads records as people save them: one record, an array or JSON Lines, compact or pretty-printed,
// in UTF-8 or, with a byte order mark, UTF-16. It holds one record in memory at a time.
type Reader struct {
	src io.Reader
	// err is what ended src, and buf[pos:] is read from it and not yet used.
	err error
	buf []byte
	pos int

	line int
	// indent is the white space that the current line starts with, and blank says that nothing else has come yet.
	indent int
	blank  bool
	// arrayLine is where the enclosing array opened, or 0, and place counts its elements.
	arrayLine, place int
	// opening is how the last record began, up to the end of its first key.
	opening []byte
}

// NewReader returns a Reader of src.
func NewReader(src io.Reader) *Reader {
	return &Reader{src: transform.NewReader(src, unicode.BOMOverride(transform.Nop)), line: 1, blank: true}
}

// Next returns the next entry. A bad record is an entry with Err set, and reading goes on after it.
// The error is io.EOF at the end, or else a failure of the underlying reader.
func (r *Reader) Next() (Entry, error) {
	if !r.seek() {
		return r.end()
	}
	r.place++
	entry := Entry{Line: r.line}
	if r.line == r.arrayLine {
		entry.Line = r.place
	}
	if r.blank && r.arrayLine == 0 && r.readLine(&entry) {
		return entry, nil
	}
	size, err := r.frame()
	if err == nil {
		data := r.buf[r.pos : r.pos+size]
		entry.Record, entry.Warnings, entry.Err = Decode(data)
		if entry.Err != nil {
			entry.Runtime = runtimeOf(data)
		}
		r.line += bytes.Count(data, []byte("\n"))
		r.pos, r.blank = r.pos+size, false
		return entry, nil
	}
	if errors.Is(err, errCutOff) && r.pos+size == len(r.buf) && r.err != nil && !errors.Is(r.err, io.EOF) {
		return Entry{}, r.err
	}
	entry.Err = err
	r.skipBroken()
	return entry, nil
}

func runtimeOf(data []byte) string {
	var record struct {
		Attributes struct{ Runtime string }
	}
	_ = json.Unmarshal(data, &record)
	return record.Attributes.Runtime
}

// readLine takes the usual case, a good record on one short line, without framing it first.
func (r *Reader) readLine(entry *Entry) bool {
	line, _, whole := bytes.Cut(r.peek(maxSharedBytes), []byte("\n"))
	if !whole || !bytes.HasSuffix(bytes.TrimSpace(line), []byte("}")) {
		return false
	}
	var err error
	entry.Record, entry.Warnings, err = Decode(line)
	if err != nil {
		return false
	}
	r.noteOpening()
	r.pos, r.blank = r.pos+len(line), false
	return true
}

func (r *Reader) end() (Entry, error) {
	if r.arrayLine == 0 || !errors.Is(r.err, io.EOF) {
		return Entry{}, r.err
	}
	entry := Entry{Line: r.line, Err: errors.New("not valid JSON: the array is cut off")}
	if r.line == r.arrayLine {
		entry.Line = r.place + 1
	}
	r.arrayLine = 0
	return entry, nil
}

// peek returns the unused input, which is shorter than n bytes only at its end.
func (r *Reader) peek(n int) []byte {
	const minRead = 64 << 10
	for len(r.buf)-r.pos < n && r.err == nil {
		if len(r.buf) == cap(r.buf) {
			rest := r.buf[r.pos:]
			r.buf, r.pos = slices.Grow(append(r.buf[:0], rest...), max(len(rest), minRead)), 0
		}
		var read int
		read, r.err = r.src.Read(r.buf[len(r.buf):cap(r.buf)])
		r.buf = r.buf[:len(r.buf)+read]
	}
	return r.buf[r.pos:]
}

// step uses up one byte.
func (r *Reader) step() {
	switch c := r.buf[r.pos]; {
	case c == '\n':
		r.line, r.indent, r.blank = r.line+1, 0, true
	case r.blank && isSpace(c):
		r.indent++
	default:
		r.blank = false
	}
	r.pos++
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\r' || c == '\t' }

// seek moves past white space and the punctuation of arrays, and reports whether anything follows.
func (r *Reader) seek() bool {
	const bom = "\ufeff"
	for ; len(r.peek(len(bom))) > 0; r.step() {
		switch c := r.buf[r.pos]; {
		case isSpace(c) || c == ',':
		case c == '[' && r.arrayLine == 0 && r.opensRecords():
			r.arrayLine, r.place = r.line, 0
		case c == ']' && r.arrayLine != 0:
			r.arrayLine = 0
		case bytes.HasPrefix(r.buf[r.pos:], []byte(bom)):
			// Files joined with cat keep each one's mark.
			r.pos += len(bom) - 1
		default:
			return true
		}
	}
	return false
}

// opensRecords tells the bracket of an array of records from one in a stray line such as "[warn] …".
func (r *Reader) opensRecords() bool {
	rest := bytes.TrimLeft(r.peek(MaxIDBytes)[1:], " \t\r\n")
	return len(rest) == 0 || rest[0] == '{' || rest[0] == ']'
}

// frame returns the size of the record that starts here, or how far it got before an error.
func (r *Reader) frame() (int, error) {
	if start := r.peek(MaxIDBytes); start[0] != '{' {
		line, _, _ := bytes.Cut(start[:min(len(start), MaxIDBytes)], []byte("\n"))
		return 0, fmt.Errorf("want a record, which is a JSON object, got %q", opening(validText(string(bytes.TrimSpace(line)))))
	}
	r.noteOpening()
	var f framer
	for {
		data := r.peek(f.size + 1)
		if len(data) <= f.size {
			return len(data), errCutOff
		}
		if done, err := f.scan(data); done || err != nil {
			return f.size, err
		}
		if f.size > MaxRecordBytes {
			return f.size, errTooBig
		}
	}
}

func (r *Reader) noteOpening() {
	start := r.buf[r.pos:min(len(r.buf), r.pos+MaxIDBytes)]
	if key := bytes.Index(start, []byte(`":`)); key > 0 && bytes.Count(start[:key], []byte(`"`)) == 1 {
		r.opening = append(r.opening[:0], start[:key+2]...)
	}
}

// skipBroken moves to where the next record seems to start: at a brace that begins a line indented
// no deeper than the broken record's, or that opens as the last record did.
func (r *Reader) skipBroken() {
	indent := r.indent
	for r.step(); len(r.peek(1)) > 0; r.step() {
		if r.buf[r.pos] != '{' {
			continue
		}
		if r.blank && r.indent <= indent || len(r.opening) > 0 && bytes.HasPrefix(r.peek(len(r.opening)), r.opening) {
			return
		}
	}
	r.arrayLine = 0
}
