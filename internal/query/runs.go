package query

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/safe"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// excerptRunes is how much of a request a list carries.
const excerptRunes = 300

// runKey is a run's place in the list. The id orders runs of the same millisecond.
type runKey struct {
	Time time.Time `ch:"ts"`
	ID   string    `ch:"run_id"`
}

func (k runKey) cursor() string {
	return base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, "%d:%s", k.Time.UnixMilli(), k.ID))
}

func parseCursor(cursor string) (runKey, error) {
	text, decodeErr := base64.RawURLEncoding.DecodeString(cursor)
	millis, id, found := strings.Cut(string(text), ":")
	n, parseErr := strconv.ParseUint(millis, 10, 43)
	if decodeErr != nil || parseErr != nil || !found || api.CheckText("cursor", id) != nil {
		return runKey{}, &api.ParamError{Name: "cursor", Err: errors.New(`not the "next" of an earlier page`)}
	}
	return runKey{time.UnixMilli(int64(n)).UTC(), id}, nil
}

// Runs returns up to limit of f's runs, each with all its verdicts. The cursor is empty, or an earlier page's Next.
func (s *Service) Runs(ctx context.Context, f api.Filter, cursor string, limit int) (api.RunList, error) {
	var after *runKey
	if cursor != "" {
		key, err := parseCursor(cursor)
		if err != nil {
			return api.RunList{}, err
		}
		after, f = &key, f.Within(time.Time{}, key.Time.Add(time.Millisecond))
	}
	keys, err := s.runKeys(ctx, f, after, limit+1)
	if err != nil {
		return api.RunList{}, fmt.Errorf("list runs: %w", err)
	}
	var list api.RunList
	if len(keys) > limit {
		keys = keys[:limit]
		list.Next = keys[limit-1].cursor()
	}
	list.Runs, err = s.summaries(ctx, f, keys)
	if err != nil {
		return api.RunList{}, fmt.Errorf("read the listed runs: %w", err)
	}
	return list, nil
}

// runKeys finds the newest n runs without reading the whole of f's range.
func (s *Service) runKeys(ctx context.Context, f api.Filter, after *runKey, n int) ([]runKey, error) {
	var keys []runKey
	for part, err := range s.windows(ctx, f) {
		if err != nil {
			return nil, err
		}
		sc := s.runRows(part)
		if part.NarrowsVerdicts() {
			sc = s.verdictRows(part)
		}
		if after != nil {
			sc.params["after_ts"], sc.params["after_id"] = after.Time, after.ID
			sc.conditions = append(sc.conditions, `(ts < {after_ts:DateTime64(3, 'UTC')} OR run_id < {after_id:String})`)
		}
		sc.params["limit"] = n - len(keys)
		sql := `SELECT ts, run_id` + sc.from() + `GROUP BY ts, run_id HAVING sum(n) > 0 ORDER BY ts DESC, run_id DESC LIMIT {limit:UInt32}`
		var found []runKey
		if err := s.db.Select(ctx, &found, sql, sc.params); err != nil {
			return nil, err
		}
		keys = append(keys, found...)
		if len(keys) == n {
			break
		}
	}
	return keys, nil
}

// listedRows picks the rows of some runs. Their times let the primary key skip the rest of the table.
const listedRows = ` WHERE ts IN (SELECT fromUnixTimestamp64Milli(toInt64(value), 'UTC') FROM times) AND run_id IN ids `

func (s *Service) summaries(ctx context.Context, f api.Filter, keys []runKey) ([]api.RunSummary, error) {
	runs := make([]api.RunSummary, len(keys))
	if len(keys) == 0 {
		return runs, nil
	}
	byID := map[string]*api.RunSummary{}
	var ids clickhouse.Set[string]
	var times clickhouse.Set[uint64]
	for i, k := range keys {
		runs[i] = api.RunSummary{ID: k.ID, Time: k.Time.UTC(), Verdicts: []api.VerdictSummary{}}
		byID[k.ID], ids, times = &runs[i], append(ids, k.ID), append(times, uint64(k.Time.UnixMilli()))
	}
	params := clickhouse.Params{"ids": ids, "times": times}
	// Each of the two writes to fields of its own.
	group, ctx := safe.WithContext(ctx)
	group.Go(func() error { return s.addVerdicts(ctx, f, byID, maps.Clone(params)) })
	group.Go(func() error {
		threads, err := s.addIndexFields(ctx, byID, params)
		if err != nil {
			return err
		}
		requests, err := s.store.Requests(ctx, threads, ids)
		for id, request := range requests {
			byID[id].Request = oneLine(request)
		}
		return err
	})
	return runs, group.Wait()
}

// addIndexFields returns the runs' threads.
func (s *Service) addIndexFields(ctx context.Context, runs map[string]*api.RunSummary, params clickhouse.Params) (threads []run.SessionKey, err error) {
	sql := `SELECT run_id, thread, received, source, attrs, if(has_calls, call_count, NULL) FROM run_index` + listedRows + `GROUP BY ALL HAVING sum(n) > 0`
	err = s.db.Each(ctx, sql, params, func(scan clickhouse.Scan) error {
		var id, source, attrs string
		var thread run.SessionKey
		var received time.Time
		var calls *uint32
		if err := scan(&id, &thread, &received, &source, &attrs, &calls); err != nil {
			return err
		}
		r := runs[id]
		r.Received, r.Source, r.Calls, threads = received, run.Source(source), calls, append(threads, thread)
		return json.Unmarshal([]byte(attrs), &r.Attributes)
	})
	return threads, err
}

func (s *Service) addVerdicts(ctx context.Context, f api.Filter, runs map[string]*api.RunSummary, params clickhouse.Params) error {
	matches := scope{conditions: verdictConditions(f, params)}.where()
	sql := `SELECT run_id, skill, bucket, cause, rival, rule, version, stale, reported, loaded, toBool(` + matches + `) FROM verdicts` + listedRows +
		`GROUP BY ALL HAVING sum(n) > 0 ORDER BY skill`
	return s.db.Each(ctx, sql, params, func(scan clickhouse.Scan) error {
		var id string
		var k api.VerdictKind
		var matches bool
		err := scan(&id, &k.Skill, (*string)(&k.Bucket), (*string)(&k.Cause), &k.Rival, &k.Rule, &k.Version, &k.Stale, &k.Reported, &k.Loaded, &matches)
		if err != nil {
			return err
		}
		runs[id].Verdicts = append(runs[id].Verdicts, s.verdictSummary(&k, matches))
		return nil
	})
}

func (s *Service) verdictSummary(k *api.VerdictKind, matches bool) api.VerdictSummary {
	return api.VerdictSummary{
		Skill: k.Skill, Bucket: k.Bucket, Cause: k.Cause, Rival: k.Rival, Rule: k.Rule, Version: k.Version, Stale: k.Stale, Reported: k.Reported,
		StaleKnown: s.StaleKnown(&triage.Verdict{Skill: k.Skill, Bucket: k.Bucket, Version: k.Version, Stale: k.Stale, Loaded: k.Loaded}),
		Matches:    matches,
	}
}

// StaleKnown reports whether it is known if the agent had an old version: it had a published one, or none.
func (s *Service) StaleKnown(v *triage.Verdict) bool {
	if v.Loaded {
		return v.Stale || s.isPublished(v.Skill, v.Version)
	}
	return v.Bucket != triage.Unknown
}

func oneLine(text string) string {
	start := fmt.Sprintf("%.*s", excerptRunes, text)
	if len(start) < len(text) {
		start += "…"
	}
	return strings.Join(strings.Fields(start), " ")
}
