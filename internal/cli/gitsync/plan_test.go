package gitsync

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/skill"
)

// prelude gives a script `put FOLDER TEXT` to write a skill, `on DAY` to set the date, and `commit DAY`.
const prelude = `set -e
export GIT_CONFIG_GLOBAL=/dev/null GIT_AUTHOR_DATE=2020-01-01T00:00:00Z
export GIT_AUTHOR_NAME=t GIT_AUTHOR_EMAIL=t@example.com GIT_COMMITTER_NAME=t GIT_COMMITTER_EMAIL=t@example.com
put() { mkdir -p -- "$1"; printf '%b' "$2" > "$1/SKILL.md"; }
on() { export GIT_COMMITTER_DATE="2024-06-$1T12:00:00Z"; }
commit() { on "$1"; git add -A; git commit -qm "$1" --allow-empty; }
git init -qb main
`

func checkout(t *testing.T, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-c", prelude+script)
	cmd.Dir = t.TempDir()
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return cmd.Dir
}

// outline writes each skill as "name: text@day[-day withdrawn] ...", with ? for a version that has no true date.
func outline(p *plan) []string {
	var lines []string
	for _, h := range p.skills {
		line := h.name + ":"
		for _, v := range h.versions {
			line += " " + strings.ReplaceAll(v.Body, "\n", "/") + "@"
			if v.Origin == skill.FromGit {
				line += v.PublishedAt.Format("02.999")
			}
			if !v.WithdrawnAt.IsZero() {
				line += v.WithdrawnAt.Format("-02")
			}
			if v.Package != "" {
				line += " (" + v.Package + ")"
			}
			if v.Aliases != nil {
				line += " " + fmt.Sprint(v.Aliases)
			}
			if v.undated {
				line += "?"
			}
		}
		lines = append(lines, line)
	}
	return lines
}

