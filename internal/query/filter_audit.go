package query

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltriage/skilltriage/internal/skillhub"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// minDigestDigits is the shortest beginning of a digest that is searched for.
const minDigestDigits = 6

// AuditFilter picks runs by the registry records of their skills.
type AuditFilter struct {
	AuditTerms
	// pins are the elements of run_index.pins that meet the terms. Service.Resolve finds them.
	pins clickhouse.Set[string]
}

// AuditTerms must all hold for one skill of a run.
type AuditTerms struct {
	// Control is "standard:id", or either part alone, in any letter case.
	Control   string
	VersionID string
	// Digest is a compliance or package digest, or its beginning.
	Digest string
	// Registry is a base URL. Version ids are unique only within one.
	Registry string
	// Mismatch asks for a version id or digest that differs from the registry's.
	Mismatch bool
}

// WithAudit returns f with other audit terms. It must be resolved again before it is queried.
func (f Filter) WithAudit(t AuditTerms) Filter {
	f.Audit = AuditFilter{AuditTerms: t}
	return f
}

// Any reports whether the terms ask for anything.
func (t AuditTerms) Any() bool { return t != AuditTerms{} }

func (t *AuditTerms) textParams() []textParam {
	return []textParam{{"control", &t.Control, nil}, {"version_id", &t.VersionID, nil}, {"digest", &t.Digest, nil}, {"registry", &t.Registry, nil}}
}

// parseAuditFilter reads the audit parameters of a query string.
func parseAuditFilter(q url.Values) (a AuditFilter, err error) {
	for _, p := range a.textParams() {
		*p.field = strings.TrimSpace(q.Get(p.name))
		if err := checkText(p.name, *p.field); err != nil {
			return a, err
		}
	}
	if a.Digest != "" && len(bareDigest(a.Digest)) < minDigestDigits {
		return a, &ParamError{"digest", errors.New("want at least its first six digits")}
	}
	if a.Registry != "" {
		if a.Registry, err = skillhub.BaseURL(a.Registry); err != nil {
			return a, &ParamError{"registry", err}
		}
	}
	if value := q.Get("mismatch"); value != "" {
		if a.Mismatch, err = strconv.ParseBool(value); err != nil {
			return a, &ParamError{"mismatch", errors.New("want true or false")}
		}
	}
	return a, nil
}

// encode adds the filter's parameters to q.
func (a AuditFilter) encode(q url.Values) {
	for _, p := range a.textParams() {
		if *p.field != "" {
			q.Set(p.name, *p.field)
		}
	}
	if a.Mismatch {
		q.Set("mismatch", "true")
	}
}

// conditions returns the filter as conditions on run_index, and adds their values to params.
func (a AuditFilter) conditions(params map[string]any) []string {
	if !a.Any() {
		return nil
	}
	params["f_pins"] = a.pins
	return []string{"arrayExists(p -> p IN f_pins, pins)"}
}

// resolveAudit finds the pins that meet f's terms. There are few distinct ones, so they are compared here, by the
// same code as on a run's page.
func (s *Service) resolveAudit(ctx context.Context, f Filter) (Filter, error) {
	if !f.Audit.Any() {
		return f, nil
	}
	_, checks, err := s.checkPins(ctx, f)
	f.Audit.pins = nil
	for text := range checks {
		f.Audit.pins = append(f.Audit.pins, text)
	}
	return f, err
}

// checkPins checks the pins of f's skill that meet its terms, and returns them by their text.
func (s *Service) checkPins(ctx context.Context, f Filter) (*skillhub.Cache, map[string]skillhub.Check, error) {
	cache, err := s.store.RegistryCache(ctx)
	if err != nil {
		return nil, nil, err
	}
	pins, err := s.store.Pins(ctx)
	checks := map[string]skillhub.Check{}
	for text, pin := range pins {
		if f.Skill != "" && f.Skill != pin.Skill {
			continue
		}
		if check := cache.Check(pin.Skill, pin.Registry); f.Audit.metBy(&check) {
			checks[text] = check
		}
	}
	return cache, checks, err
}

func (t AuditTerms) metBy(check *skillhub.Check) bool {
	return (!t.Mismatch || check.Mismatch()) && t.describe(check.Registry, check.Executed())
}

func (t AuditTerms) describe(registry string, e skillhub.Executed) bool {
	return (t.Registry == "" || t.Registry == registry) &&
		(t.VersionID == "" || t.VersionID == e.VersionID) &&
		(t.Digest == "" || slices.ContainsFunc(e.Digests, t.beginsDigest)) &&
		(t.Control == "" || slices.ContainsFunc(e.Controls, t.namesControl))
}

func (t AuditTerms) beginsDigest(digest string) bool {
	return strings.HasPrefix(bareDigest(digest), bareDigest(t.Digest))
}

func (t AuditTerms) namesControl(c skillhub.Control) bool {
	return slices.ContainsFunc([]string{c.Key(), c.Standard + " " + c.ID, c.Standard, c.ID}, func(name string) bool {
		return strings.EqualFold(name, t.Control)
	})
}

func bareDigest(digest string) string { return strings.TrimPrefix(strings.ToLower(digest), "sha256:") }
