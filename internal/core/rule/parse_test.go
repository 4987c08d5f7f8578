package rule_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/skilltriage/skilltriage/internal/core/rule"
	"github.com/skilltriage/skilltriage/internal/core/run"
)

const everyKey = `rules:
  - &first
    id: 42
    quote: [run it, exécutez-le]
    require: [{command: make preflight}, {regex: ^just check}]
    before: {command: [./deploy.sh prod, kubectl apply]}
    since: {write: "src/**"}
    when: {attr.project: [shop, 7], attr.ci: true}
    fails_if: |
      FAIL
    passes_if: "0"
  - {<<: *first, id: again, when: {}, require: {read: NOTES.md}, before: {tool: Edit}, since: {skill: x}}
  - {id: says, require: {reply: Done}}
  - {id: never, forbid: {command: git push --force}}
`

func parse(t testing.TB, source string) *rule.Set {
	t.Helper()
	set, err := rule.Parse([]byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func TestParseReadsAFileHoweverItWasSaved(t *testing.T) {
	want := []string{
		"42: Requires make preflight or a command matching ^just check before ./deploy.sh prod or kubectl apply, and again after " +
			"a write to src/**, in runs where project is shop or 7 and ci is true. It fails if its output matches FAIL. It passes if its output matches 0.",
		"again: Requires a read of NOTES.md before the tool Edit, and again after the skill x. It fails if its output matches FAIL. It passes if its output matches 0.",
		"says: Requires a reply matching Done while the skill is in use.",
		"never: Forbids git push --force.",
	}
	crlf := strings.ReplaceAll(everyKey, "\n", "\r\n")
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(everyKey)
	for _, source := range []string{everyKey, "\ufeff" + crlf, little, big, "---\n" + everyKey + "---\n"} {
		var got []string
		for _, r := range parse(t, source).Rules {
			got = append(got, r.ID+": "+r.Describe().String())
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestDocumentsWithoutRules(t *testing.T) {
	for _, source := range []string{"", "\ufeff", "# none yet\n", "rules:", "rules: []", "---\n", "{}"} {
		if set := parse(t, source); len(set.All()) != 0 {
			t.Errorf("%q has rules", source)
		}
	}
}

func TestParseListsEveryMistake(t *testing.T) {
	_, err := rule.Parse([]byte(`version: 1
rules:
  - id: a
    requires: {command: x}
  - id: a
    forbid: {command: a && b, regex: "("}
    before: {reply: x}
  - quote: ""
    require: make test
    when: {project: shop}
    fails_if: "(?=x)"
    fails_if: y
  - nothing
`))
	want := `1:1: unknown key "version": the keys here are rules, needed_when, everywhere, from_text and off
3:5: rule "a": needs require, step or forbid
4:5: rule "a": unknown key "requires": a rule has id, quote, require, step, forbid, starts, before, if, since, scope, when, fails_if, passes_if
5:5: rule "a": the rule on line 3 has the same id
6:23: rule "a": command must be one simple command, without ; && | < > ( ) or #: use a list for alternatives, or regex
6:31: rule "a": a matcher has one key: for any of several, write a list of matchers
6:38: rule "a": regex is not a regexp in RE2 syntax: missing closing ): "("
7:5: rule "a": before goes with require, not with forbid
7:14: rule "a": reply works only in require, in a rule without before
8:5: rule 3: needs an id
8:12: rule 3: quote is empty
9:14: rule 3: require must be a matcher such as {command: make test}, or a list of them
10:12: rule 3: unknown key "project": when takes attributes, as attr.NAME
11:15: rule 3: fails_if is not a regexp in RE2 syntax: invalid or unsupported Perl syntax: "(?="
12:5: rule 3: "fails_if" is given twice
13:5: rule 4: must be a mapping with an id, and require, step or forbid`
	if diff := cmp.Diff(want, err.Error()); diff != "" {
		t.Error(diff)
	}
}

func TestParseRefuses(t *testing.T) {
	one := func(keys string) string { return "rules: [{id: a, " + keys + "}]" }
	bomb := "a: &a [x, x, x, x, x, x, x, x, x, x]\n"
	for c := 'b'; c <= 'z'; c++ {
		bomb += string(c) + ": &" + string(c) + " [" + strings.Repeat("*"+string(c-1)+", ", 10) + "]\n"
	}
	for source, want := range map[string]string{
		"- id: a":                             "1:1: the file must be a mapping",
		"rules: {id: a}":                      "1:8: rules must be a list",
		"rules:\n  - id: a\n    quote: `x`\n": "3:5: not valid YAML",
		"rules:\n  - id: a\n    quote: x\n   before: y\n  - id: b\n": "4:4: not valid YAML",
		"rules:\n  - id: a\n    forbid: {tool: x\n    quote: y\n":    "3:5: not valid YAML",
		"rules:\n  - id: a\n    forbid: {write: *go}\n":              "3:5: not valid YAML",
		"rules:\n\t- id: a\n":                                          "2:1: not valid YAML: here is a tab",
		"```yaml\nrules: []\n```":                                      "1:1: not valid YAML: here is a Markdown fence",
		"rules:\n  - id:\u00a0a\n    quote: x\n":                       "2:8: not valid YAML: here is a no-break space",
		"rules: []\n---\nrules: []":                                    "a second document",
		"rules: \xff":                                                  "not valid YAML",
		bomb:                                                           "aliases written out",
		"rules: &a [*a]":                                               "aliases written out",
		strings.Repeat("#", rule.MaxBytes+1):                           "larger than 256 KiB",
		one("forbid: {}"):                                              "forbid needs one of",
		one("forbid: []"):                                              "empty list",
		one("forbid: {cmd: x}"):                                        `unknown key "cmd"`,
		one("forbid: {command: ship <tag>}"):                           "one simple command",
		one("forbid: {command: A=1}"):                                  "names no program",
		one("forbid: {command: {a: b}}"):                               "must be text",
		one("forbid: {command: !x y}"):                                 "takes for a tag",
		one("forbid: {write: 'a['}"):                                   "not a path glob",
		one("forbid: {read: '{a}{a}{a}{a}{a}'}"):                       "too many",
		one("forbid: {tool: a}, require: {tool: b}"):                   "both require and forbid",
		one("forbid: {regex: " + strings.Repeat("a", 2001) + "}"):      "longer than 2000 bytes",
		one("forbid: {regex: '" + strings.Repeat("a{1000}", 6) + "'}"): "repeats too much",
		"rules: [{id: \"a\\nb\", forbid: {tool: a}}]":                  "id must be one line",
	} {
		_, err := rule.Parse([]byte(source))
		if _, ok := errors.AsType[rule.Mistakes](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %s", source, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(everyKey))
	f.Add([]byte("rules: [{id: a, forbid: {write: 'a/{b,c}/[d]*'}}]"))
	trace := traceOf(&run.Record{Calls: []run.Call{{Name: "Edit", Path: "a/b/d"}, {Command: "make preflight"}}})
	f.Fuzz(func(t *testing.T, source []byte) {
		set, err := rule.Parse(source)
		mistakes, _ := errors.AsType[rule.Mistakes](err)
		if (set == nil) == (len(mistakes) == 0) {
			t.Fatalf("got %v and %v", set, err)
		}
		for _, m := range mistakes {
			if m.Line < 1 || m.Column < 1 {
				t.Errorf("%v has no place", m)
			}
		}
		for _, r := range set.All() {
			if o, _ := r.Check(trace, rule.Scope{Use: &rule.Use{}}, &rule.Memory{}); o.Result.Title() == "" {
				t.Errorf("%s ended as %q", r.Describe(), o.Result)
			}
		}
	})
}
