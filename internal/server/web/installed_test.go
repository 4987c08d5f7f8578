package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/skilltriage/skilltriage/internal/cli/client"
	"github.com/skilltriage/skilltriage/internal/cli/importer"
	"github.com/skilltriage/skilltriage/internal/core/hub"
	"github.com/skilltriage/skilltriage/internal/core/run"
)

// install leaves in dir what SkillHub's CLI would.
func install(t *testing.T, dir string, pin run.Registry, text string) {
	t.Helper()
	metadata := fmt.Sprintf(`{"registry":%q,"namespace":%q,"slug":%q,"version":%q,"versionId":%s,"fingerprint":%q}`,
		pin.URL, pin.Namespace, pin.Slug, pin.ResolvedVersion, pin.VersionID, pin.PackageDigest)
	_ = os.MkdirAll(filepath.Join(dir, ".skillhub"), 0o700)
	for name, content := range map[string]string{hub.MetadataFile: metadata, "SKILL.md": text} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// importLoad imports a transcript of Claude Code in which /ship-it loads text from dir. Its run has the project's name.
func (s *hubServer) importLoad(project, dir, text string) {
	s.t.Helper()
	line := `{"type":"user","uuid":%q,"parentUuid":%s,"isMeta":%t,"sessionId":%q,"timestamp":"2024-06-20T10:00:00Z","message":{"content":%q}}` + "\n"
	transcript := fmt.Sprintf(line, project, "null", false, project, "<command-message>ship-it</command-message>\n<command-name>/ship-it</command-name>") +
		fmt.Sprintf(line, project+"2", `"`+project+`"`, true, project, "Base directory for this skill: "+dir+"\n\n"+text)
	api, err := client.New(s.URL, "")
	if err == nil {
		_, err = (&importer.Importer{Client: api, Project: project, Stdin: strings.NewReader(transcript)}).Import(s.t.Context(), []string{importer.StandardInput})
	}
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *hubServer) awaitText(path, text string) {
	s.t.Helper()
	for deadline := time.Now().Add(time.Minute); !strings.Contains(s.Get(path), text); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("%s stays without %s:\n%s", path, text, s.Get(path))
		}
	}
}

func TestTranscriptsReachTheAudit(t *testing.T) {
	rival := hubRelease("ship-it", "9.0", 15)
	rival.Namespace = "mobile"
	s := newHubServer(t, time.Hour, hubRelease("ship-it", "1.0", 1, "CC8.1"), hubRelease("ship-it", "1.1", 10), rival)
	const oldText, newText, rivalText = "ship-it as of day 1", "ship-it as of day 10", "ship-it as of day 15"
	dir, rivalDir := t.TempDir(), t.TempDir()
	install(t, dir, s.pin("ship-it", "1.0"), oldText)
	s.importLoad("shop", dir, oldText)
	if check := s.await("shop", isFetched); check.Skill != "ship-it" || check.VersionID.Result != hub.Matches || check.PackageDigest.Result != hub.Matches {
		t.Errorf("got %+v", check)
	}
	wantWords(t, s.Get("/api/v1/runs?control=CC8.1"), `"run_id":"shop"`)
	s.awaitText("/audit/versions/4101", `href="/skills/ship-it/versions`)

	// Another namespace's skill of the same name is no later version, and a second project gets the texts that were fetched.
	install(t, rivalDir, s.hub.Pin(s.base, "mobile", "ship-it", "9.0"), rivalText)
	s.importLoad("app", rivalDir, rivalText)
	s.await("app", isFetched)
	install(t, dir, s.pin("ship-it", "1.1"), newText)
	s.importLoad("site", dir, newText)
	s.awaitText("/api/v1/runs?skill=ship-it&version=1.1&attr.project=site", `"run_id":"site"`)
	s.importLoad("shop", dir, oldText)
	s.Settle()
	if got := s.Get("/api/v1/runs?stale=true"); !strings.Contains(got, `"run_id":"shop"`) || strings.Count(got, `"run_id"`) != 1 {
		t.Errorf("the stale runs are %s", got)
	}
	wantWords(t, s.Get("/api/v1/runs?control=CC8.1"), `"run_id":"shop"`)
	for _, v := range s.Store.Catalog().Skill("ship-it").History.Versions() {
		if v.Body == "" {
			t.Errorf("%s has %s without its text", v.Project, v.Label)
		}
	}
}

func TestARegistryNamedOnlyByAnInstalledSkillIsNotCalled(t *testing.T) {
	s := newHubServer(t, 20*time.Millisecond, hubRelease("ship-it", "1.0", 1))
	stranger := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("the other registry got %s", r.URL) }))
	defer stranger.Close()
	const text = "ship-it as of day 1"
	for _, c := range []struct{ project, registry string }{{"other", stranger.URL}, {"ours", s.base}} {
		dir := t.TempDir()
		install(t, dir, s.hub.Pin(c.registry, "platform", "ship-it", "1.0"), text)
		s.importLoad(c.project, dir, text)
	}
	s.await("ours", isFetched)
	if check := s.await("other", func(hub.Check) bool { return true }); check.Version != nil || check.Pin.URL != stranger.URL {
		t.Errorf("got %+v", check)
	}
}
