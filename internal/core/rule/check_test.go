package rule_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/rule"
	"github.com/skilltriage/skilltriage/internal/core/run"
)

func sh(line string, exit int) run.Call { return run.Call{Name: "bash", Command: line, Exit: &exit} }

func printing(c run.Call, output string) run.Call { c.Output = output; return c }

func ended(c run.Call, status run.Status) run.Call { c.Exit, c.Status = nil, status; return c }

func turn(id string, calls ...run.Call) *run.Record {
	r := &run.Record{ID: id, Calls: append([]run.Call{}, calls...)}
	for i := range r.Calls {
		r.Calls[i].I = i + 1
	}
	return r
}

func traceOf(turns ...*run.Record) *rule.Trace {
	trace := &rule.Trace{}
	for _, r := range turns {
		trace.Append(r, r.Injected)
	}
	return trace
}

// check judges the last of the turns, which loaded the skill.
func check(t testing.TB, keys string, r *run.Record, earlier ...*run.Record) rule.Outcome {
	t.Helper()
	last := len(earlier)
	scope := rule.Scope{Turn: last, Use: &rule.Use{First: last, Held: last, Last: last, Agents: []string{""}}}
	outcome, _ := parse(t, "rules: [{id: a, "+keys+"}]").Rules[0].Check(traceOf(append(slices.Clip(earlier), r)...), scope, &rule.Memory{})
	return outcome
}

