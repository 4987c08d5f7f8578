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
	return render(c, views.SignIn(views.SignInForm{Next: next}))
}

// askToSignIn answers a browser that is not signed in.
func (s *Server) askToSignIn(c *fiber.Ctx) error {
	switch {
	case c.Get("HX-Request") != "":
		// A plain redirect would put the form inside a panel, and a part of a page is no place to come back to.
		next := c.OriginalURL()
		if page, err := url.Parse(c.Get("HX-Current-URL")); err == nil && page.Path != "" && (wantsPart(c) || !isRead(c)) {
			next = page.RequestURI()
		}
		c.Set("HX-Redirect", api.SignInPage.URL(url.Values{"next": {next}}))
		return c.SendStatus(http.StatusUnauthorized)
	case isRead(c):
		return c.Redirect(api.SignInPage.URL(url.Values{"next": {c.OriginalURL()}}), http.StatusSeeOther)
	}
	return s.readBody(maxSignInBytes, func(c *fiber.Ctx) error {
		return render(c.Status(http.StatusUnauthorized), views.SignIn(views.SignInForm{Next: c.OriginalURL(), Unsent: unsentForm(c)}))
	})(c)
}

// unsentForm returns the fields of a form that waits for its sender to sign in.
func unsentForm(c *fiber.Ctx) url.Values {
	fields := formValues(c)
	fields.Del("token")
	fields.Del("next")
	fields.Set(resendField, "true")
	return fields
}

// resendField marks a sign-in that carries an unsent form.
const resendField = "resend"

func (s *Server) signIn(c *fiber.Ctx) error {
	form, status := views.SignInForm{Next: localPath(c.FormValue("next"))}, http.StatusForbidden
	if formValues(c).Has(resendField) {
		form.Unsent = unsentForm(c)
	}
	switch r := s.access.roleOf(strings.TrimSpace(c.FormValue("token"))); {
	case r == roleNone:
		form.Problem, status = "That is not a token of this server.", http.StatusUnauthorized
	case r == roleWorker:
		form.Problem = "That token can only send runs."
	case r == roleReader && form.Unsent != nil:
		form.Problem = "That token can only read, so it cannot send your form."
	case form.Unsent != nil:
		// With this status the browser posts the same fields again, now with the cookie.
		setSession(c, s.sessions.begin(r), time.Now().Add(sessionLength))
		return c.Redirect(form.Next, http.StatusTemporaryRedirect)
	default:
		setSession(c, s.sessions.begin(r), time.Now().Add(sessionLength))
		return c.Redirect(form.Next, http.StatusSeeOther)
	}
	return render(c.Status(status), views.SignIn(form))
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
