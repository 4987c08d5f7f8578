package query

import (
	"context"
	"crypto/sha256"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/store"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// verdictCounts is the one read behind every count of verdicts. It leaves out the fields of f that a kind has, the skill
// aside, so that all of a page's panels share it. The caller picks among the kinds with f.Matcher.
func (s *Service) verdictCounts(ctx context.Context, f api.Filter, step api.Step) (counts[api.VerdictKind], error) {
	const columns = `skill, version, current_version, rival, rule, bucket, cause, via, stale, loaded, reported, activation, compliance, outcomes`
	return counting[api.VerdictKind]{
		name: "verdicts", columns: columns,
		targets: func(k *api.VerdictKind) []any {
			return []any{
				&k.Skill, &k.Version, &k.Current, &k.Rival, &k.Rule, (*string)(&k.Bucket), (*string)(&k.Cause), (*string)(&k.Via),
				&k.Stale, &k.Loaded, &k.Reported, (*string)(&k.Activation), (*string)(&k.Compliance), &k.Outcomes,
			}
		},
		rows: func(f api.Filter) (string, clickhouse.Params) {
			sc := s.verdictDays(f)
			if step == api.Hour {
				sc = s.verdictHours(f)
			} else if !wholeHours(f) && inHourlyRollup(f) {
				return s.verdictHoursAndEdges(f, columns)
			}
			return sc.from(), sc.params
		},
		written: func(w store.Write, add func(api.VerdictKind, writtenRow)) {
			for i := range w.Verdicts {
				if v := &w.Verdicts[i]; f.Skill == "" || v.Skill == f.Skill {
					add(kindOf(v), writtenVerdict(v))
				}
			}
		},
		key: func(k api.VerdictKind) any {
			k.Outcomes = append([]string{}, k.Outcomes...)
			return sha256.Sum256(fmt.Appendf(nil, "%#v", k))
		},
	}.count(ctx, s, f.Without(api.Field.InRollups).WithSkill(f.Skill), step)
}

func kindOf(v *store.VerdictRow) api.VerdictKind {
	return api.VerdictKind{
		Skill: v.Skill, Version: v.Version, Current: v.Current, Rival: v.Rival, Rule: v.Rule,
		Bucket: triage.Bucket(v.Bucket), Cause: cause.Cause(v.Cause), Via: run.Via(v.Via), Stale: v.Stale, Loaded: v.Loaded, Reported: v.Reported,
		Activation: triage.Tally(v.Activation), Compliance: triage.Tally(v.Compliance), Outcomes: v.Outcomes,
	}
}

// verdictKind counts the verdicts of a filter that are of one kind.
type verdictKind struct {
	*api.VerdictKind
	count int64
	// first and last are the starts of the first and the last day that have any.
	first, last time.Time
}

// verdictKinds counts f's verdicts over its whole range.
func (s *Service) verdictKinds(ctx context.Context, f api.Filter) ([]verdictKind, error) {
	c, err := s.verdictCounts(ctx, f, api.Day)
	kinds := make([]verdictKind, len(c.kinds))
	for _, p := range c.periods {
		for _, one := range p.counts {
			k := &kinds[one.kind]
			if k.count == 0 {
				k.VerdictKind, k.first = &c.kinds[one.kind], p.start
			}
			k.count, k.last = k.count+one.n, p.start
		}
	}
	matches := f.Matcher()
	return slices.DeleteFunc(kinds, func(k verdictKind) bool { return k.count == 0 || !matches(k.VerdictKind) }), err
}

// eachOutcome yields how each rule ended in the verdicts of a kind.
func eachOutcome(k *api.VerdictKind) iter.Seq2[string, cause.Cause] {
	return func(yield func(rule string, result cause.Cause) bool) {
		for _, outcome := range k.Outcomes {
			result, rule, _ := strings.Cut(outcome, ":")
			if !yield(rule, cause.Cause(result)) {
				return
			}
		}
	}
}

// resultOf returns how a rule ended in the verdicts of a kind, or nothing if it has no outcome there.
func resultOf(rule string, k *api.VerdictKind) cause.Cause {
	for id, result := range eachOutcome(k) {
		if id == rule {
			return result
		}
	}
	return ""
}
