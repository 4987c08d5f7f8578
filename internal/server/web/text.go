package web

import (
	"cmp"
	"fmt"
	"net/http"

	"github.com/gofiber/fiber/v2"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/coverage"
	"github.com/skilltriage/skilltriage/internal/ingest"
	"github.com/skilltriage/skilltriage/internal/query"
	"github.com/skilltriage/skilltriage/internal/views"
)

func (s *Server) mountText(r router) {
	r.Get(api.TextPage, s.textPage)
	r.Get(api.HighlightsPart, s.textHighlights)
	r.Post(api.TextPage, s.switchLine)
}

func (s *Server) textPage(c *fiber.Ctx) error {
	f, err := s.pageFilter(c)
	if err != nil {
		return err
	}
	d := views.TextData{Filter: f, Line: c.Query("line"), Group: coverage.Group(c.Query("show")), Progress: s.progressOf(f.Skill)}
	d.Projects, d.Project = s.query.Catalog().Projects(f.Skill), s.query.Copy(f).Project
	d.Text, err = s.query.SkillText(c.UserContext(), f)
	if err != nil {
		return err
	}
	reads := s.reads(c.UserContext())
	panel(reads, &d.Coverage, s.query.Coverage, f.AnyOutcome())
	reads.choices(&d.Choices, f)
	if err := reads.Wait(); err != nil {
		return err
	}
	page := s.page(c, "Text of "+f.Skill)
	if d.Progress != nil {
		page.Rejudging = 0
	}
	return render(c, views.SkillText(page, d))
}

// textHighlights answers with a part of the skill's page, which loads it apart because it judges runs anew.
func (s *Server) textHighlights(c *fiber.Ctx) error {
	f, err := s.pageFilter(c)
	if err != nil {
		return err
	}
	if !wantsPart(c) {
		return c.Redirect(api.TextURL(f.Skill, f), http.StatusSeeOther)
	}
	d, reads := views.TextData{Filter: f}, s.reads(c.UserContext())
	var text views.Fetched[coverage.Text]
	panel(reads, &text, s.query.SkillText, f)
	panel(reads, &d.Coverage, s.query.Coverage, f.AnyOutcome())
	if err := reads.Wait(); err != nil {
		return err
	}
	d.Text, d.Coverage.Err = text.Value, cmp.Or(text.Err, d.Coverage.Err)
	return render(c, views.Highlights(d))
}

// switchLine accepts a proposal or turns a certain rule off, by saving the skill's rules with that change.
func (s *Server) switchLine(c *fiber.Ctx) error {
	f, err := s.pageFilter(c)
	if err != nil {
		return err
	}
	text, err := s.query.SkillText(c.UserContext(), f)
	if err != nil {
		return err
	}
	id, on := cmp.Or(c.FormValue("accept"), c.FormValue("off")), c.FormValue("accept") != ""
	item := text.Item(id)
	if item == nil || !item.Checkable() {
		return fmt.Errorf("a line with the rule %q in the text of %q: %w", id, f.Skill, query.ErrNotFound)
	}
	if !item.Own && item.InForce != on {
		edit := item.TurnOff
		if on {
			edit = item.Accept
		}
		rules := ingest.Rules{Skill: f.Skill, Project: s.query.Copy(f).Project, Origin: api.RulesFromDashboard, Author: visitorOf(c).name}
		if err := s.writer.EditRules(c.UserContext(), rules, edit); err != nil {
			return err
		}
	}
	return c.Redirect(views.LineURL(f.Skill, f, id), http.StatusSeeOther)
}
