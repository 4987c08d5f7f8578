package store

import (
	"bytes"
	"encoding/json"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

// fullSpan has every field. Its JSON is kept in testdata, where lines may be added and none may change.
var fullSpan = Span{
	ID: 1<<64 - 1, Parent: 2, Remote: true, Start: 1718287200000000001, End: 1718287200500000001, Kind: "tool",
	Runtime: "shipper", Session: "s", TurnIDs: []string{"msg_1"}, AgentName: "main", Subagent: "a1", ModelName: "m",
	Cwd: "/shop/web", Checkout: "/shop", Request: "ship it", Response: "Shipped.", RequestKey: 7,
	Failed: true, Unfinished: true, AtTerminal: true, TellsLoads: true, Writes: true, Delegates: true,
	Candidates: []run.Candidate{{Name: "ship", Listing: run.ListedFull, Description: "Ship a release"}},
	Call: &run.Call{
		Name: "bash", Command: "make", Path: "a", Skill: "ship", Exit: new(0), MS: new(500), Status: run.Timeout, Dir: "/shop",
		Input: "in", InputCut: true, Output: "out", OutputCut: true, FailuresKept: true,
	},
	Load: &run.Injection{
		Name: "ship", Version: "1", BodySHA256: "ab", Body: "Ship.", BodySeen: true, Dir: "/skills/ship", Via: run.ViaModel,
		Registry: run.Registry{Slug: "ship", VersionID: "42"},
	},
	Mentions: []SpanMention{{run.Injection{Name: "notes", Via: run.ViaUser}, 1718287200000000002}},
	Tags: &SpanTags{
		Attributes: map[string]string{"worker": "w"}, Source: run.Eval, Expected: []string{"ship"}, Unwanted: []string{},
		Registry: run.Registry{Namespace: "team"},
	},
}

func wantDecoded(t *testing.T, text []byte, want []Span) {
	t.Helper()
	got, err := decodeSpans(text)
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestStoredSpansKeepTheirFormat(t *testing.T) {
	for field, value := range reflect.ValueOf(fullSpan).Fields() {
		if value.IsZero() {
			t.Errorf("fullSpan lacks %s", field.Name)
		}
	}
	// An empty list of candidates is not an unknown one.
	spans := []Span{fullSpan, {ID: 3, Candidates: []run.Candidate{}}}
	text, err := encodeSpans(spans)
	if err != nil {
		t.Fatal(err)
	}
	var indented bytes.Buffer
	_ = json.Indent(&indented, text, "", "  ")
	golden, _ := os.ReadFile("testdata/spans-2.json")
	if diff := cmp.Diff(string(golden), indented.String()+"\n"); diff != "" {
		t.Error(diff)
	}
	wantDecoded(t, golden, spans)
}

func TestSpansOfSchema8Open(t *testing.T) {
	text, err := os.ReadFile("testdata/spans-1.json")
	if err != nil {
		t.Fatal(err)
	}
	wantDecoded(t, text, []Span{
		{
			ID: 1, Remote: true, Start: 1718287200000000000, Kind: "agent", Runtime: "shipper", Session: "s", AgentName: "main", ModelName: "m",
			Request: "ship it", Response: "Shipped.", RequestKey: 7, TellsLoads: true, Candidates: []run.Candidate{{Name: "ship", Listing: run.ListedFull}},
			Mentions: fullSpan.Mentions, Tags: fullSpan.Tags,
		},
		{
			ID: 2, Parent: 1, Kind: "tool", Call: &run.Call{Name: "skill", Skill: "ship", Exit: new(0)},
			Load: &run.Injection{Name: "ship", BodySHA256: "ab", Body: "Ship.", BodySeen: true, Via: run.ViaModel},
		},
		{ID: 3, Parent: 1, Kind: "tool", Call: &run.Call{Name: "bash", Command: "make", Exit: new(2), MS: new(500), Output: "lag"}},
		{ID: 4, Parent: 1, Kind: "tool", Call: &run.Call{Name: "bash", OutputCut: true}},
	})
}

func TestSpansOfALaterFormatAreRefused(t *testing.T) {
	_, err := decodeSpans([]byte(`{"format":3,"spans":[]}`))
	if err == nil || !strings.Contains(err.Error(), "format 3") {
		t.Errorf("got %v", err)
	}
}
