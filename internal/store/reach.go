package store

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/rule"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/safe"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// Reach is the runs whose verdicts a job can change: those that any of its fields takes in.
type Reach struct {
	// All stands for every run that has or could have a verdict for the skill.
	All bool `ch:"whole"`
	// Requests are the keys of requests that were labelled.
	Requests []uint64 `ch:"requests"`

	// The other fields each take in whole sessions. Since takes those with a run at that time or later, unless it is zero.
	Since time.Time `ch:"-"`
	// Versions take those with a triage.TextRef that one of them explains, and Tokens those with one of the token counts.
	Versions []triage.Successor `ch:"-"`
	Tokens   []int              `ch:"-"`
}

// HasSessions reports whether the reach takes in some sessions, and not all.
func (r Reach) HasSessions() bool { return !r.All && (!r.Since.IsZero() || len(r.Tokens) > 0) }

// ReachOf returns the reach of new versions.
func ReachOf(versions []triage.Successor) (reach Reach) {
	for _, v := range versions {
		reach = reach.join(Reach{Since: v.PublishedAt, Versions: []triage.Successor{v}})
	}
	return reach
}

func (r Reach) join(other Reach) Reach {
	if r.Since.IsZero() || !other.Since.IsZero() && other.Since.Before(r.Since) {
		r.Since = other.Since
	}
	r.All, r.Requests = r.All || other.All, slices.Concat(r.Requests, other.Requests)
	r.Versions, r.Tokens = slices.Concat(r.Versions, other.Versions), slices.Concat(r.Tokens, other.Tokens)
	return r
}

// packTextRefs returns the column text_refs. It packs in w, which it leaves empty.
func packTextRefs(r *run.Record, w *fieldWriter) (packed []string) {
	for _, ref := range triage.TextRefs(r) {
		for _, text := range [...]string{ref.Skill, ref.Hash, ref.Version, ref.VersionID, ref.RequestedVersion, ref.Sentinel} {
			w.text(text)
		}
		w.number(ref.Tokens)
		if ref.BodySeen {
			w.text("body")
		}
		packed = append(packed, w.take())
	}
	return packed
}

func unpackTextRef(fields fieldReader) (ref triage.TextRef) {
	for _, text := range [...]*string{&ref.Skill, &ref.Hash, &ref.Version, &ref.VersionID, &ref.RequestedVersion, &ref.Sentinel} {
		*text = fields.text()
	}
	ref.Tokens, _ = fields.number()
	ref.BodySeen = fields.text() != ""
	return ref
}

// SessionsReached returns the sessions that the jobs take in by time and by what their runs say of texts. It is not nil.
func (s *Store) SessionsReached(ctx context.Context, catalog *triage.Catalog, jobs Jobs) ([]run.SessionKey, error) {
	var all Reach
	var names []string
	related := map[string][]string{}
	for name, job := range jobs {
		all = all.join(job.Reach)
		if len(job.Versions) > 0 {
			related[name] = catalog.Related(name)
			names = append(names, related[name]...)
		}
	}
	sessions, err := s.sessionsSince(ctx, all.Since)
	if err == nil && len(all.Versions)+len(all.Tokens) > 0 {
		var more []run.SessionKey
		more, err = s.sessionsByTextRef(ctx, names, func(ref triage.TextRef) bool {
			return slices.Contains(all.Tokens, ref.Tokens) || slices.ContainsFunc(all.Versions, func(v triage.Successor) bool {
				return (ref.Skill == "" || slices.Contains(related[v.Skill], ref.Skill)) && v.Explains(ref)
			})
		})
		sessions = append(sessions, more...)
	}
	if err != nil {
		return nil, fmt.Errorf("find sessions to judge again: %w", err)
	}
	return append([]run.SessionKey{}, sessions...), nil
}

func (s *Store) sessionsSince(ctx context.Context, since time.Time) ([]run.SessionKey, error) {
	if since.IsZero() {
		return nil, nil
	}
	return clickhouse.Column[run.SessionKey](ctx, s.db, `SELECT DISTINCT thread FROM run_index WHERE ts >= {since:DateTime64(3, 'UTC')}`,
		clickhouse.Params{"since": since})
}

