package importer

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/skill"
)

const (
	installedFile = "---\nname: ship\n---\nShip $ARGUMENTS after preflight.\n"
	installedBody = "Ship 4.2 after preflight."
)

var metadata = `{"schemaVersion":1,"registry":"https://Hub.example.com/","namespace":"platform","slug":"ship-it","version":"1.4.0","versionId":4107,
	"fingerprint":"sha256:ab","files":{"SKILL.md":"` + skill.Sum(installedFile) + `"},"source":"skillhub","installedAt":"2026-07-01T09:00:00.000Z"}`

var installedPin = run.Registry{
	URL: "https://hub.example.com", Namespace: "platform", Slug: "ship-it", ResolvedVersion: "1.4.0", VersionID: "4107",
	PackageDigest: "sha256:ab", InstalledAs: "ship",
}

// importLoads imports a session with a turn for each load, at the hour that comes with it, and returns the loads as printed.
func importLoads(t *testing.T, metadata, file string, loads map[int]run.Injection) (got []run.Injection, report string) {
	t.Helper()
	inFolder(t, map[string]string{"ship/.skillhub/metadata.json": metadata, "ship/SKILL.md": file})
	for hour := range 24 {
		if load, ok := loads[hour]; ok {
			load.Name = "ship"
			load.Dir, _ = filepath.Abs("ship")
			text, _ := json.Marshal(load)
			appendTo(t, "runs.jsonl", fmt.Sprintf(`{"run_id":"r%d","session_id":"s","ts":"2026-07-01T%02[1]d:00:00Z","skills_injected":[%s]}`+"\n", hour, text))
		}
	}
	records, report, err := printAll(t, "runs.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(records) {
		r, _, _ := run.Decode([]byte(line))
		got = append(got, r.Injected...)
	}
	return got, report
}

func TestOnlyTheInstalledTextIsJoinedToItsRegistry(t *testing.T) {
	whole := run.Injection{Body: installedBody}
	for name, c := range map[string]struct {
		metadata, file string
		load           run.Injection
		joined         bool
		warning        string
	}{
		"filled in":                  {metadata, installedFile, whole, true, ""},
		"the whole file":             {metadata, installedFile, run.Injection{Body: installedFile}, true, ""},
		"a hash":                     {metadata, installedFile, run.Injection{BodySHA256: skill.Sum(installedFile)}, true, ""},
		"saved on Windows":           {"\ufeff" + strings.ReplaceAll(metadata, "\n", "\r\n"), strings.ReplaceAll(installedFile, "\n", "\r\n"), whole, true, ""},
		"another text":               {metadata, installedFile, run.Injection{Body: "Ship 4.2."}, false, ""},
		"no text":                    {metadata, installedFile, run.Injection{}, false, ""},
		"a part":                     {metadata, installedFile, run.Injection{Body: installedBody, Partial: true}, false, ""},
		"edited since":               {metadata, "Ship.", run.Injection{Body: "Ship."}, false, "changed after it was installed"},
		"from a folder":              {`{"registry":"local:import","source":"local-import"}`, installedFile, whole, false, ""},
		"cut off":                    {metadata[:40], installedFile, whole, false, "metadata.json: the skill is not joined to its registry: it is not the JSON"},
		"no registry":                {`{"namespace":"a","slug":"b","version":"1"}`, installedFile, whole, false, "it needs registry"},
		"a password":                 {strings.Replace(metadata, "//", "//me:hunter2@", 1), installedFile, whole, false, "no user name"},
		"another time format":        {strings.Replace(metadata, "T09:00:00.000Z", " 09:00:00", 1), installedFile, whole, true, ""},
		"other spellings of numbers": {strings.NewReplacer(":4107,", ":4107.0,", ":1,", `:"1",`).Replace(metadata), installedFile, whole, true, ""},
		"a later schema":             {strings.Replace(metadata, ":1,", ":2,", 1), installedFile, whole, false, "schemaVersion is 2"},
		"a slug like a path":         {strings.Replace(metadata, "ship-it", "../admin", 1), installedFile, whole, false, "namespace and slug"},
		"a number for text":          {strings.Replace(metadata, `"1.4.0"`, "1.4", 1), installedFile, whole, false, "version cannot be a JSON number"},
	} {
		t.Run(name, func(t *testing.T) {
			got, report := importLoads(t, c.metadata, c.file, map[int]run.Injection{10: c.load})
			var want run.Registry
			if c.joined {
				want = installedPin
			}
			if diff := cmp.Diff(want, got[0].Registry); diff != "" || got[0].Name != "ship" {
				t.Errorf("%s: %s", got[0].Name, diff)
			}
			warned := strings.Contains(report, "not joined")
			if warned != (c.warning != "") || !strings.Contains(report, c.warning) || strings.Contains(report, "hunter2") {
				t.Errorf("want the warning %q in:\n%s", c.warning, report)
			}
		})
	}
}

func TestALoadFromBeforeTheInstallationIsNotJoined(t *testing.T) {
	loaded, carried := run.Injection{Body: installedBody}, run.Injection{Body: installedBody, Via: run.ViaCarried}
	loads, _ := importLoads(t, metadata, installedFile, map[int]run.Injection{8: loaded, 10: carried, 11: loaded, 12: carried})
	var got []string
	for _, load := range loads {
		got = append(got, load.VersionID)
	}
	if want := []string{"", "", "4107", "4107"}; !cmp.Equal(want, got) {
		t.Errorf("got %q, want %q", got, want)
	}
}
