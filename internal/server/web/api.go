package web

import (
	"maps"
	"slices"
	"strings"

	"github.com/gofiber/fiber/v2"

	"github.com/skilltriage/skilltriage/internal/query"
	"github.com/skilltriage/skilltriage/internal/views"
)

const apiPrefix = "/api/v1"

// filters stands, among a route's parameters, for all that a filter takes.
const filters = "the filters"

// apiRouter adds the routes of the API. Each names the query parameters that it takes, and answers 400 to any other: a
// misspelt filter that was ignored would hand a script more runs than it asked for.
type apiRouter struct {
	router fiber.Router
}

func (r apiRouter) Get(path string, handler fiber.Handler, params ...string) {
	r.router.Get(path, takes(params), handler)
}

func (r apiRouter) Post(path string, handler fiber.Handler, params ...string) {
	r.router.Post(path, takes(params), handler)
}

func (r apiRouter) Put(path string, handler fiber.Handler, params ...string) {
	r.router.Put(path, takes(params), handler)
}

func (r apiRouter) Delete(path string, handler fiber.Handler, params ...string) {
	r.router.Delete(path, takes(params), handler)
}

func takes(params []string) fiber.Handler {
	return func(c *fiber.Ctx) error {
		q := queryValues(c)
		for _, name := range slices.Sorted(maps.Keys(q)) {
			known := slices.Contains(params, name) && name != filters ||
				slices.Contains(params, filters) && query.IsFilterParam(name) ||
				slices.Contains(c.Route().Params, name) && c.Params(name) == views.Placeholder
			switch {
			case !known:
				return badRequest("parameter %.64s: unknown; this route takes %s", name, listParams(params))
			case len(slices.Compact(q[name])) > 1:
				return badRequest("parameter %.64s: given more than once", name)
			}
		}
		return c.Next()
	}
}

func listParams(params []string) string {
	var names []string
	for _, name := range params {
		if name == filters {
			names = append(names, query.FilterParams()...)
		} else {
			names = append(names, name)
		}
	}
	if names == nil {
		return "none"
	}
	return strings.Join(names, ", ")
}
