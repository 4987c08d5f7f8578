package query

import (
	"context"
	"fmt"
	"slices"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// Texts returns the texts that bear on one of r's verdicts.
func (s *Service) Texts(ctx context.Context, r api.JudgedRun, v *triage.Verdict) (api.Texts, error) {
	var texts api.Texts
	var err error
	if v.Current != nil {
		texts.Current = api.SkillText{Label: v.Current.Label, Body: v.Current.Body}
	}
	texts.Had, err = s.textHad(ctx, v)
	if err == nil && v.Current == nil && texts.Had.Observed {
		texts.Previous, err = s.textBefore(ctx, r, v)
	}
	if err != nil {
		return api.Texts{}, fmt.Errorf("read the texts of %q: %w", v.Skill, err)
	}
	return texts, nil
}

// textHad prefers the published file, which has the frontmatter, if that is what the agent was given.
func (s *Service) textHad(ctx context.Context, v *triage.Verdict) (api.SkillText, error) {
	in := v.Injection
	var published api.SkillText
	if v.Had != nil && (in == nil || !in.Partial) {
		published = api.SkillText{Label: v.Had.Label, Body: v.Had.Body}
	}
	asPublished := published.Body != "" && v.Resolution != triage.ByTemplate && v.Resolution != triage.ByLikeness
	if asPublished || in == nil || in.BodySHA256 == "" {
		return published, nil
	}
	bodies, err := s.store.Bodies(ctx, []string{in.BodySHA256})
	body := skill.Canonical(bodies[in.BodySHA256])
	if body == "" {
		return published, err
	}
	return api.SkillText{Label: v.Version, Body: body, Observed: true}, err
}

// textsTried bounds the search for an earlier body. Those that held a user's arguments may have expired.
const textsTried = 10

func (s *Service) textBefore(ctx context.Context, r api.JudgedRun, v *triage.Verdict) (api.SkillText, error) {
	hashes, err := clickhouse.Column[string](ctx, s.db, `SELECT injected_sha FROM verdicts
		WHERE skill = {skill:String} AND ts <= {at:DateTime64(3, 'UTC')} AND injected_sha != ''
		GROUP BY injected_sha HAVING sum(n) > 0 ORDER BY min(ts) DESC, injected_sha`,
		clickhouse.Params{"skill": v.Skill, "at": r.Run.Time})
	if err != nil {
		return api.SkillText{}, err
	}
	hashes = hashes[slices.Index(hashes, v.Facts.InjectedSHA)+1:]
	hashes = hashes[:min(len(hashes), textsTried)]
	bodies, err := s.store.Bodies(ctx, hashes)
	for _, hash := range hashes {
		if body, ok := bodies[hash]; ok {
			return api.SkillText{Label: triage.ObservedPrefix + hash[:12], Body: skill.Canonical(body), Observed: true}, nil
		}
	}
	return api.SkillText{}, err
}
