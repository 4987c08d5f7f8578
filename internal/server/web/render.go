package web

import (
	"net/url"

	"github.com/a-h/templ"
	"github.com/gofiber/fiber/v2"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/views"
	"github.com/skilltriage/skilltriage/static"
)

// page returns what the layout needs to know about the request.
func (s *Server) page(c *fiber.Ctx, title string) views.Page {
	who := visitorOf(c)
	p := views.Page{
		Title: title, Origin: c.BaseURL(), Rejudging: s.writer.Progress().Left(), DiskFull: s.query.DiskFull(),
		User: who.name, CanSignOut: who.hasCookie, CanWrite: who.role == roleAdmin, Mistakes: mistakesOf(c),
	}
	if u, err := url.ParseRequestURI(c.OriginalURL()); err == nil {
		p.URL = url.URL{Path: u.Path, RawPath: u.RawPath, RawQuery: u.RawQuery}
	}
	return p
}

// render answers with the whole page or, when htmx asks for a part and fragments are named, with those alone.
func render(c *fiber.Ctx, page templ.Component, fragments ...any) error {
	c.Type("html", "utf-8").Vary("HX-Request-Type", "HX-History-Restore-Request")
	if len(fragments) > 0 && wantsPart(c) {
		return templ.RenderFragments(c.UserContext(), c, page, fragments...)
	}
	return page.Render(c.UserContext(), c)
}

func wantsPart(c *fiber.Ctx) bool {
	return c.Get("HX-Request-Type") == "partial" && c.Get("HX-History-Restore-Request") == ""
}

// pathParam returns a route's parameter, decoded. A browser collapses a segment of dots, so "-" with a query
// parameter of the same name stands for any value.
func pathParam(c *fiber.Ctx, name string) (string, error) {
	raw := c.Params(name)
	if value := c.Query(name); raw == api.Placeholder && value != "" {
		return value, nil
	}
	value, err := url.PathUnescape(raw)
	if err != nil {
		return "", badRequest("the %s in the path: %v", name, err)
	}
	return value, nil
}

func serveStatic(c *fiber.Ctx) error {
	file, ok := static.Lookup(c.Params("name"))
	if !ok {
		return fiber.ErrNotFound
	}
	if c.Query("v") == file.Hash {
		c.Set(fiber.HeaderCacheControl, "public, max-age=31536000, immutable")
	}
	c.Set(fiber.HeaderContentType, file.Type)
	return c.Send(file.Body)
}
