package web

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/gofiber/fiber/v2"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/ingest"
	"github.com/skilltriage/skilltriage/internal/query"
	"github.com/skilltriage/skilltriage/internal/views"
)

// markRun leads back to the verdict that the mark is about, and answers a mistake with the page and the note as it was sent.
func (s *Server) markRun(c *fiber.Ctx) error {
	id, f, err := runParams(c)
	if err != nil {
		return err
	}
	mark := triage.Mark{RunID: id, Kind: triage.MarkKind(c.FormValue("kind")), Skill: c.FormValue("about"), Note: c.FormValue("note")}
	if mark.Kind == triage.MarkNote {
		mark.Skill = ""
	}
	if mark.Skill == "" && c.Query("chosen") != "" {
		return s.renderRun(c.Status(http.StatusBadRequest), views.MarkForm{Note: mark.Note, SkillMistake: "Choose the skill that should have loaded."})
	}
	_, err = s.addMark(c, mark)
	if refusal, ok := errors.AsType[*ingest.Refusal](err); ok && !errors.Is(err, query.ErrNotFound) {
		return s.renderRun(c.Status(http.StatusBadRequest), views.MarkForm{Note: mark.Note, NoteMistake: "Not saved: " + refusal.Error() + "."})
	}
	switch {
	case err != nil:
		return err
	case mark.Skill == "":
		return c.Redirect(api.VerdictURL(id, f)+"#marks", http.StatusSeeOther)
	}
	return c.Redirect(api.VerdictURL(id, f.WithSkill(mark.Skill)), http.StatusSeeOther)
}

// addMark gives a dispute the verdict that it is about, so that it lapses when the run is judged otherwise.
func (s *Server) addMark(c *fiber.Ctx, mark triage.Mark) (triage.Mark, error) {
	mark.Author = visitorOf(c).name
	if mark.Kind == triage.MarkDispute {
		r, err := s.query.Run(c.UserContext(), mark.RunID)
		if err != nil {
			return mark, err
		}
		v := r.Verdict(strings.TrimSpace(mark.Skill))
		if v == nil || !v.CanBeDisputed() && v.Disputed == nil {
			return mark, &ingest.Refusal{Err: fmt.Errorf("the run has no verdict on %.256q that says anything to dispute", mark.Skill)}
		}
		mark.Verdict = v.Claim()
	}
	return s.writer.AddMark(c.UserContext(), mark)
}

func (s *Server) unmarkRun(c *fiber.Ctx) error {
	id, f, err := runParams(c)
	if err != nil {
		return err
	}
	if err := s.writer.RemoveMark(c.UserContext(), id, c.FormValue("mark")); err != nil {
		return err
	}
	return c.Redirect(api.VerdictURL(id, f), http.StatusSeeOther)
}
