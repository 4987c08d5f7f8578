package web

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/skilltriage/skilltriage/internal/api"
)

const (
	readDeadline  = 30 * time.Second
	writeDeadline = 5 * time.Minute

	contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

func secureHeaders(c *fiber.Ctx) error {
	c.Set(fiber.HeaderContentSecurityPolicy, contentSecurityPolicy)
	c.Set(fiber.HeaderXContentTypeOptions, "nosniff")
	// A URL can hold a search, and pages hold users' requests.
	c.Set(fiber.HeaderReferrerPolicy, "same-origin")
	c.Set(fiber.HeaderCacheControl, "no-store")
	return c.Next()
}

// withDeadline bounds a request's work, since nothing tells a handler that its client has left.
func withDeadline(c *fiber.Ctx) error {
	deadline := writeDeadline
	if isRead(c) {
		deadline = readDeadline
	}
	ctx, cancel := context.WithTimeout(c.UserContext(), deadline)
	defer cancel()
	c.SetUserContext(ctx)
	return c.Next()
}

func isRead(c *fiber.Ctx) bool { return c.Method() == http.MethodGet || c.Method() == http.MethodHead }

// changesNothing also holds for a backtest, which is a POST only because a draft may be long.
func changesNothing(c *fiber.Ctx) bool {
	path := strings.TrimSuffix(c.Path(), "/")
	return isRead(c) || fiber.RoutePatternMatch(path, string(api.BacktestForm)) || fiber.RoutePatternMatch(path, string(api.BacktestRoute))
}

// checkHost keeps another site from reaching a server without sign-in by pointing a name of its own at loopback.
func (s *Server) checkHost(c *fiber.Ctx) error {
	if !s.access.AsksToSignIn() && !isLoopbackHost(string(c.Request().Host())) {
		return fiber.NewError(http.StatusForbidden, onlyAsLocalhost)
	}
	return c.Next()
}

const onlyAsLocalhost = "Without sign-in this server answers only as localhost. Start it with --token to use another name."

// isLoopbackHost is IsLoopback for the host that a request names, which may have a port.
func isLoopbackHost(host string) bool { return IsLoopback((&url.URL{Host: host}).Hostname()) }

// IsLoopback reports whether a host name or address can only mean this machine.
func IsLoopback(host string) bool {
	addr, err := netip.ParseAddr(host)
	return err == nil && addr.IsLoopback() || strings.EqualFold(host, "localhost")
}

// refuseCrossOrigin is the guard against CSRF. Browsers say where a request comes from, so forms need no token.
func refuseCrossOrigin(c *fiber.Ctx) error {
	request := &http.Request{Method: c.Method(), Host: c.Hostname(), URL: &url.URL{}, Header: http.Header{}}
	for _, name := range []string{"Sec-Fetch-Site", "Origin"} {
		request.Header.Set(name, c.Get(name))
	}
	if new(http.CrossOriginProtection).Check(request) != nil {
		return fiber.NewError(http.StatusForbidden, "This request came from another site, so it was refused.")
	}
	return c.Next()
}

func remoteAddr(c *fiber.Ctx) netip.Addr {
	tcp, _ := c.Context().RemoteAddr().(*net.TCPAddr)
	return tcp.AddrPort().Addr().Unmap()
}