func TestPlan(t *testing.T) {
	for _, c := range []struct {
		name, script, dir string
		want              []string
		says              string
	}{
		{
			name: "a version is dated by its merge, and drafts on the branch are not versions",
			script: `put a one; commit 01; git checkout -qb work; put a draft; commit 02; put a two; commit 03
				git checkout -q main; commit 04; on 09; git merge -q --no-ff -m merge work`,
			want: []string{"a: one@01 two@09"},
		},
		{
			name:   "a revert is a version, and a change of mode or of another file is not",
			script: `put a one; commit 01; put a two; commit 02; put a one; commit 03; chmod +x a/SKILL.md; echo x > a/x; commit 04`,
			want:   []string{"a: one@01 two@02 one@03"},
		},
		{
			name:   "commits keep their order whatever their clocks say",
			script: `put a one; commit 05; put a two; commit 05; put a three; commit 02`,
			want:   []string{"a: one@05 two@05.001 three@05.002"},
		},
		{
			name:   "a move from outside the folder, and a move with a rewrite",
			script: `put old/a one; commit 01; mv old mid; commit 02; rm -r mid; put skills/a two; put other/b b; commit 03`,
			dir:    "skills", want: []string{"a: one@01 two@03"},
		},
		{
			name:   "a renamed skill keeps its history, and its old name is withdrawn",
			script: `put a one; commit 01; mv a b; commit 02; put b two; commit 03`,
			want:   []string{"b: one@01 two@03 [a]", "a: one@01-02"},
		},
		{
			name:   "equal skills that move together are not mixed up",
			script: `put 1/b b; put 2/a a; commit 01; put 1/b same; put 2/a same; commit 02; mkdir 3; mv 1/b 2/a 3; commit 03`,
			want:   []string{"a: a@01 same@02", "b: b@01 same@02"},
		},
		{
			name:   "deleted and added again",
			script: `put a one; put b b; commit 01; put a two; commit 02; rm -r a b; commit 03; put a two; commit 07`,
			want:   []string{"a: one@01-03 two@02-03 two@07", "b: b@01-03"},
		},
		{
			name:   "a shallow clone",
			script: `put a one; commit 01; commit 02; put a two; commit 03; git clone -q --depth 2 "file://$PWD" clone`,
			dir:    "clone", want: []string{"a: one@02? two@03"}, says: "shallow clone",
		},
		{name: "no repository", script: `put a one; rm -rf .git`, want: []string{"a: one@?"}, says: "outside git"},
		{name: "no commit yet", script: `put a one`, want: []string{"a: one@?"}, says: "never committed"},
		{name: "an uncommitted edit", script: `put a one; commit 01; put a two`, want: []string{"a: one@01"}, says: "not committed"},
		{name: "a CRLF checkout is no edit", script: `put a 'x\ny'; commit 01; put a 'x\r\ny'`, want: []string{"a: x/y@01"}},
		{name: "UTF-16", script: `put a '\0377\0376h\0000i\0000'; commit 01`, want: []string{"a: hi@01"}},
		{
			name:   "odd names",
			script: `for d in 'a b' './-x' '*[é]"' ':1 2 3 4 5' "$(printf 'l\nf')"; do put "$d" one; done; commit 01; put 'a b' two; commit 02`,
			want:   []string{`*[é]": one@01`, "-x: one@01", ":1 2 3 4 5: one@01", "a b: one@01 two@02", "l\nf: one@01"},
		},
		{
			name: "links to a folder and to a file",
			script: `put src/a one; printf b1 > b.md; commit 01; put src/a two; printf b2 > b.md
				mkdir -p skills/b; ln -s ../src/a skills/a; ln -s ../../b.md skills/b/SKILL.md; commit 02`,
			dir: "skills", want: []string{"a: one@01 two@02", "b: b1@01 b2@02"},
		},
		{
			name:   "a repository within the folder has its own history",
			script: `put a one; commit 01; mkdir sub; cd sub; git init -q; put b one; commit 05`,
			want:   []string{"a: one@01", "b: one@05"},
		},
		{
			name:   "the repository's settings change nothing",
			script: `put a one; commit 01; put a two; commit 02; for s in log.follow diff.relative log.decorate; do git config $s true; done; git config log.showRoot false; git config color.ui always`,
			want:   []string{"a: one@01 two@02"},
		},
		{
			name:   "of equal copies the oldest has the history",
			script: `put y/a one; commit 01; put y/a two; put x/a two; commit 02`,
			want:   []string{"a: one@01 two@02"},
		},
		{
			name:   "two skills with one name",
			script: `put x/a one; put y/a two; put b b; commit 01`,
			want:   []string{"a: one@01", "a: two@01", "b: b@01"}, says: "both load as a",
		},
		{
			name:   "of two, the one that a runtime loads is the project's own",
			script: `put docs/a one; put .claude/skills/a two; commit 01`,
			want:   []string{"a: two@01", "a: one@01"}, says: "both load as a",
		},
		{
			name: "a plugin's release is a version, also with the same text",
			script: `release() { mkdir -p .claude-plugin; echo "{\"name\":\"p\",\"version\":\"$1\"}" > .claude-plugin/plugin.json; }
				release 1.0; put skills/a one; commit 01; release 1.1; commit 02; put skills/a two; commit 03; put skills/a three; release 2.0; commit 04`,
			want: []string{"p:a: one@01 (1.0) one@02 (1.1) two@03 (1.1) three@04 (2.0)"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			p, err := newPlan(t.Context(), filepath.Join(checkout(t, c.script), c.dir), Options{})
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(c.want, outline(p)); diff != "" {
				t.Error(diff)
			}
			if said := fmt.Sprint(p.notes); !strings.Contains(said, c.says) || (c.says == "" && said != "[]") {
				t.Errorf("it says %s, want %q", said, c.says)
			}
		})
	}
}