// sessionsByTextRef looks among the runs that name one of the skills or have hints. Runs share their refs, so each is
// tried once. A run that was stored without its refs may have any.
func (s *Store) sessionsByTextRef(ctx context.Context, skills []string, wanted func(triage.TextRef) bool) ([]run.SessionKey, error) {
	const from = ` FROM runs PREWHERE has_hints OR hasAny(skills, {skills:Array(String)})`
	params := clickhouse.Params{"skills": append([]string{}, skills...)}
	refs, err := clickhouse.Column[string](ctx, s.db, `SELECT CAST(ref AS String) FROM (SELECT DISTINCT arrayJoin(text_refs) AS ref`+from+`)`, params)
	if err != nil {
		return nil, err
	}
	where := ` WHERE NOT has_text_refs`
	refs = slices.DeleteFunc(refs, func(packed string) bool { return !wanted(unpackTextRef(fieldReader(packed))) })
	if len(refs) > 0 {
		where, params["refs"] = where+` OR arrayExists(ref -> ref IN refs, text_refs)`, clickhouse.Set[string](refs)
	}
	return clickhouse.Column[run.SessionKey](ctx, s.db, `SELECT DISTINCT thread`+from+where, params)
}

// among returns a condition on the runs table that holds for the sessions or, if they are nil, for all.
func among(sessions []run.SessionKey, params clickhouse.Params) string {
	if sessions == nil {
		return `true`
	}
	params["sessions"] = clickhouse.Set[run.SessionKey](sessions)
	return `thread IN sessions`
}

// Candidate is a run to judge again.
type Candidate struct {
	Session run.SessionKey
	ID      string
}

// Candidates returns, by session, the runs that have or could have a verdict for one of the skills: those that name it,
// have a verdict, mark or label for it, or hold a literal of one of its guarded actions, and the other turns of their
// sessions, into which a load can be carried. It leaves out the runs with hints, and looks only in the given
// sessions unless those are nil.
func (s *Store) Candidates(ctx context.Context, skills []triage.Skill, sessions []run.SessionKey) ([]Candidate, error) {
	if len(skills) == 0 {
		return nil, nil
	}
	var names []string
	var triggers []rule.Matchers
	params, mayAct := clickhouse.Params{}, `true`
	for _, k := range skills {
		names = append(names, k.Name)
		for _, set := range k.RuleSets() {
			triggers = append(triggers, set.Triggers()...)
		}
	}
	// A description that cannot be read must not keep the pass from ending. Any run may then be one to judge.
	_ = safe.Call(func() error {
		for _, name := range names {
			triggers = append(triggers, s.DerivedTriggers(name)...)
		}
		mayAct = MayHoldAction(triggers, params)
		return nil
	})
	params["skills"] = names
	where := `hasAny(skills, {skills:Array(String)})
		OR request_key IN (SELECT request_key FROM labels WHERE skill IN {skills:Array(String)})
		OR run_id GLOBAL IN (
			SELECT run_id FROM verdicts WHERE skill IN {skills:Array(String)} AND NOT selected AND NOT loaded
			UNION ALL SELECT run_id FROM marks WHERE skill IN {skills:Array(String)})`
	where += ` OR ` + mayAct
	return s.candidates(ctx, `NOT has_hints AND thread IN (SELECT thread FROM runs PREWHERE `+among(sessions, params)+` WHERE `+where+`)`, params)
}

// RunsWithRequests returns, by session, the runs that have one of the requests.
func (s *Store) RunsWithRequests(ctx context.Context, requests []uint64) ([]Candidate, error) {
	if len(requests) == 0 {
		return nil, nil
	}
	return s.candidates(ctx, `request_key IN requests`, clickhouse.Params{"requests": clickhouse.Set[uint64](requests)})
}

// RunsWithHints returns, by session, the runs whose loads are recovered from token counts or sentinels. It looks only in
// the given sessions, unless those are nil.
func (s *Store) RunsWithHints(ctx context.Context, sessions []run.SessionKey) ([]Candidate, error) {
	params := clickhouse.Params{}
	return s.candidates(ctx, `has_hints AND `+among(sessions, params), params)
}

// AllRuns returns every run, by session.
func (s *Store) AllRuns(ctx context.Context) ([]Candidate, error) {
	return s.candidates(ctx, `true`, nil)
}

func (s *Store) candidates(ctx context.Context, where string, params clickhouse.Params) ([]Candidate, error) {
	var found []Candidate
	var c Candidate
	err := s.db.Each(ctx, `SELECT thread, run_id FROM runs WHERE `+where+` ORDER BY thread, run_id`, params, func(scan clickhouse.Scan) error {
		err := scan(&c.Session, &c.ID)
		if len(found) == 0 || found[len(found)-1] != c {
			found = append(found, c)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("find runs to judge again: %w", err)
	}
	return found, nil
}
