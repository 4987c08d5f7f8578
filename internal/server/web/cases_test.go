package web_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

const caseSkillPath = "/api/v1/skills/deploy-release"

type caseVerdict struct {
	Skill, Bucket, Cause string
	Stale                *bool
}

type verdictCase struct {
	Name string
	Want *caseVerdict
	Run  json.RawMessage
}

func (c verdictCase) runID() string {
	var r struct {
		ID string `json:"run_id"`
	}
	_ = json.Unmarshal(c.Run, &r)
	return r.ID
}

// arrival is one request of those that build up a server's knowledge.
type arrival struct {
	method, path string
	body         any
}

// readCases returns the cases of deploy-release, and the requests that send its versions and rules.
func readCases(t *testing.T) (cases []verdictCase, skill []arrival) {
	t.Helper()
	read := func(name string) []byte {
		data, err := os.ReadFile("../../core/triage/testdata/deploy-release/" + name)
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	for line := range bytes.Lines(read("cases.jsonl")) {
		var c verdictCase
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		cases = append(cases, c)
	}
	for line := range bytes.Lines(read("versions.jsonl")) {
		skill = append(skill, arrival{http.MethodPost, caseSkillPath + "/versions", line})
	}
	return cases, append(skill, arrival{http.MethodPut, caseSkillPath + "/rules", read("triage.yaml")})
}

// runArrivals sends the cases' runs in batches of the given size.
func runArrivals(cases []verdictCase, size int) (arrivals []arrival) {
	for batch := range slices.Chunk(cases, size) {
		var runs []json.RawMessage
		for _, c := range batch {
			runs = append(runs, c.Run)
		}
		arrivals = append(arrivals, arrival{http.MethodPost, "/api/v1/runs", runs})
	}
	return arrivals
}

func serverAfter(t *testing.T, arrivals []arrival, pause func() bool) *apptest.Server {
	t.Helper()
	s := apptest.New(t)
	for _, a := range arrivals {
		s.Must(a.method, a.path, a.body)
		if pause() {
			s.Settle()
		}
	}
	s.Settle()
	return s
}

func TestEveryCaseGivesItsVerdict(t *testing.T) {
	cases, skill := readCases(t)
	runs := runArrivals(cases, len(cases))
	for name, arrivals := range map[string][]arrival{"rules first": slices.Concat(skill, runs), "runs first": slices.Concat(runs, skill)} {
		t.Run(name, func(t *testing.T) {
			s := serverAfter(t, arrivals, func() bool { return true })
			for _, c := range cases {
				var reply struct{ Verdicts []caseVerdict }
				s.GetJSON("/api/v1/runs/"+url.PathEscape(c.runID()), &reply)
				var got *caseVerdict
				if i := slices.IndexFunc(reply.Verdicts, func(v caseVerdict) bool { return v.Skill == "deploy-release" }); i >= 0 {
					got = &reply.Verdicts[i]
					got.Skill = ""
					if c.Want != nil && c.Want.Stale == nil {
						got.Stale = nil
					}
				}
				if diff := cmp.Diff(c.Want, got); diff != "" {
					t.Errorf("%s: %s", c.Name, diff)
				}
			}
			wantBuckets(t, s, cases)
		})
	}
}

// wantBuckets checks the stored verdicts, which GET /runs/{id} need not go by.
func wantBuckets(t *testing.T, s *apptest.Server, cases []verdictCase) {
	t.Helper()
	var reply struct{ Buckets map[string]int }
	s.GetJSON("/api/v1/buckets?skill=deploy-release", &reply)
	for _, c := range cases {
		if c.Want != nil {
			reply.Buckets[c.Want.Bucket]--
		}
	}
	for bucket, extra := range reply.Buckets {
		if extra != 0 {
			t.Errorf("%s is off by %d", bucket, extra)
		}
	}
}

// laterFacts are requests that bear on the cases' verdicts, each in another way.
func laterFacts(cases []verdictCase) []arrival {
	post := func(path, body string) arrival { return arrival{http.MethodPost, "/api/v1" + path, body} }
	version := func(label, at, more string) arrival {
		return post("/skills/deploy-release/versions", fmt.Sprintf(`{"version":%q,"published_at":"2024-%sT09:00:00Z",%s}`, label, at, more))
	}
	deploys := func(id, more string) arrival {
		return post("/runs", fmt.Sprintf(`{"run_id":%q,"ts":"2024-08-20T10:00:00Z","tool_calls":[{"command":"./deploy.sh prod"}],%s}`, id, more))
	}
	facts := []arrival{
		version("tie-a", "08-01", `"body":"Run `+"`make preflight`"+` for $ARGUMENTS."`),
		version("tie-b", "08-01", `"body":"Run `+"`make preflight`"+`.","tokens":9,"sentinel":"zx9"`),
		version("gone", "08-10", `"body":"Ship $0 now.","withdrawn_at":"2024-08-15T00:00:00Z"`),
		deploys("filled-in", `"skills_injected":[{"name":"deploy-release","body":"Ship 4.2 now."}]`),
		deploys("counted", `"prompt_block_tokens":[9]`),
		deploys("echoed", `"sentinels":["zx9"]`),
		post("/runs", `{"run_id":"labelled","ts":"2024-08-20T11:00:00Z","request":"Roll it out","skills_injected":[]}`),
		post("/labels", `[{"skill":"deploy-release","request":"roll it out","wanted":true},{"skill":"other","request":"roll it out","wanted":true}]`),
	}
	for i := 0; i < len(cases); i += 7 {
		facts = append(facts, post("/reports", fmt.Sprintf(`{"run_id":%q,"skill":"deploy-release"}`, cases[i].runID())))
	}
	return facts
}

func TestArrivalOrderAndRepeatsDoNotMatter(t *testing.T) {
	cases, skill := readCases(t)
	facts := laterFacts(cases)
	stored := func(s *apptest.Server) []string {
		rows, err := clickhouse.Column[string](t.Context(), s.DB, `SELECT formatRowNoNewline('TSKV', * EXCEPT seq) FROM verdicts FINAL ORDER BY run_id, skill`, nil)
		if err != nil || len(rows) < len(cases) {
			t.Fatalf("%d verdicts, %v", len(rows), err)
		}
		return append(rows, s.Get("/api/v1/buckets"), s.Get("/api/v1/status"))
	}
	want := stored(serverAfter(t, slices.Concat(skill, facts, runArrivals(cases, len(cases))), func() bool { return false }))
	for seed := range uint64(2) {
		random, shuffled := rand.New(rand.NewPCG(seed, 0)), slices.Clone(cases)
		random.Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
		arrivals := slices.Concat(skill, facts, runArrivals(shuffled, 9))
		for _, i := range random.Perm(len(arrivals))[:len(arrivals)/3] {
			arrivals = append(arrivals, arrivals[i])
		}
		random.Shuffle(len(arrivals), func(i, j int) { arrivals[i], arrivals[j] = arrivals[j], arrivals[i] })
		if diff := cmp.Diff(want, stored(serverAfter(t, arrivals, func() bool { return random.IntN(3) == 0 }))); diff != "" {
			t.Errorf("seed %d: %s", seed, diff)
		}
	}
}
