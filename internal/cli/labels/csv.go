package labels

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// maxTitleLines is how far down the header may be.
const maxTitleLines = 30

// table is a CSV file from its header on.
type table struct {
	text      string
	separator rune
	// skipped counts the lines above the header.
	skipped int
}

// findTable looks for a line that names the request's column and the label's, with any of the usual separators.
// With no such line it returns nil, and an error if there is one that names just one of the two.
func findTable(text string) (found *table, nearMiss error) {
	for skipped := 0; text != "" && skipped <= maxTitleLines; skipped++ {
		line, rest, _ := strings.Cut(text, "\n")
		for _, separator := range ",;\t|" {
			cells, _ := newReader(line, separator).Read()
			request, wanted := hasField(cells, requestField), hasField(cells, wantedField)
			switch {
			case request && wanted:
				return &table{text, separator, skipped}, nil
			case nearMiss != nil:
			case request:
				nearMiss = fmt.Errorf("line %d: the header has no should_trigger column", skipped+1)
			case wanted:
				nearMiss = fmt.Errorf("line %d: the header has no prompt or query column", skipped+1)
			}
		}
		text = rest
	}
	return nil, nearMiss
}

func hasField(cells []string, f field) bool {
	return slices.ContainsFunc(cells, func(cell string) bool { return fieldNamed(cell) == f })
}

func newReader(text string, separator rune) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.TrimLeadingSpace = separator, -1, separator != '\t'
	return r
}

func (t table) entries() ([]entry, error) {
	r := newReader(t.text, t.separator)
	header, _ := r.Read()
	columns, err := t.columns(header)
	if err != nil {
		return nil, err
	}
	var entries []entry
	for {
		cells, err := r.Read()
		if errors.Is(err, io.EOF) {
			return entries, nil
		}
		if fault, ok := errors.AsType[*csv.ParseError](err); ok {
			mistake := errors.New(`a quote is out of place: put the whole cell in quotes, and write each " in it as ""`)
			entries = append(entries, entry{place: t.place(fault.StartLine), mistake: mistake})
			continue
		}
		if isBlank(cells) || slices.Equal(cells, header) {
			continue
		}
		line, _ := r.FieldPos(0)
		entries = append(entries, t.row(line, cells, columns))
	}
}

func (t table) columns(header []string) ([]field, error) {
	columns := make([]field, len(header))
	for i, name := range header {
		f := fieldNamed(name)
		if first := slices.Index(columns, f); f != otherField && first >= 0 {
			return nil, fmt.Errorf("%s: the columns %q and %q mean the same: rename or remove one", t.place(1), header[first], name)
		}
		columns[i] = f
	}
	// A separator at the end of the header makes no column.
	for strings.TrimSpace(header[len(columns)-1]) == "" {
		columns = columns[:len(columns)-1]
	}
	return columns, nil
}

func (t table) row(line int, cells []string, columns []field) entry {
	e := entry{place: t.place(line)}
	known := min(len(cells), len(columns))
	if !isBlank(cells[known:]) {
		e.mistake = fmt.Errorf("%d cells under a header of %d: put a request that has %q in quotes", len(cells), len(columns), t.separator)
	}
	for i, cell := range cells[:known] {
		e.set(columns[i], cell)
	}
	return e
}

func (t table) place(line int) string { return fmt.Sprintf("line %d", t.skipped+line) }

func isBlank(cells []string) bool { return strings.TrimSpace(strings.Join(cells, "")) == "" }
