package triage_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// sessionCase is one entry of a file in testdata/sessions. Its skill is deploy-release, published in the project shop on 1 June.
type sessionCase struct {
	Name string
	// Rules is one rule's keys, or a whole file if it has a line break. Text is the SKILL.md.
	Rules, Text string
	Package     string
	Turns       []sessionTurn
}

type sessionTurn struct {
	// Load is model (the default in the first turn), carried (the default in later ones), lost or none.
	Load string
	// Calls are commands that exit 0, or calls in full. Injection and Record add fields to the load and to the record.
	Calls             []any
	Injection, Record map[string]any
	// Want is the bucket and the cause. Says and Never are regexps on the explanation and the fix.
	Want, Says, Never string
}

const plainText = "---\nname: ship-it\ndescription: Ship a release.\n---\nRun check first.\n"

func (turn sessionTurn) record(t *testing.T, i int, text string) run.Record {
	t.Helper()
	calls := make([]any, len(turn.Calls))
	for j, call := range turn.Calls {
		calls[j] = call
		if fmt.Sprintf("%T", call) == "string" {
			calls[j] = map[string]any{"name": "Bash", "command": call, "exit": 0}
		}
	}
	load, selected := map[string]any{"name": deploy, "via": "carried", "body": skill.Canonical(text)}, []string{}
	loads := []any{load}
	switch cmp.Or(turn.Load, map[bool]string{true: "model"}[i == 0]) {
	case "model":
		load["via"], selected = "model", []string{deploy}
	case "lost":
		load["lost_at"] = 1
	case "none":
		loads = []any{}
	}
	maps.Copy(load, turn.Injection)
	fields := map[string]any{
		"run_id": fmt.Sprint("turn-", i+1), "session_id": "s", "ts": day(10).Add(time.Duration(i) * time.Minute), "response": "Done.",
		"attributes": map[string]any{"project": "shop"}, "tool_calls": calls, "skills_injected": loads,
		"skill_selection": map[string]any{"candidates": []string{deploy}, "selected": selected},
	}
	maps.Copy(fields, turn.Record)
	data, err := json.Marshal(fields)
	if err != nil {
		t.Fatal(err)
	}
	r, _, err := run.Decode(data)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func (tc sessionCase) run(t *testing.T) {
	source, text := tc.Rules, cmp.Or(tc.Text, plainText)
	if !strings.Contains(source, "\n") {
		source = "rules: [{id: a, " + source + "}]"
	}
	v := version("1", 1, text)
	v.Project, v.Package = "shop", tc.Package
	catalog := triage.NewCatalog([]triage.Skill{{Name: deploy, History: skill.NewHistory([]skill.Version{v}), Rules: rules(t, source)}})
	var cases []triage.Input
	var records []*run.Record
	for i, turn := range tc.Turns {
		c := stored(t, turn.record(t, i, text))
		cases, records = append(cases, c), append(records, c.Run)
	}
	catalog = catalog.WithSightings(catalog.NewSightings(records))
	session := triage.NewSession(records...)
	for i, turn := range tc.Turns {
		cases[i].Session, cases[i].Turn = session, i
		v, words := judge(t, cases[i], catalog), ""
		if v != nil {
			words = v.Explanation() + " " + v.Fix()
		}
		right := summary(v) == cmp.Or(turn.Want, "none") && regexp.MustCompile(turn.Says).MatchString(words)
		if !right || turn.Never != "" && regexp.MustCompile(turn.Never).MatchString(words) {
			t.Errorf("turn %d: got %s (%s), want %q, saying %q and never %q", i+1, summary(v), words, turn.Want, turn.Says, turn.Never)
		}
	}
}

func TestSessions(t *testing.T) {
	files, err := filepath.Glob("testdata/sessions/*.yaml")
	if err != nil || len(files) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, name := range files {
		file, err := os.Open(name)
		if err != nil {
			t.Fatal(err)
		}
		var cases []sessionCase
		decoder := yaml.NewDecoder(file)
		decoder.KnownFields(true)
		if err := decoder.Decode(&cases); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		file.Close()
		for _, tc := range cases {
			t.Run(tc.Name, tc.run)
		}
	}
}
