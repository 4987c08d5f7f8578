package query

import (
	"context"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/hub"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// auditConditions returns the filter as conditions on run_index, and adds their values to params.
func auditConditions(a api.AuditFilter, params map[string]any) []string {
	if !a.Any() {
		return nil
	}
	params["f_pins"] = clickhouse.Set[string](a.Pins)
	return []string{"arrayExists(p -> p IN f_pins, pins)"}
}

// resolveAudit finds the pins that meet f's terms. There are few distinct ones, so they are compared here, by the
// same code as on a run's page.
func (s *Service) resolveAudit(ctx context.Context, f api.Filter) (api.Filter, error) {
	if !f.Audit.Any() {
		return f, nil
	}
	_, checks, err := s.checkPins(ctx, f)
	f.Audit.Pins = nil
	for text := range checks {
		f.Audit.Pins = append(f.Audit.Pins, text)
	}
	return f, err
}

// checkPins checks the pins of f's skill that meet its terms, and returns them by their text.
func (s *Service) checkPins(ctx context.Context, f api.Filter) (*hub.Cache, map[string]hub.Check, error) {
	cache, err := s.store.RegistryCache(ctx)
	if err != nil {
		return nil, nil, err
	}
	pins, err := s.store.Pins(ctx)
	checks := map[string]hub.Check{}
	for text, pin := range pins {
		if f.Skill != "" && f.Skill != pin.Skill {
			continue
		}
		if check := cache.Check(pin.Skill, pin.Registry); f.Audit.MetBy(&check) {
			checks[text] = check
		}
	}
	return cache, checks, err
}
