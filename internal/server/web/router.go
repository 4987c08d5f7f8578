package web

import (
	"maps"
	"slices"
	"strings"

	"github.com/gofiber/fiber/v2"

	"github.com/skilltriage/skilltriage/internal/api"
)

// filters stands, among a route's parameters, for all that a filter takes.
const filters = "the filters"

// router adds routes. One of the API names the query parameters that it takes, and answers 400 to any other: a misspelt
// filter that was ignored would hand a script more runs than it asked for. A page ignores what it does not know.
type router struct{ app *fiber.App }

func (r router) Get(route api.Route, handler fiber.Handler, params ...string) {
	r.add(fiber.MethodHead, route, handler, params)
	r.add(fiber.MethodGet, route, handler, params)
}

func (r router) Post(route api.Route, handler fiber.Handler, params ...string) {
	r.add(fiber.MethodPost, route, handler, params)
}

func (r router) Put(route api.Route, handler fiber.Handler, params ...string) {
	r.add(fiber.MethodPut, route, handler, params)
}

func (r router) Delete(route api.Route, handler fiber.Handler, params ...string) {
	r.add(fiber.MethodDelete, route, handler, params)
}

func (r router) add(method string, route api.Route, handler fiber.Handler, params []string) {
	if strings.HasPrefix(string(route), string(api.Prefix)) {
		r.app.Add(method, string(route), takes(params), handler)
	} else {
		r.app.Add(method, string(route), handler)
	}
}

func takes(params []string) fiber.Handler {
	return func(c *fiber.Ctx) error {
		q := queryValues(c)
		for _, name := range slices.Sorted(maps.Keys(q)) {
			known := slices.Contains(params, name) && name != filters ||
				slices.Contains(params, filters) && api.IsFilterParam(name) ||
				slices.Contains(c.Route().Params, name) && c.Params(name) == api.Placeholder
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
			names = append(names, api.FilterParams()...)
		} else {
			names = append(names, name)
		}
	}
	if names == nil {
		return "none"
	}
	return strings.Join(names, ", ")
}
