package rule_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/core/rule"
)

func TestAddCommand(t *testing.T) {
	const rules = `from_text: true
rules:
  - id: make-test
    quote: make test
    require: {command: make test}
    before: {command: git push}
  - id: make-test-2
    require: {command: make test}
  - id: no-run-a-b
    forbid: {command: 'run a: b'}
`
	for source, want := range map[string]string{"": rules, "{}": rules, "rules: []": rules, "# Mine.": "# Mine.\n" + rules, "# Mine.\nrules:\n": "# Mine.\n" + rules} {
		draft := source
		for _, step := range []struct {
			role           rule.Role
			command, quote string
		}{{rule.AsRequire, "make test", "make test"}, {rule.AsBefore, "git push", ""}, {rule.AsRequire, "make test", ""}, {rule.AsForbid, "run a: b", ""}} {
			var err error
			draft, err = rule.AddCommand(draft, step.role, step.command, step.quote)
			if err != nil {
				t.Fatalf("%q: %v", source, err)
			}
		}
		if diff := cmp.Diff(want, draft); diff != "" {
			t.Errorf("%q: %s", source, diff)
		}
	}
	for _, source := range []string{"", rules, "rules: ["} {
		if draft, err := rule.AddCommand(source, rule.AsBefore, "x", ""); err == nil {
			t.Errorf("%q took a guarded action: %s", source, draft)
		}
	}
}
