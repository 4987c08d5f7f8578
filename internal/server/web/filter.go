package web

import (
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
func (s *Server) pageFilter(c *fiber.Ctx) (api.Filter, error) {
	f, err := parseFilter(c)
	if err == nil && c.Params("skill") != "" {
		f.Skill, err = skillParam(c)
	}
	if err != nil {
		return f, err
	}
	return s.query.Resolve(c.UserContext(), f.OrDefaultRange())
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
