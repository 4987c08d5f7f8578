package run_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/skill"
)

const example = `{
  "run_id": "r-8814f2",
  "ts": "2024-06-13T14:41:07Z",
  "request": "ship the 4.2.1 hotfix to prod",
  "skill_selection": {
    "candidates": ["deploy-release", "db-migrations"],
    "selected": ["deploy-release"],
    "selector": "description-match@v3"
  },
  "skills_injected": [
    {"name": "deploy-release", "version": "git:4f1c9ab", "body_sha256": "9c1e...b70a", "tokens": 1840, "position": "system"}
  ],
  "tool_calls": [
    {"i": 14, "name": "bash", "command": "make preflight", "exit": 2, "ms": 51200},
    {"i": 16, "name": "bash", "command": "./deploy.sh prod v4.2.1", "exit": 0, "ms": 94100}
  ]
}`

func TestDecodeAnExampleRecord(t *testing.T) {
	got, warnings, err := run.Decode([]byte(example))
	if err != nil || warnings != nil {
		t.Fatal(warnings, err)
	}
	want := run.Record{
		ID: "r-8814f2", Time: time.Date(2024, 6, 13, 14, 41, 7, 0, time.UTC), Source: run.Production,
		Request: "ship the 4.2.1 hotfix to prod", RequestKey: run.RequestKey("ship the 4.2.1 hotfix to prod"),
		Selection: &run.Selection{
			Candidates: []run.Candidate{{Name: "deploy-release"}, {Name: "db-migrations"}},
			Selected:   []string{"deploy-release"}, Selector: "description-match@v3",
		},
		Injected: []run.Injection{{Name: "deploy-release", Version: "git:4f1c9ab", BodySHA256: "9c1e...b70a", Tokens: 1840, Position: "system"}},
		Calls: []run.Call{
			{I: 14, Name: "bash", Command: "make preflight", Exit: new(2), MS: new(51200)},
			{I: 16, Name: "bash", Command: "./deploy.sh prod v4.2.1", Exit: new(0), MS: new(94100)},
		},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func withFields(fields string) []byte { return []byte(`{"run_id":"r","ts":0,` + fields + `}`) }

func TestDecodeNormalizes(t *testing.T) {
	hash := skill.Sum("Ship it.")
	for _, c := range []struct{ name, in, want, warning string }{
		{"null is absent", `"tool_calls":null,"response":null,"skill_selection":null,"attributes":null,"other":{"a":[1]}`, ``, ""},
		{"empty is none", `"skill_selection":{"selected":[]},"skills_injected":[],"tool_calls":[]`,
			`"skill_selection":{"selected":[]},"skills_injected":[],"tool_calls":[]`, ""},
		{"numbers in quotes", `"tool_calls":[{"i":"3","exit":" 2","ms": 10.6},{"exit": 1.0,"ms":""}]`,
			`"tool_calls":[{"i":3,"exit":2,"ms":11},{"i":4,"exit":1}]`, ""},
		{"calls from zero", `"tool_calls":[{"i":0},{"i":1}]`, `"tool_calls":[{"i":0},{"i":1}]`, ""},
		{"calls out of order", `"tool_calls":[{"i":2},{"i":1}]`, `"tool_calls":[{"i":1},{"i":2}]`, ""},
		{"calls counted by agent", `"tool_calls":[{"i":1},{"i":2},{"i":1,"agent":"a"}]`, `"tool_calls":[{"i":1},{"i":2},{"i":1,"agent":"a"}]`, ""},
		{"unknown status", `"tool_calls":[{"status":"ok"},{"status":"Denied"}]`, `"tool_calls":[{"i":1},{"i":2,"status":"denied"}]`, `ignored "ok"`},
		{"attributes", `"attributes":{"n": 1.50,"b":true,"z":null,"o":{}}`, `"attributes":{"b":"true","n":"1.50"}`, "attributes.o"},
		{"candidates", `"skill_selection":{"candidates":[" a",{"name":"b"},{"name":"c","score":"0.5","listing":"cut"}],"selected":"a"}`,
			`"skill_selection":{"candidates":["a","b",{"name":"c","score":0.5,"listing":"cut"}],"selected":["a"]}`, ""},
		{"reported", `"reported_failure":"True"`, `"reported_failure":true`, ""},
		{"not reported", `"reported_failure":false`, ``, ""},
		{"hash spelling", `"skills_injected":[{"name":"a","partial":"true","body_sha256":"sha256:` + strings.ToUpper(hash) + `"}]`,
			`"skills_injected":[{"name":"a","body_sha256":"` + hash + `","partial":true}]`, ""},
		{"a body outranks its hash", `"skills_injected":[{"name":"a","body_sha256":"x","body":"Ship it.\r\n"}]`,
			`"skills_injected":[{"name":"a","body_sha256":"` + hash + `","body":"Ship it.\r\n","body_seen":true}]`, ""},
		{"the server's own fields", `"skills_injected":[{"name":"a","body_seen":true,"recovered":"sentinel"}],"prompt_checked":["a"],"text_expired":true`,
			`"skills_injected":[{"name":"a"}]`, ""},
		{"invalid UTF-8", "\"tool_calls\":[{\"path\":\"a\xff\\ud800\"}]", "\"tool_calls\":[{\"i\":1,\"path\":\"a\ufffd\ufffd\"}]", ""},
		{"a team's skill",
			`"skill_selection":{"candidates":["d","e"],"selected":["@t/d"]},"skills_injected":[{"x-astron-namespace":"@t","x-astron-skill-slug":"d","resolvedVersion":"1.2","x-astron-skill-version-id":12}],"reported_failure":["d"]`,
			`"skill_selection":{"candidates":["t/d","e"],"selected":["t/d"]},"skills_injected":[{"name":"t/d","version":"1.2","namespace":"t","skillSlug":"d","resolvedVersion":"1.2","skillVersionId":"12"}],"reported_failure":["t/d"]`, ""},
		{"a slug in two namespaces",
			`"skills_injected":[{"skillSlug":"@t/d","skillVersionId":1},{"skillSlug":"d","skillVersionId":2}],"expected_skills":["d"]`,
			`"skills_injected":[{"name":"t/d","namespace":"t","skillSlug":"d","skillVersionId":"1"},{"name":"d","skillSlug":"d","skillVersionId":"2"}],"expected_skills":["d"]`, ""},
		{"top-level fields make the injection", `"skillSlug":"d","namespace":"global"`,
			`"skills_injected":[{"name":"d","namespace":"global","skillSlug":"d"}],"namespace":"global","skillSlug":"d"`, "no skillVersionId"},
		{"other selected skills stay loaded", `"skill_selection":{"selected":["e","d"]},"skillSlug":"d","skillVersionId":1`,
			`"skill_selection":{"selected":["e","d"]},"skills_injected":[{"name":"e"},{"name":"d","skillSlug":"d","skillVersionId":"1"}],"skillSlug":"d","skillVersionId":"1"`, ""},
		{"a failed load stays one", `"skill_selection":{"selected":["d"]},"skills_injected":[],"namespace":"t","skillSlug":"d","skillVersionId":1`,
			`"skill_selection":{"selected":["t/d"]},"skills_injected":[],"namespace":"t","skillSlug":"d","skillVersionId":"1"`, ""},
		{"a digest alone", `"skills_injected":[{"name":"d"}],"complianceSnapshotDigest":"x"`,
			`"skills_injected":[{"name":"d","complianceSnapshotDigest":"x"}],"complianceSnapshotDigest":"x"`, "a digest alone"},
		{"top-level fields for two skills", `"skills_injected":["a","b"],"skillVersionId":1`,
			`"skills_injected":[{"name":"a"},{"name":"b"}],"skillVersionId":"1"`, "fit none"},
		{"raw declarations", `"x-astron-compliance":[{"standard":"x"}]`, ``, "only source"},
	} {
		t.Run(c.name, func(t *testing.T) {
			r, warnings, err := run.Decode(withFields(c.in))
			if err != nil {
				t.Fatal(err)
			}
			want := strings.TrimSuffix(`{"run_id":"r","ts":"1970-01-01T00:00:00Z","source":"production",`+c.want, ",") + "}"
			if got := string(r.AppendJSON(nil)); got != want {
				t.Errorf("got  %s\nwant %s", got, want)
			}
			if got := strings.Join(warnings, "\n"); (got == "") != (c.warning == "") || !strings.Contains(got, c.warning) {
				t.Errorf("warnings %q, want %q", got, c.warning)
			}
		})
	}
}

func TestRunID(t *testing.T) {
	for in, want := range map[string]string{
		`"run_id": 12345678901234567890123`:                     "12345678901234567890123",
		`"run_id":" a/#?%"`:                                     " a/#?%",
		`"x-astron-runtime-trace-id":"t"`:                       "t",
		`"skills_injected":[{"name":"a","runtimeTraceId":"t"}]`: "t",
	} {
		if r, _, err := run.Decode([]byte(`{"ts":0,` + in + `}`)); err != nil || r.ID != want {
			t.Errorf("%s: got %q, %v", in, r.ID, err)
		}
	}
}

func TestDecodeNamesTheField(t *testing.T) {
	attributes := ""
	for i := range run.MaxAttributes + 5 {
		attributes += fmt.Sprintf(`"a%d":1,`, i)
	}
	for _, c := range [][2]string{
		{`{"ts":0}`, "run_id: required"},
		{`{"run_id":"r"}`, "ts: required"},
		{`[]`, "want an object, got a list"},
		{`{"run_id":"r","ts":0} x`, "not valid JSON: more follows the record"},
		{`{"run_id":"r","request":"sh`, "request: not valid JSON: the record is cut off"},
		{`{"ts":0,"run_id":"` + strings.Repeat("x", 257) + `"}`, "run_id: longer than 256 bytes"},
		{`{"ts":"1969-12-31 23:59:59"}`, "ts: want a time from 1970 to 2200, got the year 1969"},
		{string(withFields(`"tool_calls":[{},{},{},{"exit":"two"}]`)), `tool_calls[3].exit: want a number, got "two"`},
		{string(withFields(`"tool_calls":[{"exit":1.5}]`)), `tool_calls[0].exit: want a whole number, got 1.5`},
		{string(withFields(`"tool_calls":[{"i":-1}]`)), `tool_calls[0].i: want a number from 0 to 2147483647, got -1`},
		{string(withFields(`"tool_calls":"none"`)), `tool_calls: want a list, got "none"`},
		{string(withFields(`"tool_calls":[` + strings.Repeat("{},", run.MaxCalls) + `{}]`)), `tool_calls: more than 100000 items`},
		{string(withFields(`"source":"staging"`)), `source: want "production" or "eval", got "staging"`},
		{string(withFields(`"request":{}`)), `request: want text, got an object`},
		{string(withFields(`"skills_injected":[{"version":"1"}]`)), `skills_injected[0].name: want a skill's name, got none`},
		{string(withFields(`"skill_selection":{"candidates":["a",{}]}`)), `skill_selection.candidates[1]: want a skill's name, got none`},
		{string(withFields(`"attributes":{` + attributes + `"z":1}`)), `attributes: more than 256 items`},
		{string(withFields(`"x":` + strings.Repeat("[", 64) + strings.Repeat("]", 64))), `x: nested more than 64 deep`},
	} {
		if _, _, err := run.Decode([]byte(c[0])); err == nil || err.Error() != c[1] {
			t.Errorf("got %v, want %s", err, c[1])
		}
	}
}

func TestLongTextIsCutAndTheRunKept(t *testing.T) {
	long := "cat <<EOF\n" + strings.Repeat("é", run.MaxTextBytes) + "\nEOF\n./deploy.sh prod"
	r := run.Record{ID: "r", Time: time.Unix(0, 0), Calls: []run.Call{{Command: long, Output: long}}, Injected: []run.Injection{{Name: "a", Body: long}}}
	warnings, err := r.Normalize()
	if err != nil || len(warnings) != 2 {
		t.Fatal(warnings, err)
	}
	c := r.Calls[0]
	if len(c.Command) > run.MaxTextBytes || !strings.HasPrefix(c.Command, "cat <<EOF\né") || !strings.HasSuffix(c.Command, "é\nEOF\n./deploy.sh prod") {
		t.Errorf("the command has %d bytes, or lost an end", len(c.Command))
	}
	if len(c.Output) > run.MaxOutputBytes || !c.OutputCut || !strings.HasSuffix(c.Output, "EOF\n./deploy.sh prod") {
		t.Errorf("the output has %d bytes, or is not the end", len(c.Output))
	}
	if in := r.Injected[0]; in.Body != "" || in.BodySHA256 != skill.CanonicalSum(long) {
		t.Errorf("the body has %d bytes and the hash %s", len(in.Body), in.BodySHA256)
	}
}

func TestParseTime(t *testing.T) {
	for in, want := range map[string]string{
		"2024-06-13T14:41:07Z":               "14:41:07",
		"2024-06-13t16:41:07.123987+02:00":   "14:41:07.123",
		"2024-06-13 14:41:07":                "14:41:07",
		"2024-06-13T14:41:07.5":              "14:41:07.5",
		"2024-06-13 09:41:07-05":             "14:41:07",
		"2024-06-13T20:11:07.000000001+0530": "14:41:07",
		" 1718289667":                        "14:41:07",
		"1718289667.123":                     "14:41:07.123",
		"1718289667123":                      "14:41:07.123",
		"1.718289667e9":                      "14:41:07",
	} {
		if got, err := run.ParseTime(in); err != nil || got.Format(time.RFC3339Nano) != "2024-06-13T"+want+"Z" {
			t.Errorf("%s: got %v, %v", in, got, err)
		}
	}
	for _, in := range []string{"", "yesterday", "13/06/2024 14:41", "2024-06-13", "-1", "NaN", "1718289667123456", "2201-01-01 00:00:00"} {
		if got, err := run.ParseTime(in); err == nil {
			t.Errorf("%q: got %v", in, got)
		}
	}
}

func TestRequestKey(t *testing.T) {
	key := run.RequestKey("ship the fix")
	for _, same := range []string{" Ship\tTHE\r\nfix\n", "ｓｈｉｐ\u00a0the ﬁx"} {
		if run.RequestKey(same) != key {
			t.Errorf("%q has another key", same)
		}
	}
	if run.RequestKey("Straße Café") != run.RequestKey("STRASSE cafe\u0301") {
		t.Error("case folding or composition changes the key")
	}
	if key == 0 || key == run.RequestKey("shipthe fix") || run.RequestKey(" \n") != 0 {
		t.Error("different requests share a key, or no request has one")
	}
}

func TestTheManualsRecipe(t *testing.T) {
	page, err := os.ReadFile("../../../docs/records.md")
	if err != nil {
		t.Fatal(err)
	}
	_, recipe, _ := strings.Cut(string(page), "```json")
	recipe, _, _ = strings.Cut(recipe, "```")
	r, warnings, err := run.Decode([]byte(recipe))
	if err != nil || warnings != nil || len(r.Calls) != 2 || !r.Injected[0].BodySeen {
		t.Errorf("got %+v, %v, %v", r, warnings, err)
	}
}
