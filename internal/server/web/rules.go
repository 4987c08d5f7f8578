package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/gofiber/fiber/v2"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/rule"
	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/ingest"
	"github.com/skilltriage/skilltriage/internal/query"
	"github.com/skilltriage/skilltriage/internal/views"
)

func (s *Server) mountRules(r router) {
	r.Get(api.RulesPage, s.rulesPage)
	r.Post(api.BacktestForm, s.rulesPage)
	r.Post(api.RulesPage, s.saveRules)
	r.Get(api.RulesProgressPart, s.rulesProgress)
	r.Get(api.RulesRoute, s.getRules, "project")
	r.Post(api.BacktestRoute, s.backtestJSON, filters, "project", "runs")
}

// rulesPage shows the editor with the backtest of its draft. It changes nothing, also when a long draft is posted.
func (s *Server) rulesPage(c *fiber.Ctx) error {
	e, err := s.rulesEditor(c)
	if err != nil {
		return err
	}
	if add := c.FormValue("add"); add != "" && e.Mistakes == nil {
		if err := s.addCommand(&e, add); err != nil {
			return err
		}
	}
	switch href, fits := e.URL(); {
	case wantsPart(c):
		c.Set("HX-Replace-Url", href)
	case fits && (!isRead(c) || c.FormValue("add") != ""):
		return c.Redirect(href+"#editor", http.StatusSeeOther)
	}
	return s.renderRules(c, e)
}

// rulesEditor reads the editor's state. Its text is the draft that was sent, or the rule set named, or the one in use.
func (s *Server) rulesEditor(c *fiber.Ctx) (e views.RulesEditor, err error) {
	e.Filter, err = s.pageFilter(c)
	if err != nil {
		return e, err
	}
	if err := checkName("the skill's name", e.Filter.Skill); err != nil {
		return e, err
	}
	e.Projects, e.Project = s.query.Catalog().Projects(e.Filter.Skill), s.query.Copy(e.Filter).Project
	e.Sets, err = s.query.RuleSets(c.UserContext(), e.Filter.Skill, e.Project)
	if err != nil {
		return e, err
	}
	e.Base = cmp.Or(c.FormValue("base"), e.InUse().ID)
	switch named := c.FormValue("set"); {
	case named != "":
		i := slices.IndexFunc(e.Sets, func(set api.RuleSet) bool { return set.ID == named })
		if i < 0 {
			return e, fmt.Errorf("rule set %q of %q: %w", named, e.Filter.Skill, query.ErrNotFound)
		}
		e.SetDraft(e.Sets[i].Source)
	case c.Request().PostArgs().Has("draft") || c.Request().URI().QueryArgs().Has("draft"):
		e.SetDraft(rule.Text([]byte(c.FormValue("draft"))))
	default:
		e.SetDraft(e.InUse().Source)
	}
	return e, nil
}

// addCommand applies a button of the list of commands, whose value is "role:command".
// The command is the new rule's quote too, if the skill's text has it.
func (s *Server) addCommand(e *views.RulesEditor, button string) error {
	role, command, _ := strings.Cut(button, ":")
	quote := ""
	current := s.query.Copy(e.Filter).History.Current(s.query.Now())
	if current != nil && skill.FindQuotes(current.Body, []string{command}) != nil {
		quote = command
	}
	draft, err := rule.AddCommand(e.Draft, rule.Role(role), command, quote)
	if err != nil {
		return badRequest("add %q to the rules: %v", command, err)
	}
	e.SetDraft(draft)
	return nil
}

func (s *Server) renderRules(c *fiber.Ctx, e views.RulesEditor) error {
	// Asked first, so that figures which were read during a pass are not shown as its result.
	e.Progress = s.progressOf(e.Filter.Skill)
	reads := s.reads(c.UserContext())
	// A draft with mistakes cannot be tried, but the commands to start from are still of use.
	panel(reads, &e.Backtest, with(s.query.Backtest, query.Draft{Rules: e.Rules, Project: e.Project}), e.Filter)
	if !wantsPart(c) {
		panel(reads, &e.Text, s.query.SkillText, e.Filter)
	}
	reads.choices(&e.Choices, e.Filter)
	if err := reads.Wait(); err != nil {
		return err
	}
	e.Saved, e.Partial = c.Query("saved") != "", wantsPart(c)

	page := s.page(c, "Rules of "+e.Filter.Skill)
	href, _ := e.URL()
	here, err := url.Parse(href)
	if err != nil {
		return err
	}
	page.URL = *here
	if e.Progress != nil && !e.Edited() {
		page.Rejudging = 0
	}
	return render(c, views.Rules(page, e), views.BacktestFragment)
}

