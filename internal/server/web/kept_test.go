package web_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/safe"
	"github.com/skilltriage/skilltriage/internal/query"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

// figures are answers that a server keeps from page to page, and brings up to date without reading them again.
type figures struct {
	To       time.Time
	Usage    []api.Usage
	Choices  api.Choices
	Rates    [2]api.Series
	Coverage api.Coverage
	Latest   api.RunList
}

func figuresOf(ctx context.Context, q *query.Service, f api.Filter) (all figures, err error) {
	f, err = q.Resolve(ctx, f)
	if err != nil {
		return all, err
	}
	var errs [6]error
	all.To = f.To
	all.Usage, errs[0] = q.Usage(ctx, f)
	all.Choices, errs[1] = q.Choices(ctx, f)
	all.Rates[0], errs[2] = q.Rates(ctx, f, api.Hour)
	all.Rates[1], errs[3] = q.Rates(ctx, f, api.Day)
	all.Coverage, errs[4] = q.Coverage(ctx, f.WithSkill("protos"))
	all.Latest, errs[5] = q.LatestRuns(ctx, f.WithSkill("protos").Failing(), 2)
	return all, errors.Join(errs[:]...)
}

func wantFreshFigures(t *testing.T, s *apptest.Server, after string, views ...string) {
	t.Helper()
	fresh := query.New(s.DB, s.Store)
	for _, view := range views {
		f := filterOf(t, view)
		want, wantErr := figuresOf(t.Context(), fresh, f)
		got, err := figuresOf(t.Context(), s.Query, f)
		if err := errors.Join(err, wantErr); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
			t.Fatalf("after %s, %s (-fresh +kept):\n%s", after, view, diff)
		}
	}
}

func filterOf(t *testing.T, view string) api.Filter {
	t.Helper()
	values, _ := url.ParseQuery(view)
	f, err := api.ParseFilter(values)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// randomTurn returns one of 12 runs in 5 sessions, so that it often replaces an earlier one.
func randomTurn(random *rand.Rand) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	return fmt.Sprintf(`{"run_id":"r%d","session_id":"s%d","ts":"2024-06-1%dT%s:00Z","source":%q,"request":"change %d","attributes":{"model":%q},"carries_loads":true,`+
		`"skill_selection":{"candidates":[%s]},"skills_injected":[%s],"tool_calls":[{"name":"Edit","path":%q},{"command":%q,"exit":%s}],"response":"Done."}`,
		random.IntN(12), random.IntN(5), random.IntN(3), pick("00:10", "18:20", "18:40", "23:59"), pick("production", "production", "eval"), random.IntN(100),
		pick("a", "b", ""),
		pick(`"protos"`, `"protos",{"name":"ship","listing":"name_only"}`, ""), pick(`{"name":"protos","version":"v1"}`, `"ship"`, ""),
		pick("a.proto", "a.go"), pick("buf lint", "git commit -m x", "buf breaking", "./deploy.sh prod"), pick("0", "1"))
}

func TestKeptFiguresEqualFreshOnesAfterAnyWrite(t *testing.T) {
	t.Parallel()
	s, random := apptest.New(t), rand.New(rand.NewPCG(1, 2))
	s.PostVersion("protos", "v1", "2024-05-01T00:00:00Z", protosText)
	views := []string{"range=24h", "range=7d&tz=Asia/Kolkata&attr.model=a", "from=2024-06-10T12:00:00Z&to=2024-06-11T18:30:00Z&skill=protos&source=all"}
	for step := range 24 {
		did := randomTurn(random)
		switch step {
		case 10, 11:
			did = "a report"
			s.Do(http.MethodPost, api.ReportsRoute.Path(), map[string]string{"run_id": fmt.Sprint("r", step-8), "skill": "protos"})
		case 14:
			did = "new rules"
			s.PutRules("ship", preflightRules)
		case 17:
			did = "an erasure"
			s.Do(http.MethodDelete, api.SessionRoute.Path("s1"), nil)
		case 20:
			did = "the expiry of all text"
			s.Advance(s.Store.Retention().Text + time.Hour)
		default:
			s.PostRuns(did)
		}
		s.Settle()
		wantFreshFigures(t, s, did, views...)
	}
}

func TestKeptFiguresCountOnceAWriteThatCameWhileTheyWereRead(t *testing.T) {
	t.Parallel()
	s, random := protosServer(t), rand.New(rand.NewPCG(3, 4))
	var views []string
	for day := range 10 {
		// Each view is new to the server, so it is read while the run arrives.
		views = append(views, fmt.Sprintf("from=2024-06-10T00:%02d:00Z&to=2024-06-13T00:00:00Z", day))
		f := filterOf(t, views[day])
		var reading safe.Group
		reading.Go(func() error {
			_, err := figuresOf(t.Context(), s.Query, f)
			return err
		})
		s.PostRuns(randomTurn(random))
		if err := reading.Wait(); err != nil {
			t.Fatal(err)
		}
		wantFreshFigures(t, s, "a write during a read", views[day])
	}
}

func TestKeptLinesStayThoseOfTheLatestRuns(t *testing.T) {
	t.Parallel()
	s := protosServer(t)
	loads := func(id string, minute int, skill string) string {
		return fmt.Sprintf(`{"run_id":%q,"ts":%d,"request":"one of many","skills_injected":[{"name":%q,"version":"v1"}],"tool_calls":[]}`, id, 1718400000+60*minute, skill)
	}
	var many []string
	for i := range api.BacktestRuns + 10 {
		many = append(many, loads(fmt.Sprint("m", i), i, "protos"))
	}
	for _, write := range []string{
		strings.Join(many, "\n"), loads("newest", 900, "protos"), loads("oldest", -5, "protos"), loads("m300", 300, "other"), loads("m301", -9, "protos"),
	} {
		s.PostRuns(write)
		s.Settle()
		wantFreshFigures(t, s, write[:60], "range=7d", "range=7d&skill=protos&version=v1")
	}
}

