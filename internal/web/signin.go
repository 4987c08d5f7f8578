package web

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/skilltriage/skilltriage/internal/views"
)

const (
	sessionCookie = "skilltriage"
	sessionLength = 30 * 24 * time.Hour
)

// cookieFor signs a role and an expiry with the role's token. The cookie does not give the token away,
// outlives a restart, and ends when the token is changed.
func (s *Server) cookieFor(r role, expires int64) string {
	claim := fmt.Sprintf("%s.%d", r, expires)
	mac := hmac.New(sha256.New, []byte(s.access.tokenOf(r)))
	mac.Write([]byte(claim))
	return fmt.Sprintf("%s.%x", claim, mac.Sum(nil))
}

func (s *Server) roleOfCookie(cookie string) role {
	parts := strings.Split(cookie, ".")
	if len(parts) != 3 {
		return roleNone
	}
	r := role(parts[0])
	expires, err := strconv.ParseInt(parts[1], 10, 64)
	if err != nil || expires < s.store.Now().Unix() || s.access.tokenOf(r) == "" || !hmac.Equal([]byte(cookie), []byte(s.cookieFor(r, expires))) {
		return roleNone
	}
	return r
}

func (s *Server) signInForm(c *fiber.Ctx) error {
	next := localPath(c.Query("next"))
	if s.identify(c).role != roleNone {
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
		setSession(c, s.cookieFor(r, s.store.Now().Add(sessionLength).Unix()), time.Now().Add(sessionLength))
		return c.Redirect(next, http.StatusSeeOther)
	}
}

func (s *Server) signOut(c *fiber.Ctx) error {
	setSession(c, "", time.Unix(0, 0))
	return c.Redirect("/login", http.StatusSeeOther)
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
