package web

import (
	"context"
	"net/url"
	"slices"

	"github.com/gofiber/fiber/v2"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/views"
)

func (s *Server) comparePage(c *fiber.Ctx) error {
	f, err := s.pageFilter(c)
	if err != nil {
		return err
	}
	var choices api.Choices
	var comparisons views.Comparisons
	reads := s.reads(c.UserContext())
	reads.choices(&choices, f)
	s.readComparisons(reads, &comparisons, f, queryValues(c))
	if err := reads.Wait(); err != nil {
		return err
	}
	return render(c, views.ComparePage(s.page(c, "Compare"), f, choices, comparisons))
}

// readComparisons reads all that the compare page shows. The page's own parameters are in q.
func (s *Server) readComparisons(reads *pageReads, c *views.Comparisons, f api.Filter, q url.Values) {
	need(reads, &c.Contrast, s.query.Contrast, f)
	need(reads, &c.Periods, with(s.comparePeriods, q), f)
	if f.Skill != "" {
		need(reads, &c.Versions, with(s.compareVersions, q), f)
	}
}

// comparePeriods compares f's range with the one before it, unless q names the periods.
func (s *Server) comparePeriods(ctx context.Context, f api.Filter, q url.Values) (api.Comparison, error) {
	zone := f.Location()
	a, b, given, err := api.ParsePeriods(api.InOrder(api.InOrder(q, "a_from", "a_to", zone), "b_from", "b_to", zone), zone)
	if err != nil {
		return api.Comparison{}, err
	}
	if !given {
		if f.From.IsZero() || f.To.IsZero() {
			f, err = s.query.Resolve(ctx, f.Last(api.DefaultRange))
			if err != nil {
				return api.Comparison{}, err
			}
		}
		b = api.Side{From: f.From, To: f.To}
		a = b.Preceding()
	}
	return s.query.Compare(ctx, f, a, b)
}

// compareVersions returns the labels that have runs, newest first, and compares two of them over all time: those that
// q names, or else f's version or the newest with the one before it. With nothing to compare the comparison is nil.
func (s *Server) compareVersions(ctx context.Context, f api.Filter, q url.Values) (views.TwoVersions, error) {
	a, b, given, err := api.ParseVersions(q)
	if err != nil {
		return views.TwoVersions{}, err
	}
	all := f.AnyOutcome().WithVersion("").Last(api.AllTime)
	versions, err := s.query.RatesByVersion(ctx, all, api.Hour)
	if err != nil {
		return views.TwoVersions{}, err
	}
	var labels []string
	for _, v := range versions {
		if v.Version != "" {
			labels = append(labels, v.Version)
		}
	}
	if !given || !slices.Contains(labels, a.Version) && !slices.Contains(labels, b.Version) {
		if len(labels) < 2 {
			return views.TwoVersions{Labels: labels}, nil
		}
		newer := min(max(slices.Index(labels, f.Version), 0), len(labels)-2)
		a, b = api.Side{Version: labels[newer+1]}, api.Side{Version: labels[newer]}
	}
	comparison, err := s.query.Compare(ctx, all, a, b)
	return views.TwoVersions{Labels: labels, Comparison: &comparison}, err
}

func (s *Server) contrastJSON(c *fiber.Ctx) error {
	f, err := s.apiFilter(c)
	if err != nil {
		return err
	}
	contrast, err := s.query.Contrast(c.UserContext(), f)
	if err != nil {
		return err
	}
	return c.JSON(contrast)
}

func (s *Server) compareVersionsJSON(c *fiber.Ctx) error {
	return s.sidesJSON(c, func(f api.Filter, q url.Values) (a, b api.Side, err error) {
		if f.Skill == "" {
			return a, b, errNoSkill()
		}
		a, b, given, err := api.ParseVersions(q)
		if !given {
			err = badRequest("parameters a and b: name the two versions")
		}
		return a, b, err
	})
}

func (s *Server) comparePeriodsJSON(c *fiber.Ctx) error {
	return s.sidesJSON(c, func(f api.Filter, q url.Values) (a, b api.Side, err error) {
		a, b, given, err := api.ParsePeriods(q, f.Location())
		if !given {
			err = badRequest("parameters a_from, a_to, b_from and b_to: name the two periods")
		}
		return a, b, err
	})
}

func (s *Server) sidesJSON(c *fiber.Ctx, sides func(api.Filter, url.Values) (a, b api.Side, err error)) error {
	f, err := s.apiFilter(c)
	if err != nil {
		return err
	}
	a, b, err := sides(f, queryValues(c))
	if err != nil {
		return err
	}
	comparison, err := s.query.Compare(c.UserContext(), f, a, b)
	if err != nil {
		return err
	}
	return c.JSON(comparison)
}
