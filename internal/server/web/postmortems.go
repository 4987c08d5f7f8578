package web

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/gofiber/fiber/v2"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/api/postmortem"
	"github.com/skilltriage/skilltriage/internal/ingest"
	"github.com/skilltriage/skilltriage/internal/query"
	"github.com/skilltriage/skilltriage/internal/views"
)

// runsOffered is how many of a view's runs the form offers. Any other can be added by its id.
const runsOffered = 25

func (s *Server) mountPostmortems(r router) {
	r.Get(api.PostmortemsPage, s.postmortemsPage)
	r.Get(api.NewPostmortemPage, s.newPostmortemPage)
	r.Post(api.PostmortemsPage, s.savePostmortem)
	r.Get(api.PostmortemPage, s.postmortemPage)
	r.Get(api.PostmortemMarkdown, s.postmortemMarkdown)
	r.Post(api.EditPostmortemForm, s.correctPostmortem)
	r.Post(api.DeletePostmortemForm, s.deletePostmortem)
}

func (s *Server) postmortemsPage(c *fiber.Ctx) error {
	entries, err := s.query.Postmortems(c.UserContext())
	if err != nil {
		return err
	}
	return render(c, views.PostmortemsPage(s.page(c, "Postmortems"), entries))
}

func (s *Server) newPostmortemPage(c *fiber.Ctx) error {
	if !s.page(c, "").CanWrite {
		return fiber.NewError(http.StatusForbidden, "This token can only read, so it cannot save a postmortem.")
	}
	view, err := s.resolveView(c.UserContext(), c.Query("view", "/"))
	if err != nil {
		return err
	}
	form := views.PostmortemForm{View: view, Key: rand.Text()}
	if view.Kind == postmortem.Problem {
		key, err := s.query.ProblemKey(c.UserContext(), view.ProblemID)
		if err != nil {
			return err
		}
		form.Title = key.Title()
	}
	if view.RunID != "" {
		form.Chosen = []string{view.RunID}
	}
	return s.postmortemForm(c, form)
}

// postmortemForm offers the runs that are already chosen, and then the view's latest.
func (s *Server) postmortemForm(c *fiber.Ctx, form views.PostmortemForm) error {
	ctx, f := c.UserContext(), form.View.Filter
	if form.View.Kind != postmortem.Runs {
		f = f.Failing()
	}
	list, err := s.query.Runs(ctx, f, "", runsOffered)
	if err != nil {
		return err
	}
	ids := slices.Clone(form.Chosen[:min(len(form.Chosen), postmortem.MaxRuns+runsOffered)])
	for _, r := range list.Runs {
		ids = append(ids, r.ID)
	}
	form.Runs, err = s.query.JudgedRuns(ctx, distinct(ids))
	if err != nil {
		return err
	}
	return render(c, views.NewPostmortemPage(s.page(c, "Save for postmortem"), form))
}

// savePostmortem answers a mistake with the form as it was sent, so that the notes are not lost.
func (s *Server) savePostmortem(c *fiber.Ctx) error {
	ctx := c.UserContext()
	view, err := s.resolveView(ctx, c.FormValue("view"))
	if err != nil {
		return err
	}
	sent := formValues(c)
	form := views.PostmortemForm{
		View: view, Key: cmp.Or(sent.Get("key"), rand.Text()),
		Title: sent.Get("title"), Notes: sent.Get("notes"), Chosen: sent["run"], MoreRuns: sent.Get("more_runs"),
	}
	sending := fmt.Sprintf("%q", slices.Concat([]string{form.Key, form.Title, form.Notes}, chosenRuns(form)))
	p, mistake := postmortem.New(view, form.Title, form.Notes, visitorOf(c).name, s.query.Now(), sending)
	if mistake != nil {
		form.Problem = mistake.Error()
		return s.postmortemForm(c.Status(http.StatusBadRequest), form)
	}
	_, err = s.query.Postmortem(ctx, p.ID)
	if errors.Is(err, query.ErrNotFound) {
		err = s.freezeAndSave(ctx, p, view, chosenRuns(form))
	}
	if refusal, ok := errors.AsType[*fiber.Error](err); ok {
		form.Problem = refusal.Message
		return s.postmortemForm(c.Status(refusal.Code), form)
	}
	if err != nil {
		return err
	}
	return c.Redirect(api.PostmortemPage.Path(p.ID), http.StatusSeeOther)
}

// chosenRuns returns the ids that were ticked, and those typed one a line.
func chosenRuns(form views.PostmortemForm) []string {
	ids := slices.Clone(form.Chosen)
	for line := range strings.Lines(form.MoreRuns) {
		ids = append(ids, strings.TrimSpace(line))
	}
	return distinct(ids)
}

// distinct drops empty and repeated ids, and keeps the order.
func distinct(ids []string) []string {
	seen := map[string]bool{"": true}
	return slices.DeleteFunc(ids, func(id string) bool {
		repeated := seen[id]
		seen[id] = true
		return repeated
	})
}

func (s *Server) postmortemPage(c *fiber.Ctx) error { return s.renderPostmortem(c, nil) }

// renderPostmortem takes the correction that was just refused, if one was.
func (s *Server) renderPostmortem(c *fiber.Ctx, refused *views.PostmortemForm) error {
	p, err := s.query.Postmortem(c.UserContext(), c.Params("id"))
	if err != nil {
		return err
	}
	page := s.page(c, p.Title)
	// Judging runs again changes nothing here.
	page.Rejudging = 0
	return render(c, views.PostmortemPage(page, p, *cmp.Or(refused, &views.PostmortemForm{Title: p.Title, Notes: p.Notes})))
}

func (s *Server) correctPostmortem(c *fiber.Ctx) error {
	form := views.PostmortemForm{Title: c.FormValue("title"), Notes: c.FormValue("notes")}
	err := s.writer.CorrectPostmortem(c.UserContext(), c.Params("id"), form.Title, form.Notes)
	if refusal, ok := errors.AsType[*ingest.Refusal](err); ok {
		form.Problem = refusal.Error()
		return s.renderPostmortem(c.Status(http.StatusBadRequest), &form)
	}
	if err != nil {
		return err
	}
	return c.Redirect(api.PostmortemPage.Path(c.Params("id")), http.StatusSeeOther)
}

func (s *Server) postmortemMarkdown(c *fiber.Ctx) error {
	p, err := s.query.Postmortem(c.UserContext(), c.Params("id"))
	if err != nil {
		return err
	}
	c.Attachment("postmortem-" + p.ID + ".md")
	c.Set(fiber.HeaderContentType, "text/markdown; charset=utf-8")
	return c.SendString(views.PostmortemMarkdown(c.BaseURL(), p))
}

func (s *Server) deletePostmortem(c *fiber.Ctx) error {
	if err := s.writer.DeletePostmortem(c.UserContext(), c.Params("id")); err != nil {
		return err
	}
	return c.Redirect(api.PostmortemsPage.Path(), http.StatusSeeOther)
}
