package query

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // A link with a time zone must open on a machine that has no zone files.
	"unicode/utf8"

	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

const (
	attrPrefix    = "attr."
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

// textParam binds a parameter to a field. With no allowed values it takes any text.
type textParam struct {
	name    string
	field   *string
	allowed []string
}

func (f *Filter) textParams() []textParam {
	tallies := names(triage.Hit, triage.Miss, triage.Undecided, Counted)
	return []textParam{
		{"skill", &f.Skill, nil},
		{"version", &f.Version, nil},
		{"bucket", (*string)(&f.Bucket), names(append(triage.Buckets(), AnyFailure, AnyChecked)...)},
		{"cause", (*string)(&f.Cause), names(cause.OfVerdicts()...)},
		{"rival", &f.Rival, nil},
		{"rule", &f.Rule, nil},
		{"result", (*string)(&f.Result), nil},
		{"via", (*string)(&f.Via), names(run.ViaModel, run.ViaUser, run.ViaPreload, run.ViaRead, run.ViaCarried)},
		{"activation", (*string)(&f.Activation), tallies},
		{"compliance", (*string)(&f.Compliance), tallies},
		{"with", &f.With, nil},
		{"listed", &f.Listed, nil},
		{"name_only", &f.NameOnly, nil},
		{"session", &f.Session, nil},
		{"source", (*string)(&f.Source), names(run.Production, run.Eval, AllSources)},
		{"q", &f.Search, nil},
	}
}

type flagParam struct {
	name  string
	field *bool
}

func (f *Filter) flagParams() []flagParam {
	return []flagParam{{"reported", &f.Reported}, {"stale", &f.Stale}, {"loaded", &f.Loaded}}
}

func names[T ~string](values ...T) []string {
	var out []string
	for _, v := range values {
		out = append(out, string(v))
	}
	return out
}

// FilterParams names the parameters of a filter.
func FilterParams() []string {
	var f Filter
	var all []string
	for _, p := range slices.Concat(f.textParams(), f.Audit.textParams()) {
		all = append(all, p.name)
	}
	for _, p := range f.flagParams() {
		all = append(all, p.name)
	}
	return append(all, "mismatch", attrPrefix+"NAME", "from", "to", "range", "tz")
}

// IsFilterParam reports whether ParseFilter reads the parameter.
func IsFilterParam(name string) bool {
	return strings.HasPrefix(name, attrPrefix) && name != attrPrefix || slices.Contains(FilterParams(), name)
}

// ParseFilter reads a filter from a query string. It ignores empty and unknown parameters, because forms send the
// first and pages have their own. A mistake is a *ParamError.
func ParseFilter(q url.Values) (Filter, error) {
	var f Filter
	for _, parse := range []func(url.Values) error{f.parseTexts, f.parseFlags, f.parseAttrs, f.parseZone, f.parseRange} {
		if err := parse(q); err != nil {
			return Filter{}, err
		}
	}
	var err error
	f.Audit, err = parseAuditFilter(q)
	return f, err
}

func (f *Filter) parseTexts(q url.Values) error {
	for _, p := range f.textParams() {
		value := q.Get(p.name)
		if err := checkText(p.name, value); err != nil {
			return err
		}
		if value != "" && p.allowed != nil && !slices.Contains(p.allowed, value) {
			return &ParamError{p.name, fmt.Errorf("%q is not one of %s", value, strings.Join(p.allowed, ", "))}
		}
		*p.field = value
	}
	if f.Source == run.Production {
		f.Source = ""
	}
	for _, field := range []*string{&f.Search, &f.Skill, &f.Version, &f.Rival, &f.With, &f.Listed, &f.NameOnly} {
		*field = strings.TrimSpace(*field)
	}
	return nil
}

func checkText(name, value string) error {
	switch {
	case len(value) > maxValueBytes:
		return &ParamError{name, fmt.Errorf("longer than %d bytes", maxValueBytes)}
	case !utf8.ValidString(value):
		return &ParamError{name, errors.New("not UTF-8")}
	}
	return nil
}

func (f *Filter) parseFlags(q url.Values) error {
	for _, p := range f.flagParams() {
		value := q.Get(p.name)
		if value == "" {
			continue
		}
		on, err := strconv.ParseBool(value)
		if err != nil {
			return &ParamError{p.name, fmt.Errorf("%q is not true or false", value)}
		}
		*p.field = on
	}
	return nil
}

func (f *Filter) parseAttrs(q url.Values) error {
	for key := range q {
		name, ok := strings.CutPrefix(key, attrPrefix)
		if !ok {
			continue
		}
		if err := errors.Join(checkText(attrPrefix+"NAME", name), checkText(key, q.Get(key))); err != nil {
			return err
		}
		if *f = f.WithAttr(name, q.Get(key)); len(f.Attrs) > maxAttrs {
			return &ParamError{attrPrefix + "NAME", fmt.Errorf("more than %d attributes", maxAttrs)}
		}
	}
	return nil
}

func (f *Filter) parseZone(q url.Values) error {
	name := strings.TrimSpace(q.Get("tz"))
	if name == "" || name == "UTC" {
		return nil
	}
	zone, err := time.LoadLocation(name)
	// "Local" would be the server's zone, which a link cannot name.
	if err != nil || zone == time.Local {
		return &ParamError{"tz", fmt.Errorf("%q is not a time zone such as Europe/Berlin", name)}
	}
	f.Zone = zone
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
	for _, p := range f.textParams() {
		if *p.field != "" {
			q.Set(p.name, *p.field)
		}
	}
	for _, p := range f.flagParams() {
		if *p.field {
			q.Set(p.name, "true")
		}
	}
	if f.Source == run.Production {
		q.Del("source")
	}
	for name, value := range f.Attrs {
		q.Set(attrPrefix+name, value)
	}
	f.Audit.encode(q)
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
