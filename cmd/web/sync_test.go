package main

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

const (
	deployBefore = "---\nname: deploy-release\n---\n\nTag the commit.\nRun ./deploy.sh prod.\n"
	deployAfter  = "---\nname: deploy-release\n---\n\nTag the commit.\nFirst run `make preflight`.\nRun ./deploy.sh prod.\n"
	deployRules  = "rules:\n  - id: preflight\n    quote: run `make preflight`\n    require: {command: make preflight}\n    before: {command: ./deploy.sh prod}\n"
)

// skillRepo is a git repository of skills.
type skillRepo struct {
	t   testing.TB
	dir string
}

func newSkillRepo(t *testing.T) skillRepo {
	r := skillRepo{t, t.TempDir()}
	r.git("", "init", "-q")
	return r
}

func (r skillRepo) git(date string, args ...string) string {
	r.t.Helper()
	cmd := exec.Command("git", append([]string{"-C", r.dir, "-c", "user.name=t", "-c", "user.email=t@example.com"}, args...)...)
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_COMMITTER_DATE="+date)
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.t.Fatalf("git %v: %v: %s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// commit writes pairs of path and content, commits them on a day of June 2024, and returns the version's label.
func (r skillRepo) commit(day int, files ...string) string {
	r.t.Helper()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(r.dir, files[i])
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			r.t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(files[i+1]), 0o644); err != nil {
			r.t.Fatal(err)
		}
	}
	r.git("", "add", "-A")
	r.git(fmt.Sprintf("2024-06-%02dT12:00:00Z", day), "commit", "-qm", "Edit")
	return "git:" + r.git("", "rev-parse", "--short=7", "HEAD")
}

// wantSync runs sync and checks that its output, with its error and single spaces, holds each of the texts.
func wantSync(t *testing.T, s *apptest.Server, args string, texts ...string) {
	t.Helper()
	out, err := outputOf(t, append([]string{"sync", "--server", s.URL}, strings.Fields(args)...)...)
	got := strings.Join(strings.Fields(fmt.Sprint(out, "error: ", err)), " ")
	for _, text := range texts {
		if !strings.Contains(got, text) {
			t.Errorf("sync %s lacks %q: %s", args, text, got)
		}
	}
}

const noError = "error: <nil>"

// A rule is added, a worker goes on with an image from before, and a release goes out unchecked.
func TestTheStaleStory(t *testing.T) {
	const file = "skills/deploy-release/SKILL.md"
	s, repo := apptest.New(t), newSkillRepo(t)
	old := repo.commit(1, file, deployBefore)
	image := skillFolder(t, map[string]string{file: deployBefore})
	repo.commit(4, file, deployAfter, "skills/deploy-release/triage.yaml", deployRules)

	runs := skillFolder(t, map[string]string{"runs.jsonl": fmt.Sprintf(`{"run_id": "thursday", "ts": "2024-06-13T14:41:07Z",`+
		`"attributes": {"worker": "worker-7"}, "skills_injected": [{"name": "deploy-release", "body_sha256": %q}],`+
		`"tool_calls": [{"name": "bash", "command": "./deploy.sh prod v4.2.1", "exit": 0}]}`, skill.CanonicalSum(deployBefore))})
	if _, err := outputOf(t, "import", "--server", s.URL, runs); err != nil {
		t.Fatal(err)
	}
	wantSync(t, s, repo.dir, "deploy-release 2 2 sent", noError)
	s.Settle()

	for path, texts := range map[string][]string{
		"/api/v1/runs/thursday":           {`"bucket":"loaded_stale"`, `"cause":"old_version"`},
		"/runs/thursday":                  {old, "worker-7", "1 line added, 0 removed", "First run `make preflight`."},
		"/skills/deploy-release/versions": {old, "worker-7", "still old", "9 days"},
	} {
		page := s.Get(path)
		for _, text := range texts {
			if !strings.Contains(page, text) {
				t.Errorf("%s lacks %q: %s", path, text, page)
			}
		}
	}

	created, err := outputOf(t, "manifest", "create", repo.dir)
	if err != nil {
		t.Fatal(err)
	}
	manifest := filepath.Join(skillFolder(t, map[string]string{"m.json": created}), "m.json")
	if _, err := outputOf(t, "manifest", "verify", image, "--manifest", manifest); err == nil || !strings.Contains(err.Error(), "deploy-release") {
		t.Errorf("the old image gave %v", err)
	}
}

