package web

import (
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/rule"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

type runReply struct {
	Run      *run.Record    `json:"run"`
	Verdicts []verdictReply `json:"verdicts"`
	Marks    []triage.Mark  `json:"marks"`
	Received time.Time      `json:"received"`
}

type verdictReply struct {
	Skill       string        `json:"skill"`
	Bucket      triage.Bucket `json:"bucket"`
	Cause       cause.Cause   `json:"cause"`
	Stale       bool          `json:"stale"`
	Rule        string        `json:"rule"`
	Call        int           `json:"call"`
	Explanation string        `json:"explanation"`

	// StaleKnown is false where Stale is so only because the load, or its version, is not known.
	StaleKnown bool `json:"stale_known"`
	// CallRun is the run that made Call, if a later turn settled the verdict.
	CallRun string `json:"call_run_id,omitzero"`
	// FromText says that the verdict rests on a rule derived from the skill's text.
	FromText       bool           `json:"from_text,omitzero"`
	Project        string         `json:"project,omitzero"`
	Fix            string         `json:"fix,omitzero"`
	Rival          string         `json:"rival,omitzero"`
	Version        string         `json:"version,omitzero"`
	CurrentVersion string         `json:"current_version,omitzero"`
	Loaded         bool           `json:"loaded"`
	Verified       bool           `json:"verified"`
	Recovered      run.Recovery   `json:"recovered,omitzero"`
	Reported       bool           `json:"reported"`
	NeededBy       triage.Need    `json:"needed_by,omitzero"`
	RuleInText     triage.Answer  `json:"rule_in_text,omitzero"`
	Activation     triage.Tally   `json:"activation,omitzero"`
	Compliance     triage.Tally   `json:"compliance,omitzero"`
	Rules          []outcomeReply `json:"rules"`
}

type outcomeReply struct {
	Rule        string      `json:"rule"`
	Result      cause.Cause `json:"result"`
	Explanation string      `json:"explanation"`
	Attempt     *callReply  `json:"attempt,omitzero"`
	Action      *callReply  `json:"action,omitzero"`
	Since       *callReply  `json:"since,omitzero"`
	Doubt       *callReply  `json:"doubt,omitzero"`
}

// callReply names a call. It has a run id only if the call was made in another turn.
type callReply struct {
	Call  int    `json:"call"`
	RunID string `json:"run_id,omitzero"`
}

func (s *Server) runJSON(c *fiber.Ctx) error {
	id, err := pathParam(c, "id")
	if err != nil {
		return err
	}
	r, err := s.query.Run(c.UserContext(), id)
	if err != nil {
		return err
	}
	reply := runReply{Run: r.Run, Verdicts: []verdictReply{}, Marks: append([]triage.Mark{}, r.Marks...), Received: r.Received}
	for i := range r.Verdicts {
		reply.Verdicts = append(reply.Verdicts, s.newVerdictReply(&r.Verdicts[i]))
	}
	return c.JSON(reply)
}

func (s *Server) newVerdictReply(v *triage.Verdict) verdictReply {
	reply := verdictReply{
		Skill: v.Skill, Bucket: v.Bucket, Cause: v.Cause, Stale: v.Stale, Rule: v.Rule, Call: v.Call, Explanation: v.Explanation(),
		FromText: v.DerivedFrom() != "", CallRun: v.CallRun, Project: v.Project, Fix: v.Fix(), Rival: v.Rival, Version: v.Version, Loaded: v.Loaded, Verified: v.Resolution.Verified(), Reported: v.Reported,
		NeededBy: v.Need, RuleInText: v.QuoteSeen, Activation: v.Activation, Compliance: v.Compliance, Rules: []outcomeReply{},
		StaleKnown: s.query.StaleKnown(v),
	}
	if v.Current != nil {
		reply.CurrentVersion = v.Current.Label
	}
	if v.Injection != nil {
		reply.Recovered = v.Injection.Recovered
	}
	for _, o := range v.Outcomes {
		reply.Rules = append(reply.Rules, outcomeReply{
			o.Rule, o.Result, triage.Account(&o), callOf(o.Attempt, o.Turn), callOf(o.Action, o.Turn), callOf(o.Since, o.Turn), callOf(o.Unsure(), o.Turn),
		})
	}
	return reply
}

func callOf(e rule.Event, turn int) *callReply {
	if e.Call == nil {
		return nil
	}
	if e.Turn() == turn {
		return &callReply{Call: e.Call.I}
	}
	return &callReply{e.Call.I, e.Run().ID}
}
