package web

import (
	"crypto/subtle"
	"errors"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/gofiber/fiber/v2"

	"github.com/skilltriage/skilltriage/internal/api"
)

// Access says who may do what. With nothing set, everyone who can reach the server may do everything.
type Access struct {
	Token        string         `help:"Token that allows everything. With it, every route but /healthz and static files needs a token."`
	ReadToken    string         `help:"Token that only reads, for colleagues."`
	IngestToken  string         `help:"Token that only sends runs, for workers."`
	UserHeader   string         `help:"Header in which a single sign-on proxy names the user, such as X-Forwarded-User." placeholder:"NAME"`
	TrustedProxy []netip.Prefix `help:"Addresses of the proxy, such as 10.0.0.5/32. Its headers count from nowhere else." placeholder:"CIDR"`
}

// AsksToSignIn reports whether sign-in is configured.
func (a Access) AsksToSignIn() bool { return a.Token != "" || a.UserHeader != "" }

// Check finds settings that would give less protection than they seem to.
func (a Access) Check() error {
	switch {
	case !a.AsksToSignIn() && (a.ReadToken != "" || a.IngestToken != ""):
		return errors.New("--read-token and --ingest-token need --token or --user-header: without one, everyone may do everything")
	case a.UserHeader != "" && len(a.TrustedProxy) == 0:
		return errors.New("--user-header needs --trusted-proxy: anyone can send a header")
	case a.ReadToken != "" && (a.ReadToken == a.Token || a.ReadToken == a.IngestToken), a.IngestToken != "" && a.IngestToken == a.Token:
		return errors.New("--token, --read-token and --ingest-token must differ")
	}
	return nil
}

func (a Access) trustedRanges() []string {
	var ranges []string
	for _, prefix := range a.TrustedProxy {
		ranges = append(ranges, prefix.String())
	}
	return ranges
}

func (a Access) trusts(proxy netip.Addr) bool {
	return slices.ContainsFunc(a.TrustedProxy, func(p netip.Prefix) bool { return p.Contains(proxy) })
}

type role string

const (
	roleNone   role = ""
	roleAdmin  role = "admin"
	roleReader role = "reader"
	roleWorker role = "worker"
)

func (a Access) tokenOf(r role) string {
	return map[role]string{roleAdmin: a.Token, roleReader: a.ReadToken, roleWorker: a.IngestToken}[r]
}

func (a Access) roleOf(token string) role {
	for _, r := range []role{roleAdmin, roleReader, roleWorker} {
		if token != "" && subtle.ConstantTimeCompare([]byte(token), []byte(a.tokenOf(r))) == 1 {
			return r
		}
	}
	return roleNone
}

// roleOfBearer returns the role that the value of an Authorization header has.
func (a Access) roleOfBearer(credential string) role {
	scheme, token, spaced := strings.Cut(credential, " ")
	if !spaced {
		// OTEL_EXPORTER_OTLP_HEADERS has the space escaped, and Claude Code sends it as it stands.
		scheme, token, _ = strings.Cut(credential, "%20")
	}
	if !strings.EqualFold(scheme, "Bearer") {
		return roleNone
	}
	return a.roleOf(strings.TrimSpace(token))
}

// visitor is who sent a request.
type visitor struct {
	role role
	// name is empty when the server asks nobody to sign in.
	name      string
	hasCookie bool
}

type visitorKey struct{}

func visitorOf(c *fiber.Ctx) visitor {
	who, _ := c.Locals(visitorKey{}).(visitor)
	return who
}

func (s *Server) identify(c *fiber.Ctx) (visitor, error) {
	if !s.access.AsksToSignIn() {
		return visitor{role: roleAdmin}, nil
	}
	if r := s.access.roleOfBearer(c.Get(fiber.HeaderAuthorization)); r != roleNone {
		return visitor{role: r, name: string(r)}, nil
	}
	if s.access.trusts(remoteAddr(c)) && s.access.UserHeader != "" && c.Get(s.access.UserHeader) != "" {
		return visitor{role: roleAdmin, name: strings.ToValidUTF8(c.Get(s.access.UserHeader), "")}, nil
	}
	r, err := s.sessions.roleOf(c.UserContext(), c.Cookies(sessionCookie))
	return visitor{role: r, name: string(r), hasCookie: r != roleNone}, err
}

// tokenFault says why a request that nobody is known for was refused.
func tokenFault(credential string) api.RefusalReason {
	credential = strings.TrimSpace(credential)
	if credential == "" || strings.EqualFold(credential, "Bearer") {
		return api.NoToken
	}
	return api.WrongToken
}

// isProgram tells a client that would take the sign-in form for the page. A browser may carry a proxy's credential too.
func isProgram(c *fiber.Ctx) bool {
	return c.Get(fiber.HeaderAuthorization) != "" && !strings.Contains(c.Get(fiber.HeaderAccept), fiber.MIMETextHTML)
}

func (s *Server) authorize(c *fiber.Ctx) error {
	who, err := s.identify(c)
	if err != nil {
		return err
	}
	c.Locals(visitorKey{}, who)
	path := strings.TrimSuffix(c.Path(), "/")
	sendsRuns := c.Method() == http.MethodPost && (isOTLP(c) || path == api.RunsRoute.Path() || path == api.RejectionsRoute.Path())
	switch {
	case who.role == roleNone && isPage(c) && !isProgram(c):
		return s.askToSignIn(c)
	case who.role == roleNone:
		s.noteRefusal(c, tokenFault(c.Get(fiber.HeaderAuthorization)))
		c.Set(fiber.HeaderWWWAuthenticate, "Bearer")
		return fiber.NewError(http.StatusUnauthorized, "This server needs a valid token: sign in, or send Authorization: Bearer TOKEN.")
	case who.role == roleReader && !changesNothing(c):
		s.noteRefusal(c, api.NotAllowed)
		return fiber.NewError(http.StatusForbidden, "This token can only read.")
	case who.role == roleWorker && !sendsRuns:
		s.noteRefusal(c, api.NotAllowed)
		return fiber.NewError(http.StatusForbidden, "This token can only send runs.")
	}
	return c.Next()
}