func TestSyncAgain(t *testing.T) {
	s, repo := apptest.New(t), newSkillRepo(t)
	repo.commit(1, "a/SKILL.md", deployBefore, "a/triage.yaml", deployRules, "b #?%/SKILL.md", "", "early/SKILL.md", "x")
	repo.git("", "rm", "-rq", "early")
	repo.commit(2, "a/SKILL.md", deployAfter)
	wantSync(t, s, repo.dir, "RULES a 2 2 sent b #?% 1 1 none a may not be listed or work: its frontmatter has no description", noError)
	wantSync(t, s, repo.dir, "a 2 0 unchanged b #?% 1 0 none", noError)

	repo.commit(3, "README", "x")
	clone := filepath.Join(t.TempDir(), filepath.Base(repo.dir))
	repo.git("", "clone", "-q", "--depth=1", "-c", "core.autocrlf=true", "file://"+repo.dir, clone)
	wantSync(t, s, clone, "a 1 0 unchanged", "shallow clone", noError)

	repo.git("", "rm", "-rq", "b #?%")
	repo.commit(4)
	wantSync(t, s, repo.dir, "b #?% (deleted) 1 1 none", noError)
	if got := s.Get("/api/v1/skills/b%20%23%3F%25/versions"); !strings.Contains(got, `"withdrawn_at":"2024-06-04T12:00:00Z"`) {
		t.Errorf("a deleted skill has %s", got)
	}
	wantSync(t, s, t.TempDir(), "error: no SKILL.md")
}

func TestTwoCopiesOfASkillDoNotFailASync(t *testing.T) {
	s, repo := apptest.New(t), newSkillRepo(t)
	repo.commit(1, ".claude/skills/same/SKILL.md", deployAfter, ".agents/skills/same/SKILL.md", deployAfter,
		".claude/skills/differs/SKILL.md", deployAfter, "examples/differs/SKILL.md", deployBefore)
	wantSync(t, s, repo.dir, "RULES differs 1 1 none differs 1 1 none same 1 1 none", "both load as differs", noError)
	wantSync(t, s, repo.dir, "RULES differs 1 0 none differs 1 0 none same 1 0 none", noError)
}

func TestSyncRules(t *testing.T) {
	s, repo := apptest.New(t), newSkillRepo(t)
	repo.commit(1, "a/SKILL.md", "x", "a/triage.yaml", "rules:\n  - id: r\n    requre: {command: make}\n", "b/SKILL.md", "x", "b/triage.yaml", deployRules)
	wantSync(t, s, repo.dir, "a 1 1 not sent b 1 1 sent", "a/triage.yaml:3:5: ")

	b := filepath.Join(repo.dir, "b")
	ruleInUse := func(want string) {
		t.Helper()
		if got := s.Store.Catalog().Copy("b", filepath.Base(repo.dir)).Rules.Rules[0].ID; got != want {
			t.Errorf("the rule is %s, want %s", got, want)
		}
	}
	s.Must(http.MethodPut, "/api/v1/skills/b/rules", strings.Replace(deployRules, "id: preflight", "id: dashboard", 1))
	wantSync(t, s, b, "unchanged", noError)
	repo.commit(2, "b/triage.yaml", strings.Replace(deployRules, "id: preflight", "id: file", 1))
	wantSync(t, s, b, "not sent", "conflict", "--force")
	ruleInUse("dashboard")
	wantSync(t, s, b+" --force", "b 1 0 sent", noError)
	ruleInUse("file")
}

func TestTwoProjectsKeepTheirOwnSkillOfOneName(t *testing.T) {
	s, shop, blog := apptest.New(t), newSkillRepo(t), newSkillRepo(t)
	shop.commit(1, "deploy-release/SKILL.md", deployAfter, "deploy-release/triage.yaml", deployRules)
	blog.commit(2, "deploy-release/SKILL.md", deployBefore)
	wantSync(t, s, shop.dir+" --project shop", "deploy-release 1 1 sent", noError)
	wantSync(t, s, blog.dir+" --project blog", "deploy-release 1 1 none", noError)

	const deploy = `{"run_id": %q, "ts": "2024-06-13T14:41:07Z", "attributes": {"project": %[1]q}, "skills_injected": [%s],` +
		`"tool_calls": [{"name": "bash", "command": "./deploy.sh prod", "exit": 0}]}` + "\n"
	load := func(text string) string {
		return fmt.Sprintf(`{"name": "deploy-release", "body_sha256": %q}`, skill.CanonicalSum(text))
	}
	s.PostRuns(fmt.Sprintf(deploy, "shop", load(deployAfter)) + fmt.Sprintf(deploy, "blog", load(deployBefore)) + fmt.Sprintf(deploy, "wiki", ""))
	for id, want := range map[string]string{"shop": `"bucket":"loaded_disregarded"`, "blog": `"bucket":"unchecked"`, "wiki": `"verdicts":[]`} {
		if got := s.Get("/api/v1/runs/" + id); !strings.Contains(got, want) || strings.Contains(got, `"stale":true`) {
			t.Errorf("%s lacks %s, or is stale: %s", id, want, got)
		}
	}
}
