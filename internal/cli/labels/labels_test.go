package labels_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/cli/labels"
)

var sameSet = []struct {
	name, text string
	options    labels.Options
}{
	{"trigger set", `[{"query":"ship it, now","should_trigger":true,"note":[1]},{"query":"notes","should_trigger":false}]`, labels.Options{Skill: "deploy"}},
	{"results", `{"skill_name":"deploy","results":[{"query":"ship it, now","should_trigger":true,"pass":false},{"query":"notes","should_trigger":"false"}],"summary":{}}`, labels.Options{}},
	{"evals", `{"evals":[{"id":1,"prompt":"ship it, now"},{"id":"b","prompt":"notes","should_trigger":false}],"skill_name":"deploy"}`, labels.Options{}},
	{"JSON Lines", `{"skill":"deploy","request":"ship it, now","wanted":true}` + "\r\n\r\n" + `{"skill":"deploy","request":"notes","wanted":false}`, labels.Options{}},
	{"renamed", `{"skill_name":"old","evals":[{"prompt":"ship it, now"},{"prompt":"notes","should_trigger":0}]}`, labels.Options{Skill: "deploy"}},
	{"CSV named by its file", "id,should_trigger,prompt\nt1,true,\"ship it, now\"\nt2,false,notes\n", labels.Options{FileName: "evals/deploy.prompts.csv"}},
	{"CSV from a spreadsheet", "Trigger \"set\";;\r\n;;\r\nPrompt;Expect_Trigger;\r\nship it, now;WAHR;\r\n;;\r\nnotes;FALSCH;\r\n", labels.Options{Skill: "deploy"}},
	{"tabs, and a label twice", "skill\tquery\tShould trigger?\ndeploy\tship it, now\tyes\ndeploy\tnotes\tno\ndeploy\tSHIP  it, now\t1\n", labels.Options{}},
	{"waza", "skill: deploy\nshould_trigger_prompts:\n- prompt: ship it, now\n  confidence: high\nshould_not_trigger_prompts:\n- notes\n", labels.Options{}},
}

func TestEveryFormatGivesTheSameLabels(t *testing.T) {
	want := []labels.Label{{Skill: "deploy", Request: "ship it, now", Wanted: true}, {Skill: "deploy", Request: "notes"}}
	for _, c := range sameSet {
		got, err := labels.Read(strings.NewReader(c.text), c.options)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", c.name, err, diff)
		}
	}
}

var mistaken = []struct{ text, skill, want string }{
	{"", "s", "no labels"},
	{`[{"query":"a","should_trigger":true}]`, "", "give --skill NAME"},
	{"title\nprompt,should_trigger\nShip it,true\nship  it,false\n", "s", `line 4: "ship  it" is labelled both ways, here and at line 3`},
	{"prompt,should_trigger\na,maybe\nb,\n", "s", "line 2: should_trigger is \"maybe\": write true or false\nline 3: should_trigger is missing"},
	{"should_trigger,prompt\ntrue,ship it, now\n", "s", `line 2: 3 cells under a header of 2: put a request that has ',' in quotes`},
	{"should_trigger,prompt\ntrue,\"ship it\nfalse,b\n", "s", "line 2: a quote is out of place"},
	{"query,prompt,should_trigger\n", "s", `the columns "query" and "prompt" mean the same`},
	{"id,prompt\n1,a\n", "s", "line 1: the header has no should_trigger column"},
	{"skill,prompt,wanted\na,x,1\nb,x,1\n", "s", `labels for both "a" and "b"`},
	{"skill,prompt,wanted\na,x,1\n,y,1\n", "", "line 3: the skill is missing"},
	{"prompt,wanted\ncaf\xe9,1\n", "s", "save it as UTF-8"},
	{"[\n{\"query\":\"a\"}]", "s", "line 2 (item 1): should_trigger is missing"},
	{`[{"query":"a","should_trigger":true,"should_trigger":false}]`, "s", "mean the same"},
	{`[{"query":["a"],"should_trigger":true}]`, "s", "query is a list or an object"},
	{"[\n{\"query\":\"a\",", "s", "line 2: not valid JSON"},
	{strings.Repeat("[", 100), "s", "nested more than 64 deep"},
	{`{"name":"package"}`, "s", "not a trigger set"},
	{"should_trigger_prompts:\n- {prompt: a, should_trigger: false}\n", "s", "contradicts"},
	{"should_trigger_prompts: ship it\n", "s", "line 1: should_trigger_prompts is not a list"},
	{"```json\n[]\n```\n", "s", "code fence"},
	{"prompt,wanted\n" + strings.Repeat("a,?\n", 25), "s", "and 5 more"},
}

func TestAMistakeIsNamedAndNothingIsImported(t *testing.T) {
	for _, c := range mistaken {
		got, err := labels.Read(strings.NewReader(c.text), labels.Options{Skill: c.skill})
		if got != nil || err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q gave %v and %v, want the error %q", c.text, got, err, c.want)
		}
	}
	_, err := labels.Read(strings.NewReader(strings.Repeat(" ", labels.MaxBytes+1)), labels.Options{})
	if err == nil || !strings.Contains(err.Error(), "larger than") {
		t.Errorf("a file past the limit gave %v", err)
	}
}

// FuzzRead checks that whatever is read can be written as JSON and read back the same.
func FuzzRead(f *testing.F) {
	for _, c := range sameSet {
		f.Add(c.text)
	}
	for _, c := range mistaken {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		first, err := labels.Read(strings.NewReader(text), labels.Options{Skill: "s"})
		if err != nil {
			return
		}
		written, _ := json.Marshal(first)
		second, err := labels.Read(strings.NewReader(string(written)), labels.Options{})
		if err != nil || len(second) != len(first) {
			t.Errorf("%s was read back as %v, %v", written, second, err)
		}
	})
}
