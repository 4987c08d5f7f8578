package web

import (
	"errors"
	"net/http"
	"slices"

	"github.com/gofiber/fiber/v2"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/problem"
	"github.com/skilltriage/skilltriage/internal/views"
)

func (s *Server) mountProblems(r router) {
	r.Get(api.ProblemsPage, s.problemsPage)
	r.Get(api.ProblemPage, s.problemPage)
	r.Post(api.ProblemPage, s.editProblemForm)
	r.Get(api.ProblemMarkdown, s.problemMarkdown)
	r.Get(api.ProblemsRoute, s.listProblems, filters, "state")
	r.Get(api.ProblemRoute, s.getProblem, filters)
	r.Post(api.ProblemRoute, s.postProblem)
}

// stateParam returns the state that a request asks for, which may be none.
func stateParam(c *fiber.Ctx) (problem.State, error) {
	state := problem.State(c.Query("state"))
	if state != "" && !slices.Contains(problem.States(), state) {
		return "", badRequest("parameter state: %.64q is not one of open, regressed, resolved, ignored", state)
	}
	return state, nil
}

func (s *Server) problemsPage(c *fiber.Ctx) error {
	f, err := s.pageFilter(c)
	if err != nil {
		return err
	}
	state, err := stateParam(c)
	if err != nil {
		return err
	}
	d, reads := views.ProblemsData{Filter: f, State: state}, s.reads(c.UserContext())
	reads.choices(&d.Choices, f)
	need(reads, &d.Problems, s.query.Problems, f)
	if err := reads.Wait(); err != nil {
		return err
	}
	return render(c, views.Problems(s.page(c, "Problems"), d))
}

func (s *Server) listProblems(c *fiber.Ctx) error {
	f, err := s.apiFilter(c)
	if err != nil {
		return err
	}
	state, err := stateParam(c)
	if err != nil {
		return err
	}
	problems, err := s.query.Problems(c.UserContext(), f)
	if err != nil {
		return err
	}
	return c.JSON(api.ProblemsReply{Problems: slices.DeleteFunc(problems, func(p api.Problem) bool { return state != "" && p.State != state })})
}

// problemFilter returns the problem in the path, and the request's filter for that problem's skill.
func (s *Server) problemFilter(c *fiber.Ctx, filter func(*fiber.Ctx) (api.Filter, error)) (problem.Key, api.Filter, error) {
	f, err := filter(c)
	if err != nil {
		return problem.Key{}, f, err
	}
	key, err := s.query.ProblemKey(c.UserContext(), c.Params("id"))
	return key, f.AnyOutcome().WithSkill(key.Skill), err
}

func (s *Server) problemPage(c *fiber.Ctx) error { return s.renderProblem(c, views.ProblemData{}) }

func (s *Server) renderProblem(c *fiber.Ctx, d views.ProblemData) error {
	key, f, err := s.problemFilter(c, s.pageFilter)
	if err != nil {
		return err
	}
	d.Filter, d.Releases = f, s.query.Releases(key.Skill)
	reads := s.reads(c.UserContext())
	reads.choices(&d.Choices, f)
	need(reads, &d.ProblemReport, with(s.query.ProblemReport, key), f)
	panel(reads, &d.Changes, with(s.query.Drops, changesShown), f)
	if err := reads.Wait(); err != nil {
		return err
	}
	return render(c, views.Problem(s.page(c, d.Title), d))
}

func (s *Server) problemMarkdown(c *fiber.Ctx) error {
	key, f, err := s.problemFilter(c, s.pageFilter)
	if err != nil {
		return err
	}
	report, err := s.query.ProblemReport(c.UserContext(), f, key)
	if err != nil {
		return err
	}
	c.Set(fiber.HeaderContentType, "text/markdown; charset=utf-8")
	return c.SendString(views.ProblemBrief(c.BaseURL(), f, report))
}

func (s *Server) getProblem(c *fiber.Ctx) error {
	key, f, err := s.problemFilter(c, s.apiFilter)
	if err != nil {
		return err
	}
	report, err := s.query.ProblemReport(c.UserContext(), f, key)
	if err != nil {
		return err
	}
	return c.JSON(report)
}

func (s *Server) postProblem(c *fiber.Ctx) error {
	var edit problem.Edit
	if err := decodeJSON(c, &edit); err != nil {
		return err
	}
	if edit == (problem.Edit{}) {
		return badRequest("give state, version, owner, note or remove_note")
	}
	key, err := s.editProblem(c, edit)
	if err != nil {
		return err
	}
	p, err := s.query.Problem(c.UserContext(), api.Filter{}, key)
	if err != nil {
		return err
	}
	return c.JSON(p)
}

// editProblemForm answers a mistake with the page and the form as it was sent.
func (s *Server) editProblemForm(c *fiber.Ctx) error {
	sent := formValues(c)
	edit := problem.Edit{State: problem.State(sent.Get("state")), Version: sent.Get("version"), RemoveNote: sent.Get("remove_note")}
	if sent.Has("owner") {
		edit.Owner = new(sent.Get("owner"))
	}
	if sent.Has("note") {
		edit.Note = new(sent.Get("note"))
	}
	key, err := s.editProblem(c, edit)
	if mistake, ok := errors.AsType[*problem.Mistake](err); ok {
		return s.renderProblem(c.Status(http.StatusBadRequest), views.ProblemData{Mistake: mistake, Sent: sent})
	}
	if err != nil {
		return err
	}
	return c.Redirect(api.ProblemPage.URL(queryValues(c), key.ID()), http.StatusSeeOther)
}

func (s *Server) editProblem(c *fiber.Ctx, edit problem.Edit) (problem.Key, error) {
	ctx := c.UserContext()
	key, err := s.query.ProblemKey(ctx, c.Params("id"))
	if err != nil {
		return key, err
	}
	now, err := s.query.NewResolution(ctx, key, edit.Version, visitorOf(c).name)
	if err != nil {
		return key, err
	}
	// A regression that nothing has stored yet must not pass for the fix that is claimed again.
	update, err := s.query.TestFix(ctx, key)
	if err != nil {
		return key, err
	}
	return key, s.writer.EditProblem(ctx, key, func(r *problem.Record) error {
		if update != nil && (edit.State == problem.Resolved || edit.Version != "") {
			update(r)
		}
		return r.Apply(edit, now)
	})
}