func TestWhatKeepsASkillFromBeingListed(t *testing.T) {
	const sound = `---\ndescription: Ship.\n---\n`
	for script, want := range map[string]string{
		`put a '` + sound + `[x](x.md) [y](https://example.com/y.md) [z](#z) [t](<{file}.md>)'; echo > a/x.md`: "",
		`put a '` + sound + `See [x](references/x.md#top).'`:                                                   "links to files that its package lacks: references/x.md",
		`put .claude/skills/team/a '` + sound + `'`:                                                            "nested too deep",
		`put a '\0357\0273\0277` + sound + `'`:                                                                 "byte order mark",
		`put a '---\ndescription: Use when: asked\n---\n'`:                                                     "not valid YAML",
		`put a '---\ndescription: ` + strings.Repeat("é", 1025) + `\n---\n'`:                                   "has 1,025 characters",
		`put a 'Ship.'`: "no frontmatter",
	} {
		p, err := newPlan(t.Context(), checkout(t, script+"; commit 01"), Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(p.faults, "\n"); len(p.faults) > 1 || !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%.60s: got %q, want %q", script, got, want)
		}
	}
}

func TestAnUnattendedSyncFetchesNothing(t *testing.T) {
	dir := checkout(t, `git init -q origin; cd origin; git config uploadpack.allowFilter true
		put a one; commit 01; put a two; commit 02
		git clone -q --filter=blob:none "file://$PWD" ../partial`)
	partial := filepath.Join(dir, "partial")
	if _, err := newPlan(t.Context(), partial, Options{Unattended: true}); err == nil {
		t.Error("the first version was fetched")
	}
	if p, err := newPlan(t.Context(), partial, Options{}); err != nil || len(p.skills[0].versions) != 2 {
		t.Errorf("a sync that was asked for gave %+v, %v", p, err)
	}
}

func TestPlanWithoutTheGitProgram(t *testing.T) {
	dir := checkout(t, `put a one; commit 01`)
	t.Setenv("PATH", t.TempDir())
	p, err := newPlan(t.Context(), dir, Options{})
	if err != nil || !cmp.Equal(outline(p), []string{"a: one@?"}) || !strings.Contains(p.notes[0], "not installed") {
		t.Errorf("got %+v, %v", p, err)
	}
}

func TestABrokenRepositoryIsNotTakenForNone(t *testing.T) {
	dir := checkout(t, `put a one; commit 01`)
	if err := os.RemoveAll(filepath.Join(dir, ".git", "objects")); err != nil {
		t.Fatal(err)
	}
	if _, err := newPlan(t.Context(), dir, Options{}); err == nil || !strings.Contains(err.Error(), "git log") {
		t.Errorf("got %v", err)
	}
}

func TestNews(t *testing.T) {
	day := func(d int) time.Time { return time.Date(2024, 6, d, 0, 0, 0, 0, time.UTC) }
	known := []api.VersionInfo{
		{Label: "git:2", PublishedAt: day(5), FileHash: skill.Sum("two\n")},
		{Label: "file:1", PublishedAt: day(1), FileHash: skill.Sum("one")},
	}
	for name, c := range map[string]struct {
		version version
		want    string
	}{
		"known":                    {version{Label: "git:2", PublishedAt: day(5), Body: "two\n", Origin: skill.FromGit}, ""},
		"withdrawn since":          {version{Label: "git:2", PublishedAt: day(5), WithdrawnAt: day(6), Origin: skill.FromGit}, "git:2@5"},
		"a later shallow clone":    {version{Label: "git:9", PublishedAt: day(9), Body: "two\n", Origin: skill.FromGit, undated: true}, ""},
		"a shallow clone, edited":  {version{Label: "git:9", PublishedAt: day(9), Body: "new", Origin: skill.FromGit, undated: true}, "git:9@9"},
		"a copy with CRLF":         {version{Label: "file:2", PublishedAt: day(2), Body: "two\r\n", undated: true}, ""},
		"an old file copied back":  {version{Label: "file:1", PublishedAt: day(1), Body: "one", undated: true}, "file:1-2@20"},
		"a file from the future":   {version{Label: "file:3", PublishedAt: day(25), Body: "new", undated: true}, "file:3@20"},
		"a file edited afterwards": {version{Label: "file:3", PublishedAt: day(7), Body: "new", undated: true}, "file:3@7"},
	} {
		var got string
		for _, v := range news([]version{c.version}, known, day(20)) {
			got += fmt.Sprintf("%s@%d", v.Label, v.PublishedAt.Day())
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
