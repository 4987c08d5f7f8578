package alert_test

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/stats"
	"github.com/skilltriage/skilltriage/internal/server/alert"
	"github.com/skilltriage/skilltriage/internal/store"
	"github.com/skilltriage/skilltriage/internal/testkit/chtest"
)

const (
	secretPath = "/services/T0/B0/s3cret"
	// hangUp is the status at which the mock breaks the connection.
	hangUp = 0
)

func june(day int) time.Time { return time.Date(2024, time.June, day, 0, 0, 0, 0, time.UTC) }

func drop(skill string, day int) api.Change {
	return api.Change{
		Skill: skill, Metric: api.Activation, Before: 0.88, After: 0.61,
		At: june(day), Earliest: june(day), Latest: june(day), To: june(30), Lasts: true,
	}
}

// rig is a detector whose findings the test sets, a mock of Slack, and a real store.
type rig struct {
	t         *testing.T
	store     *store.Store
	slack     *httptest.Server
	drops     []api.Change
	rejudging bool

	mu     sync.Mutex
	status int
	texts  []string
}

func newRig(t *testing.T) *rig {
	s, err := store.Open(t.Context(), chtest.New(t), store.Retention{}, time.Now)
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{t: t, store: s, status: http.StatusOK}
	r.slack = httptest.NewServer(r)
	t.Cleanup(r.slack.Close)
	return r
}

func (r *rig) concerns() func(string) bool { return func(string) bool { return r.rejudging } }

func (r *rig) Resolve(_ context.Context, f api.Filter) (api.Filter, error) {
	return f.Between(june(30).Add(-f.Range.Duration()), june(30)), nil
}

func (r *rig) Drops(context.Context, api.Filter, int) ([]api.Change, error) {
	return slices.Clone(r.drops), nil
}

func (r *rig) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.status == hangUp {
		panic(http.ErrAbortHandler)
	}
	var message struct{ Text string }
	if err := json.NewDecoder(req.Body).Decode(&message); err != nil || req.Header.Get("Content-Type") != "application/json" {
		r.t.Errorf("not a JSON message: %v", err)
	}
	if r.status == http.StatusOK {
		r.texts = append(r.texts, message.Text)
	}
	w.Header().Set("Location", "/elsewhere")
	w.WriteHeader(r.status)
}

// look runs a new watcher once, as after a restart, and returns what the mock accepted.
func (r *rig) look(status int) ([]string, error) {
	webhook, err := alert.NewWebhook(r.slack.URL+secretPath, "https://triage.example/")
	if err != nil {
		r.t.Fatal(err)
	}
	r.mu.Lock()
	r.status, r.texts = status, nil
	r.mu.Unlock()
	watcher := alert.Watcher{Finder: r, Store: r.store, Save: r.store.PutAlerts, Webhook: webhook, Rejudging: r.concerns, Log: slog.New(slog.DiscardHandler)}
	err = watcher.Look(r.t.Context())
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.texts, err
}

func TestEachDropIsPostedOnce(t *testing.T) {
	r := newRig(t)
	compliance, ended := drop("deploy", 4), drop("old", 1)
	compliance.Metric = api.Compliance
	ended.Lasts, ended.To = false, june(5)
	for _, step := range []struct {
		name      string
		drops     []api.Change
		rejudging bool
		want      int
	}{
		{"while verdicts are being replaced", []api.Change{drop("deploy", 4)}, true, 0},
		{"a new drop", []api.Change{drop("deploy", 4)}, false, 1},
		{"the same drop", []api.Change{drop("deploy", 4)}, false, 0},
		{"out of sight for a while", nil, false, 0},
		{"back, and dated three days later", []api.Change{drop("deploy", 7)}, false, 0},
		{"another skill and the other metric", []api.Change{drop("deploy", 4), drop("notes", 4), compliance}, false, 2},
		{"a second step soon after", []api.Change{drop("deploy", 9), drop("deploy", 5)}, false, 1},
		{"both steps again", []api.Change{drop("deploy", 9), drop("deploy", 4)}, false, 0},
		{"a drop that ended weeks ago", []api.Change{ended}, false, 0},
		{"a drop weeks later", []api.Change{drop("deploy", 25)}, false, 1},
	} {
		r.drops, r.rejudging = step.drops, step.rejudging
		if texts, err := r.look(http.StatusOK); err != nil || len(texts) != step.want {
			t.Errorf("%s: posted %q, %v; want %d", step.name, texts, err, step.want)
		}
	}
}

func TestFailedPostIsRetriedAndKeepsTheAddressSecret(t *testing.T) {
	r := newRig(t)
	c := drop("a&b <!channel>", 4)
	c.Suspects = []api.Suspect{{
		Trait: api.Trait{Kind: api.KindRival, Value: "<https://x.example|notes>"}, Clue: stats.Misses, MissesAfter: stats.Rate{K: 74, N: 100},
	}}
	r.drops = []api.Change{c}
	for _, status := range []int{http.StatusInternalServerError, http.StatusFound} {
		if _, err := r.look(status); err == nil || strings.Contains(err.Error(), secretPath) {
			t.Errorf("status %d gave %v", status, err)
		}
	}
	texts, err := r.look(http.StatusOK)
	want := []string{"a&amp;b &lt;!channel&gt;: Activation fell from 88% to 61% on 4 June. From then on &lt;https://x.example|notes&gt; won 74% of the misses.\n" +
		"<https://triage.example/changes?from=2024-05-05T00%3A00%3A00Z&skill=a%26b+%3C%21channel%3E|See the change and its suspects>"}
	if diff := cmp.Diff(want, texts); diff != "" || err != nil {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}

	r.drops = []api.Change{drop("deploy", 4)}
	if _, err := r.look(hangUp); err == nil || strings.Contains(err.Error(), secretPath) {
		t.Errorf("a broken connection gave %v", err)
	}
}

func TestBadAddressesAreRefusedWithoutBeingQuoted(t *testing.T) {
	for _, c := range [][2]string{
		{"hooks.example" + secretPath, "https://triage.example"},
		{"https://hooks.example/%zz" + secretPath, "https://triage.example"},
		{"https://hooks.example" + secretPath, "triage.example"},
		{"https://hooks.example" + secretPath, "https://me:password@triage.example"},
	} {
		if _, err := alert.NewWebhook(c[0], c[1]); err == nil || strings.Contains(err.Error(), secretPath) {
			t.Errorf("%q gave %v", c, err)
		}
	}
}