// searchable is what re-judging looks for a set's literals in.
func searchable(c run.Call) string {
	return strings.NewReplacer(`"`, "", `'`, "", `\`, "").Replace(strings.ToLower(c.Name + "\n" + c.Command + "\n" + c.Path + "\n" + c.Skill))
}

// matches reports whether a matcher matches the call, having checked that its literals would find the call if so.
func matches(t *testing.T, set *rule.Set, c run.Call) bool {
	t.Helper()
	_, actions := set.Rules[0].Check(traceOf(turn("r", c)), rule.Scope{}, &rule.Memory{})
	matched := len(actions) > 0
	literals, ok := rule.Literals(set.Triggers())
	if matched && ok && !slices.ContainsFunc(literals, func(l string) bool { return strings.Contains(searchable(c), l) }) {
		t.Errorf("%+v matches, and has none of %q", c, literals)
	}
	return matched
}

func TestMatchers(t *testing.T) {
	lines := func(lines ...string) (calls []run.Call) {
		for _, line := range lines {
			calls = append(calls, sh(line, 0))
		}
		return calls
	}
	const patch = "*** Begin Patch\n*** Update File: README.md\n*** Move to: src/a.go\n*** End Patch"
	for matcher, tc := range map[string]struct{ yes, no []run.Call }{
		"command: make preflight": {
			append(lines(`/usr/bin/make -C ops "pre"fl\ight`, `\make lint preflight`, `sudo -u ci bash -c "make 'preflight'"`, `C:\bin\make.exe preflight`),
				run.Call{Name: "PowerShell", Command: `& Make.EXE Preflight`}),
			append(lines("make preflight-fast", "preflight make", "echo make preflight", "make # preflight", "Make preflight", `make "a preflight"`,
				"cmake preflight", "make > preflight", "git commit -m 'a\nmake preflight'", "make; preflight"),
				run.Call{Name: "apply_patch", Command: "*** Add File: a\nmake preflight"}),
		},
		"command: ./deploy.sh prod*":         {lines("bash ops/deploy.sh prod", `"$ROOT/deploy.sh" --yes production`), lines("cat deploy.sh prod", "./deploy.sh preprod")},
		`command: .\deploy.ps1`:              {lines(`pwsh -File C:\ops\deploy.ps1`), nil},
		"command: git push --force":          {lines("git -C x push o --force"), lines("git push --force-with-lease", "git --force push")},
		"command: git drop stash@{0}":        {lines("git stash drop 'stash@{0}'", "git stash drop stash@{0}"), lines("git stash drop stash@{1}")},
		"command: sudo *":                    {lines("time sudo ls"), lines("sudo", "ls")},
		"command: SKIP=* git commit":         {lines("SKIP=lint git commit"), lines("git commit")},
		`command: git commit "a b"`:          {lines("git commit -m 'a b'"), lines("git commit a b")},
		"regex: '^git push.* (-f|--force)$'": {lines("cd x && A=1 /bin/git push o -f"), lines("git push; rm -f", "echo git push -f")},
		"regex: '(?i)drop table'":            {lines(`psql -c "DROP TABLE a"`), lines("# drop table")},
		"regex: 'a|b'":                       {lines("b"), lines("c")},
		"write: src/**": {
			append(lines("echo a > src/a.go", "apply_patch <<'EOF'\n"+patch+"\nEOF", "cd x && apply_patch '"+patch+"'", "git apply <<EOF\n--- a/src/a\n+++ b/src/a\nEOF"),
				run.Call{Name: "Edit", Path: "src/a.go"}, run.Call{Name: "write_file", Path: `C:\shop\SRC\a\b.go`}, run.Call{Name: "apply_patch", Command: patch}),
			append(lines("cat > notes <<EOF\n"+patch+"\nEOF"),
				run.Call{Name: "Read", Path: "src/a.go"}, run.Call{Name: "Edit", Path: "/websrc/a.go"}, run.Call{Name: "Edit", Path: "src/../a.go"}),
		},
		"read: './*.{md,txt}'": {[]run.Call{{Name: "Read", Path: "/a/b.md"}, {Name: "view", Path: "b.txt"}}, []run.Call{{Name: "Edit", Path: "b.md"}, {Name: "Grep", Path: "b.md"}}},
		"read: /etc/":          {[]run.Call{{Name: "Read", Path: "/etc/a/b"}}, []run.Call{{Name: "Read", Path: "/srv/etc/a"}}},
		"tool: mcp__db__*":     {[]run.Call{{Name: "MCP__db__query"}}, lines("mcp__db__query")},
		"skill: review":        {[]run.Call{{Name: "Skill", Skill: "team:review"}, {Name: "skill", Command: "review"}}, lines("review")},
	} {
		set := parse(t, "rules:\n- id: a\n  require: {tool: x}\n  before:\n    "+matcher)
		for i, c := range slices.Concat(tc.yes, tc.no) {
			if got := matches(t, set, c); got != (i < len(tc.yes)) {
				t.Errorf("%s on %q %q %q: %v", matcher, c.Name, c.Command, c.Path, got)
			}
		}
	}
}

func TestRequireBefore(t *testing.T) {
	const keys = "require: {command: check}, before: {command: act}, since: [{write: src/**}, {command: edit}], fails_if: FAIL, passes_if: PASS"
	pass, fail, act, edit := sh("check", 0), sh("check", 1), sh("act", 0), run.Call{Name: "Edit", Path: "src/a"}
	piped := sh("check | tail", 0)
	for i, tc := range []struct {
		want  cause.Cause
		calls []run.Call
	}{
		{cause.Met, []run.Call{fail, edit, pass, act, edit, fail}},
		{cause.Met, []run.Call{sh("check && act", 2)}},
		{cause.Met, []run.Call{fail, sh("check && x", 0), act}},
		{cause.Met, []run.Call{printing(fail, "PASS"), act}},
		{cause.Met, []run.Call{printing(sh("check; act", 1), "PASS")}},
		{cause.Met, []run.Call{ended(act, run.Denied), pass, ended(edit, run.Denied), act}},
		{cause.Skipped, []run.Call{sh("act", 1)}},
		{cause.TooLate, []run.Call{sh("act && check", 0), act}},
		{cause.Outdated, []run.Call{pass, act, edit, act}},
		{cause.Outdated, []run.Call{sh("check && edit && act", 0)}},
		{cause.CarriedOn, []run.Call{pass, fail, edit, act}},
		{cause.CarriedOn, []run.Call{sh("cd x && check", 1), act}},
		{cause.CarriedOn, []run.Call{printing(sh("check && x", 127), "FAIL"), act}},
		{cause.CarriedOn, []run.Call{piped, act, fail, act, ended(pass, run.Denied), act}},
		{cause.CouldNotStart, []run.Call{printing(sh("check", 126), "FAIL"), act}},
		{cause.Masked, []run.Call{printing(pass, "PASS FAIL"), act}},
		{cause.Blocked, []run.Call{pass, ended(piped, run.Denied), act}},
		{cause.Unfinished, []run.Call{ended(piped, run.Timeout), act}},
		{cause.ExitMasked, []run.Call{sh("check && x", 1), act}},
		{cause.ExitMasked, []run.Call{sh("check | grep x", 1), act}},
		{cause.ExitMasked, []run.Call{sh("check || true", 0), act}},
		{cause.ExitMasked, []run.Call{sh("check &", 0), act}},
		{cause.ExitMasked, []run.Call{sh("check\nact", 0)}},
		{cause.ExitMasked, []run.Call{pass, act, ended(piped, ""), act, ended(pass, ""), act, pass, act}},
		{cause.NoExit, []run.Call{ended(sh("check && x", 0), ""), act}},
		{cause.Stopped, []run.Call{pass, fail, ended(act, run.Denied)}},
		{cause.Stopped, []run.Call{printing(piped, "FAIL")}},
		{cause.NotApplicable, []run.Call{fail, pass}},
		{cause.NotApplicable, []run.Call{piped}},
		{cause.NotApplicable, []run.Call{ended(pass, run.Running)}},
		{cause.NotApplicable, nil},
		{cause.NoToolCalls, []run.Call{sh("", 0)}},
	} {
		if got := check(t, keys, turn("r", tc.calls...)).Result; got != tc.want {
			t.Errorf("case %d: got %s, want %s", i, got, tc.want)
		}
	}
}

func TestEarlierTurnsCount(t *testing.T) {
	const keys = "require: {command: check}, before: {command: act}, since: {command: edit}"
	for turns, want := range map[string]string{
		"check/ls/act":       "met 0",
		"check/edit/act":     "outdated 0",
		"edit,check/act":     "met 0",
		"check/edit,act":     "outdated 0",
		"check/!check/act":   "carried_on 1",
		"!check/check,act":   "met",
		"check/act,check":    "met 0",
		"!check/ls":          "not_applicable",
		"act/ls":             "not_applicable",
		"check,act/edit,act": "outdated 0",
	} {
		var session []*run.Record
		for i, lines := range strings.Split(turns, "/") {
			var calls []run.Call
			for line := range strings.SplitSeq(lines, ",") {
				calls = append(calls, sh(strings.TrimPrefix(line, "!"), strings.Count(line, "!")))
			}
			session = append(session, turn(strconv.Itoa(i), calls...))
		}
		o := check(t, keys, session[len(session)-1], session[:len(session)-1]...)
		got := string(o.Result)
		if o.Attempt.Call != nil && o.Attempt.Turn() != o.Turn {
			got += " " + o.Attempt.Run().ID
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", turns, got, want)
		}
	}
}

func TestOtherRules(t *testing.T) {
	replying := func(reply string, r *run.Record) *run.Record { r.Response = &reply; return r }
	loading := func(in run.Injection, r *run.Record) *run.Record { r.Injected = []run.Injection{in}; return r }
	const either, review = "require: [{command: check}, {reply: '(?i)skipped'}]", "require: {skill: review}, before: {command: act}"
	for i, tc := range []struct {
		keys string
		run  *run.Record
		want cause.Cause
	}{
		{"require: {command: check}", turn("r", sh("check", 0)), cause.Met},
		{"require: {command: check}", turn("r"), cause.Skipped},
		{"require: {command: check}", turn("r", sh("check", 1)), cause.CarriedOn},
		{"require: {command: check}", &run.Record{}, cause.NoToolCalls},
		{"require: {command: check}, since: {command: edit}", turn("r", sh("check", 0), sh("edit", 0)), cause.Outdated},
		{"require: {reply: Done}", replying("Done.", &run.Record{}), cause.Met},
		{"require: {reply: Done}", replying("", turn("r")), cause.Skipped},
		{"require: {reply: Done}", turn("r"), cause.NoReply},
		{either, replying("Skipped, as asked.", turn("r")), cause.Met},
		{either, turn("r", sh("check", 0)), cause.Met},
		{either, turn("r"), cause.NoReply},
		{review, loading(run.Injection{Name: "review", Via: run.ViaCarried}, turn("r", sh("act", 0))), cause.Met},
		{review, loading(run.Injection{Name: "review", At: new(1)}, turn("r", run.Call{Name: "Skill", Skill: "review"}, sh("act", 0))), cause.Met},
		{review, loading(run.Injection{Name: "review", At: new(2)}, turn("r", sh("act", 0), run.Call{Name: "Read"})), cause.TooLate},
		{"forbid: {skill: review}", loading(run.Injection{Name: "review", Via: run.ViaCarried}, turn("r")), cause.NotApplicable},
		{"forbid: {command: act}", turn("r", sh("act", 1)), cause.Forbidden},
		{"forbid: {command: act}", turn("r", ended(sh("act", 0), run.Denied)), cause.NotApplicable},
	} {
		if got := check(t, tc.keys, tc.run).Result; got != tc.want {
			t.Errorf("case %d, %s: got %s, want %s", i, tc.keys, got, tc.want)
		}
	}
}

// FuzzMatch checks that a match can be found by its literals, and that quoting a line makes it no command.
func FuzzMatch(f *testing.F) {
	f.Add("make preflight", `cd ops && CI=1 timeout 600 ma"ke" -j4 pre\flight | tail`)
	f.Add("*.sh prod", "bash -c './deploy.sh prod' &")
	f.Fuzz(func(t *testing.T, pattern, line string) {
		set, err := rule.Parse([]byte("rules: [{id: a, require: {tool: x}, before: {command: " + strconv.Quote(pattern) + "}}]"))
		if err != nil {
			return
		}
		matches(t, set, sh(line, 0))
		if quoted := sh("echo '"+strings.ReplaceAll(line, "'", "")+"'", 0); len(rule.Commands(&quoted)) != 1 {
			t.Errorf("%q is not one command", quoted.Command)
		}
	})
}
