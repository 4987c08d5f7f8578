package api

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // A link with a time zone must open on a machine that has no zone files.
	"unicode/utf8"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

const (
	// AttrPrefix and an attribute's name make its parameter.
	AttrPrefix    = "attr."
	maxAttrs      = 32
	maxValueBytes = 4096
)

// ParamError says what is wrong with a parameter of a request.
type ParamError struct {
	Name string
	Err  error
}

func (e *ParamError) Error() string { return fmt.Sprintf("parameter %s: %v", e.Name, e.Err) }

func (e *ParamError) Unwrap() error { return e.Err }

// FilterParams names the parameters of a filter.
func FilterParams() []string {
	var all []string
	for _, d := range fields {
		all = append(all, d.Param)
	}
	return append(all, AttrPrefix+"NAME", "from", "to", "range", "tz")
}

// IsFilterParam reports whether ParseFilter reads the parameter.
func IsFilterParam(name string) bool {
	return strings.HasPrefix(name, AttrPrefix) && name != AttrPrefix || slices.Contains(FilterParams(), name)
}

// ParseFilter reads a filter from a query string. It ignores empty and unknown parameters, because forms send the
// first and pages have their own. A mistake is a *ParamError.
func ParseFilter(q url.Values) (Filter, error) {
	var f Filter
	for _, parse := range []func(url.Values) error{f.parseFields, f.parseAttrs, f.parseZone, f.parseRange} {
		if err := parse(q); err != nil {
			return Filter{}, err
		}
	}
	return f, nil
}

func (f *Filter) parseFields(q url.Values) error {
	for _, d := range fields {
		if err := CheckText(d.Param, q.Get(d.Param)); err != nil {
			return err
		}
		if err := d.set(f, q.Get(d.Param)); err != nil {
			return &ParamError{d.Param, err}
		}
	}
	if f.Source == run.Production {
		f.Source = ""
	}
	return f.Audit.normalize()
}

// CheckText refuses a parameter that is too long, or not text.
func CheckText(name, value string) error {
	switch {
	case len(value) > maxValueBytes:
		return &ParamError{name, fmt.Errorf("longer than %d bytes", maxValueBytes)}
	case !utf8.ValidString(value):
		return &ParamError{name, errors.New("not UTF-8")}
	}
	return nil
}

func (f *Filter) parseAttrs(q url.Values) error {
	for key := range q {
		name, ok := strings.CutPrefix(key, AttrPrefix)
		if !ok {
			continue
		}
		if err := errors.Join(CheckText(AttrPrefix+"NAME", name), CheckText(key, q.Get(key))); err != nil {
			return err
		}
		*f = f.WithAttr(name, q.Get(key))
		if len(f.Attrs) > maxAttrs {
			return &ParamError{AttrPrefix + "NAME", fmt.Errorf("more than %d attributes", maxAttrs)}
		}
	}
	return nil
}

func (f *Filter) parseZone(q url.Values) (err error) {
	f.Zone, err = loadZone(q.Get("tz"))
	if err != nil {
		return &ParamError{"tz", err}
	}
	return nil
}

// parseRange lets from and to outrank range.
func (f *Filter) parseRange(q url.Values) error {
	for _, p := range []struct {
		name  string
		field *time.Time
	}{{"from", &f.From}, {"to", &f.To}} {
		value := q.Get(p.name)
		if value == "" {
			continue
		}
		t, err := parseBound(value, f.Location())
		if err != nil {
			return &ParamError{p.name, err}
		}
		*p.field = t
	}
	if !f.To.IsZero() && f.To.Before(f.From) {
		return &ParamError{"to", errors.New("must not be before from")}
	}
	r := Range(q.Get("range"))
	if r != "" && r != AllTime && r.Duration() == 0 {
		return &ParamError{"range", fmt.Errorf("%.64q is not a range such as 24h, 30d or all", r)}
	}
	if f.From.IsZero() && f.To.IsZero() {
		f.Range = r
	}
	return nil
}

// Values returns the parameters from which a page reads f back. Defaults are left out.
func (f Filter) Values() url.Values {
	q := url.Values{}
	for _, t := range f.Terms() {
		q.Set(t.Param, t.Value)
	}
	if f.Source == run.Production {
		q.Del("source")
	}
	for name, value := range f.Attrs {
		q.Set(AttrPrefix+name, value)
	}
	f.encodeTime(q)
	return q
}

func (f Filter) encodeTime(q url.Values) {
	if zone := f.Location(); zone != time.UTC {
		q.Set("tz", zone.String())
	}
	if f.Range != "" {
		if f.Range != DefaultRange {
			q.Set("range", string(f.Range))
		}
		return
	}
	for name, t := range map[string]time.Time{"from": f.From, "to": f.To} {
		if !t.IsZero() {
			q.Set(name, t.UTC().Format(time.RFC3339Nano))
		}
	}
}
