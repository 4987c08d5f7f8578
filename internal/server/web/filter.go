package web

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/gofiber/fiber/v2"

	"github.com/skilltriage/skilltriage/internal/api"
)

func parseFilter(c *fiber.Ctx) (api.Filter, error) { return api.ParseFilter(queryValues(c)) }

// apiFilter returns the request's filter, resolved. With no time given it covers all time.
func (s *Server) apiFilter(c *fiber.Ctx) (api.Filter, error) {
	f, err := parseFilter(c)
	if err != nil {
		return f, err
	}
	return s.query.Resolve(c.UserContext(), f)
}

// pageFilter returns the request's filter, resolved. With no time given it covers the pages' default range.
// Under /skills/{skill} it names that skill.
func (s *Server) pageFilter(c *fiber.Ctx) (f api.Filter, err error) {
	f = lenientFilter(c, queryValues(c))
	if c.Params("skill") != "" {
		f.Skill, err = skillParam(c)
	}
	if err != nil {
		return f, err
	}
	return s.query.Resolve(c.UserContext(), f.OrDefaultRange())
}

type mistakesKey struct{}

// lenientFilter leaves out a parameter with a mistake. The page is shown all the same, with the status 400, and says so.
func lenientFilter(c *fiber.Ctx, q url.Values) api.Filter {
	f, mistakes := api.ParsePageFilter(q)
	if mistakes != nil {
		c.Status(http.StatusBadRequest).Locals(mistakesKey{}, mistakes)
	}
	return f
}

func mistakesOf(c *fiber.Ctx) []*api.ParamError {
	mistakes, _ := c.Locals(mistakesKey{}).([]*api.ParamError)
	return mistakes
}

func queryValues(c *fiber.Ctx) url.Values {
	q := url.Values{}
	c.Request().URI().QueryArgs().VisitAll(func(name, value []byte) { q.Add(string(name), string(value)) })
	return q
}

func formValues(c *fiber.Ctx) url.Values {
	q := url.Values{}
	c.Request().PostArgs().VisitAll(func(name, value []byte) { q.Add(string(name), string(value)) })
	return q
}

// skillParam returns the skill in the path. Spaces around a name mean nothing, as in a run.
func skillParam(c *fiber.Ctx) (string, error) {
	name, err := pathParam(c, "skill")
	name = strings.TrimSpace(name)
	if err == nil && name == "" {
		err = badRequest("the skill's name in the path is blank")
	}
	return name, err
}
