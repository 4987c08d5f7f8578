package derive_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/skilltriage/skilltriage/internal/core/derive"
	"github.com/skilltriage/skilltriage/internal/core/rule"
)

// textCase is one entry of testdata/texts.yaml.
type textCase struct {
	Name, Text, Description string
	// Certain lists all the certain rules, each as the keys of a rules file. Proposed and Observed list all of theirs if they are given.
	Certain, Proposed, Observed []string
}

func textCases(t testing.TB) (cases []textCase) {
	t.Helper()
	file, err := os.Open("testdata/texts.yaml")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	decoder := yaml.NewDecoder(file)
	decoder.KnownFields(true)
	if err := decoder.Decode(&cases); err != nil {
		t.Fatal(err)
	}
	return cases
}

// brief writes a rule on one line, such as "require make test; before git push".
func brief(spec derive.Spec) string {
	var parts []string
	for i, m := range []derive.Match{spec.If, spec.Calls, spec.Before, spec.Since} {
		if node := m.Node(); node != nil {
			parts = append(parts, []string{"if", string(spec.Mode), "before", "since"}[i]+" "+patterns(m))
		}
	}
	return strings.Join(parts, "; ")
}

func patterns(m derive.Match) string {
	var all []string
	for i, list := range [][]string{m.Commands, m.Writes, m.Reads, m.Tools, m.Skills} {
		for _, pattern := range list {
			all = append(all, []string{"", "write ", "read ", "tool ", "skill "}[i]+pattern)
		}
	}
	return strings.Join(all, ", ") + map[bool]string{true: " exactly"}[m.Exact]
}

func TestRead(t *testing.T) {
	for _, tc := range textCases(t) {
		t.Run(tc.Name, func(t *testing.T) {
			for _, text := range []string{tc.Text, "\ufeff---\r\nname: a\r\n---\r\n" + strings.ReplaceAll(tc.Text, "\n", "\r\n")} {
				got := map[derive.Grade][]string{}
				for _, in := range derive.Read(text, tc.Description).Instructions {
					got[in.Grade] = append(got[in.Grade], brief(in.Spec))
				}
				for grade, want := range map[derive.Grade][]string{derive.Certain: tc.Certain, derive.Proposed: tc.Proposed, derive.Observed: tc.Observed} {
					if (want != nil || grade == derive.Certain) && fmt.Sprintf("%q", want) != fmt.Sprintf("%q", got[grade]) {
						t.Fatalf("%s: got %q, want %q", grade, got[grade], want)
					}
				}
			}
		})
	}
}

func TestInstructionsQuoteTheirLines(t *testing.T) {
	const text = "# Ship\n\nBe brief. **Never** run\n`git push --force`. Always explain the risk.\n"
	var got []string
	for _, in := range derive.Read(text, "").Instructions {
		got = append(got, fmt.Sprint(in.Grade, in.Lines, in.Spec.ID, in.Spec.Quote))
	}
	want := []string{"certain{3 4}no-git-push-force**Never** run `git push --force`.", "reader{4 4}Always explain the risk."}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestReadNeed(t *testing.T) {
	for description, want := range map[string]string{
		"Use when editing `.proto` files.":                                          "certain write **/*.proto",
		"Our style. Apply when writing, reviewing, or refactoring any Rust file.":   "certain write **/*.rs",
		"Use when creating or editing .sql or .ddl files, including seeds.":         "certain write **/*.sql, write **/*.ddl",
		"Use when editing anything under deploy/.":                                  "certain write deploy/**",
		"Use every time you commit.":                                                "certain git commit",
		"MUST be loaded before opening a pull request.":                             "certain gh pr create",
		"Use when committing.":                                                      "proposed git commit",
		"Use when creating .proto files.":                                           "proposed write **/*.proto",
		"Use when editing Python files that import Django.":                         "proposed write **/*.py",
		"Use when editing .ts files in the billing service.":                        "proposed write **/*.ts",
		"Use when editing .md files, except the changelog.":                         "proposed write **/*.md",
		"Do not use when editing .md files.":                                        "",
		"Use when the user asks about .proto files.":                                "",
		"Use when reading .csv files.":                                              "",
		"Use when writing a commit message.":                                        "",
		"Use when working with databases.":                                          "",
		"Verwenden, wenn .proto-Dateien bearbeitet werden.":                         "",
		"Finds regressions that crept in when editing .go files over the past year": "",
	} {
		got := ""
		if need := derive.ReadNeed(description, nil); need != nil {
			got = string(need.Grade) + " " + patterns(need.Spec)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", description, got, want)
		}
	}
	if need := derive.ReadNeed("Schemas.", []string{"db/*.sql"}); need.Grade != derive.Certain || patterns(need.Spec) != "write db/*.sql" {
		t.Errorf("paths gave %+v", need)
	}
}

// Whatever the text, its rules file parses with and without the proposals, and has the same rules as the reading.
func FuzzRulesFile(f *testing.F) {
	for _, tc := range textCases(f) {
		f.Add(tc.Text)
	}
	f.Add("Never run `a: [b`.\n\n1. Run `x \"`\n2. ‹9› `git push`\n\n> | a |\n> |---|\n")
	f.Fuzz(func(t *testing.T, text string) {
		text = "---\ndescription: Ship.\n---\n" + text
		file, count := derive.RulesFile(text), map[derive.Grade]int{}
		for _, in := range derive.Read(text, "").Instructions {
			count[in.Grade]++
		}
		accepted := strings.ReplaceAll(file, "\n#  ", "\n  ")
		for source, want := range map[string]int{file: count[derive.Certain], accepted: count[derive.Certain] + count[derive.Proposed]} {
			if set, err := rule.Parse([]byte(source)); err != nil || len(set.All()) != want {
				t.Fatalf("got %d rules and %v, want %d:\n%s", len(set.All()), err, want, source)
			}
		}
	})
}

func BenchmarkRead(b *testing.B) {
	for _, copies := range []int{10, 100, 1000} {
		text := strings.Repeat("## Ship\n\n1. Run `make test`. It must pass.\n2. Never run `git push --force`.\n3. Run `git push`.\n\nBe brief.\n\n", copies)
		b.Run(fmt.Sprint(copies), func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				derive.Read(text, "")
			}
		})
	}
}