func TestKeptLinesTakeALateRunThatTheSearchForRunsWouldReach(t *testing.T) {
	t.Parallel()
	s := protosServer(t)
	// There are more runs than are searched for ones that need the skill.
	var others strings.Builder
	for i := range 20_100 {
		fmt.Fprintf(&others, `{"run_id":"o%d","ts":%d}`+"\n", i, 1716000000+i)
	}
	for _, write := range []string{others.String(), `{"run_id":"late","ts":1716100000,"skills_injected":[{"name":"protos","version":"v1"}],"tool_calls":[]}`} {
		s.PostRuns(write)
		s.Settle()
		wantFreshFigures(t, s, write[:30], "range=90d")
	}
}

func TestKeptHoursAreRightWhereClocksChangeByHalfAnHour(t *testing.T) {
	t.Parallel()
	s := apptest.New(t)
	for i := range 4 {
		s.PostRuns(fmt.Sprintf(`{"run_id":"r%d","ts":%d,"skills_injected":["ship"]}`, i, time.Date(2024, 4, 6, 14, 20+30*i, 0, 0, time.UTC).Unix()))
		wantFreshFigures(t, s, "a run", "from=2024-04-06T00:00:00Z&to=2024-04-08T00:00:00Z&tz=Australia/Lord_Howe")
	}
}

func TestANewRunIsCountedWithoutReadingTheRollups(t *testing.T) {
	t.Parallel()
	s := protosServer(t)
	f := filterOf(t, "range=7d")
	before, err := figuresOf(t.Context(), s.Query, f)
	if err != nil {
		t.Fatal(err)
	}
	postMany(s, 1, "later", `"skills_injected":[{"name":"protos","version":"v1"}],"tool_calls":[]`)
	for _, table := range []string{"verdict_hours", "verdict_days", "run_hours", "facet_hours", "run_index"} {
		if err := s.DB.Exec(t.Context(), "TRUNCATE TABLE "+table, nil); err != nil {
			t.Fatal(err)
		}
	}
	after, err := figuresOf(t.Context(), s.Query, f)
	if err != nil || before.Usage[0].Loaded != 4 || after.Usage[0].Loaded != 5 || after.Usage[0].Listed != 5 || after.Coverage.Runs != before.Coverage.Runs+1 {
		t.Errorf("got %v, and\n%+v after\n%+v", err, after, before)
	}
}

func TestKeptSuspectsEqualFreshOnes(t *testing.T) {
	t.Parallel()
	s, f := plantedDrops(t), filterOf(t, "skill=modelled&tz=Asia/Kolkata")
	skipped := func(day, minute int, attributes map[string]string) any {
		r := neededRun("modelled", mayDay(day).Add(time.Duration(minute)*time.Minute))
		r.Attributes = attributes
		skipCheck(r)
		return r
	}
	var newRegion []any
	for i := range 60 {
		newRegion = append(newRegion, skipped(16, 200+i, map[string]string{"region": "west"}))
	}
	for _, write := range []struct {
		name string
		runs []any
	}{
		{"nothing", nil},
		{"a run on each side", []any{skipped(15, 5, map[string]string{"model": "small"}), skipped(16, 5, map[string]string{"model": "small"})}},
		{"a new attribute", newRegion},
		{"a ticket, of which there are too many to keep", []any{skipped(16, 6, map[string]string{"model": "small", "ticket": "T-1"})}},
		{"a run that replaces another", []any{skipped(16, 5, map[string]string{"model": "huge"})}},
	} {
		if write.runs != nil {
			s.PostRuns(write.runs...)
		}
		s.Settle()
		want, wantErr := query.New(s.DB, s.Store).Changes(t.Context(), f, 1)
		got, err := s.Query.Changes(t.Context(), f, 1)
		if err := errors.Join(err, wantErr); err != nil || len(want) != 1 || len(want[0].Suspects) == 0 {
			t.Fatalf("after %s: got %v and %+v, want a change with suspects", write.name, err, want)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("after %s (-fresh +kept):\n%s", write.name, diff)
		}
	}
}

func TestANewFailureIsListedWithoutReadingItsVerdicts(t *testing.T) {
	t.Parallel()
	s := protosServer(t)
	f := filterOf(t, "skill=protos").Failing()
	fail := func(id string) {
		s.PostRuns(`{"run_id":"` + id + `","ts":"2024-07-01T02:00:00.1239+02:00","request":"change\nit","attributes":{"model":"a"},` +
			`"expected_skills":["protos"],"skills_injected":["ship"],"tool_calls":[]}`)
		s.Settle()
	}
	fail("earlier")
	if _, err := s.Query.LatestRuns(t.Context(), f, 2); err != nil {
		t.Fatal(err)
	}
	for _, id := range []string{"new-b", "new-c", "new-a"} {
		fail(id)
	}
	want, err := s.Query.Runs(t.Context(), f, "", 2)
	if err != nil || len(want.Runs) != 2 || want.Runs[0].ID != "new-c" {
		t.Fatalf("got %v and %+v, want new-c and another", err, want)
	}
	if err := s.DB.Exec(t.Context(), "TRUNCATE TABLE verdicts", nil); err != nil {
		t.Fatal(err)
	}
	got, err := s.Query.LatestRuns(t.Context(), f, 2)
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Errorf("got %v (-want +got):\n%s", err, diff)
	}
}
