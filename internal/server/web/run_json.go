package web

import (
	"github.com/gofiber/fiber/v2"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/rule"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

func (s *Server) runJSON(c *fiber.Ctx) error {
	id, err := pathParam(c, "id")
	if err != nil {
		return err
	}
	r, err := s.query.Run(c.UserContext(), id)
	if err != nil {
		return err
	}
	reply := api.RunReply{Run: r.Run, Verdicts: []api.VerdictReply{}, Marks: append([]triage.Mark{}, r.Marks...), Received: r.Received}
	for i := range r.Verdicts {
		reply.Verdicts = append(reply.Verdicts, s.newVerdictReply(&r.Verdicts[i]))
	}
	return c.JSON(reply)
}

func (s *Server) newVerdictReply(v *triage.Verdict) api.VerdictReply {
	reply := api.VerdictReply{
		Skill: v.Skill, Bucket: v.Bucket, Cause: v.Cause, Stale: v.Stale, Rule: v.Rule, Call: v.Call, Explanation: v.Explanation(),
		FromText: v.DerivedFrom() != "", CallRun: v.CallRun, Project: v.Project, Fix: v.Fix(), Rival: v.Rival, Version: v.Version, Loaded: v.Loaded, Verified: v.Resolution.Verified(), Reported: v.Reported,
		NeededBy: v.Need, RuleInText: v.QuoteSeen, Activation: v.Activation, Compliance: v.Compliance, Rules: []api.OutcomeReply{},
		StaleKnown: s.query.StaleKnown(v),
	}
	if v.Current != nil {
		reply.CurrentVersion = v.Current.Label
	}
	if v.Injection != nil {
		reply.Recovered = v.Injection.Recovered
	}
	for _, o := range v.Outcomes {
		reply.Rules = append(reply.Rules, api.OutcomeReply{
			Rule: o.Rule, Result: o.Result, Explanation: triage.Account(&o),
			Attempt: callOf(o.Attempt, o.Turn), Action: callOf(o.Action, o.Turn), Since: callOf(o.Since, o.Turn), Doubt: callOf(o.Unsure(), o.Turn),
		})
	}
	return reply
}

func callOf(e rule.Event, turn int) *api.CallReply {
	if e.Call == nil {
		return nil
	}
	if e.Turn() == turn {
		return &api.CallReply{Call: e.Call.I}
	}
	return &api.CallReply{Call: e.Call.I, RunID: e.Run().ID}
}
