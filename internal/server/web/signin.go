package web

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/views"
)

const sessionCookie = "skilltriage"

func (s *Server) signInForm(c *fiber.Ctx) error {
	next := localPath(c.Query("next"))
	who, err := s.identify(c)
	if err != nil {
		return err
	}
	if who.role != roleNone {
		return c.Redirect(next, http.StatusSeeOther)
	}
	return render(c, views.SignIn(next, ""))
}

func (s *Server) signIn(c *fiber.Ctx) error {
	next := localPath(c.FormValue("next"))
	switch r := s.access.roleOf(strings.TrimSpace(c.FormValue("token"))); r {
	case roleNone:
		return render(c.Status(http.StatusUnauthorized), views.SignIn(next, "That is not a token of this server."))
	case roleWorker:
		return render(c.Status(http.StatusForbidden), views.SignIn(next, "That token can only send runs."))
	default:
		setSession(c, s.sessions.begin(r), time.Now().Add(sessionLength))
		return c.Redirect(next, http.StatusSeeOther)
	}
}

func (s *Server) signOut(c *fiber.Ctx) error {
	setSession(c, "", time.Unix(0, 0))
	err := s.sessions.end(c.UserContext(), c.Cookies(sessionCookie))
	if err != nil {
		return fmt.Errorf("store a sign-out: %w", err)
	}
	return c.Redirect(api.SignInPage.Path(), http.StatusSeeOther)
}

func setSession(c *fiber.Ctx, value string, expires time.Time) {
	// Lax, not Strict, so that a permalink in a chat opens signed in.
	c.Cookie(&fiber.Cookie{
		Name: sessionCookie, Value: value, Path: "/", Expires: expires,
		HTTPOnly: true, SameSite: fiber.CookieSameSiteLaxMode, Secure: c.Secure(),
	})
}

// localPath returns next if it leads to a page of this server, and the overview otherwise.
func localPath(next string) string {
	_, err := url.Parse(next)
	if err != nil || !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.HasPrefix(next, `/\`) {
		return "/"
	}
	return next
}