// saveRules saves the draft or restores an earlier set, unless the rules changed after the editor was opened.
func (s *Server) saveRules(c *fiber.Ctx) error {
	if form := c.Request().PostArgs(); !form.Has("draft") && !form.Has("set") {
		return badRequest("send the rules as draft, or name an earlier set")
	}
	e, err := s.rulesEditor(c)
	if err != nil {
		return err
	}
	if latest := e.InUse().ID; e.Base != latest && e.Edited() {
		e.Base, e.Overtaken = latest, true
		return s.renderRules(c.Status(http.StatusConflict), e)
	}
	rules := ingest.Rules{Skill: e.Filter.Skill, Project: e.Project, Source: []byte(e.Draft), Origin: api.RulesFromDashboard, Author: visitorOf(c).name}
	_, err = s.writer.PutRules(c.UserContext(), rules)
	if _, mistaken := errors.AsType[rule.Mistakes](err); mistaken {
		e.Refused = true
		return s.renderRules(c.Status(http.StatusBadRequest), e)
	}
	if err != nil {
		return err
	}
	return c.Redirect(e.SavedURL(), http.StatusSeeOther)
}

// progressOf returns how far re-judging has got, or nil once the skill's verdicts show its rules.
func (s *Server) progressOf(name string) *views.Rejudging {
	progress := s.writer.Progress()
	if !progress.Concerns(name) {
		return nil
	}
	return &views.Rejudging{Done: progress.Done, Total: progress.Total}
}

func (s *Server) rulesProgress(c *fiber.Ctx) error {
	f, err := parseFilter(c)
	if err != nil {
		return err
	}
	f.Skill, err = skillParam(c)
	if err != nil {
		return err
	}
	progress := s.progressOf(f.Skill)
	switch {
	case !wantsPart(c):
		return c.Redirect(api.RulesURL(f.Skill, f), http.StatusSeeOther)
	case progress == nil:
		// The totals on the page are from before the pass.
		c.Set("HX-Refresh", "true")
		return render(c, views.Rejudged(f))
	}
	return render(c, views.RejudgingProgress(f, *progress))
}

// maxBacktestRuns bounds the runs that one backtest holds in memory.
const maxBacktestRuns = 10_000

func (s *Server) backtestJSON(c *fiber.Ctx) error {
	f, err := s.apiFilter(c)
	if err != nil {
		return err
	}
	f.Skill, err = skillParam(c)
	if err != nil {
		return err
	}
	draft := query.Draft{Project: c.Query("project"), Runs: c.QueryInt("runs", api.BacktestRuns)}
	if draft.Runs < 1 || draft.Runs > maxBacktestRuns {
		return badRequest("runs: want a number from 1 to %d", maxBacktestRuns)
	}
	draft.Rules, err = rule.Parse(rawBody(c))
	if err != nil {
		return &ingest.Refusal{Err: err}
	}
	report, err := s.query.Backtest(c.UserContext(), f, draft)
	if err != nil {
		return err
	}
	return c.JSON(report)
}

func (s *Server) getRules(c *fiber.Ctx) error {
	name, err := skillParam(c)
	if err != nil {
		return err
	}
	sets, err := s.query.RuleSets(c.UserContext(), name, c.Query("project"))
	if err != nil {
		return err
	}
	if len(sets) == 0 {
		return fmt.Errorf("rules of %q: %w", name, query.ErrNotFound)
	}
	reply := api.RulesReply{RuleSet: sets[0], Rules: []api.RuleReply{}, Earlier: sets[1:]}
	for _, r := range s.query.Catalog().Copy(name, sets[0].Project).Rules.All() {
		reply.Rules = append(reply.Rules, api.RuleReply{ID: r.ID, Quotes: r.Quotes, Description: r.Describe().String()})
	}
	return c.JSON(reply)
}
