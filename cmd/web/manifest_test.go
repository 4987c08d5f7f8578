package main

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

// skillFolder writes files into a new folder. Empty content leaves a file out, and "->target" makes it a link.
func skillFolder(t *testing.T, layers ...map[string]string) string {
	t.Helper()
	files := map[string]string{}
	for _, layer := range layers {
		maps.Copy(files, layer)
	}
	tree := fstest.MapFS{}
	for path, content := range files {
		if target, ok := strings.CutPrefix(content, "->"); ok {
			tree[path] = &fstest.MapFile{Data: []byte(target), Mode: os.ModeSymlink}
		} else if content != "" {
			tree[path] = &fstest.MapFile{Data: []byte(content)}
		}
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, tree); err != nil {
		t.Fatal(err)
	}
	return dir
}

// outputOf runs a command and returns its standard output.
func outputOf(t *testing.T, args ...string) (string, error) {
	t.Helper()
	var out bytes.Buffer
	err := execute(t.Context(), args, streams{strings.NewReader(""), &out, t.Output()})
	return out.String(), err
}

func TestManifestVerify(t *testing.T) {
	release := map[string]string{
		"deploy/SKILL.md": "---\ndescription: Ship\n---\nRun it.\n", "deploy/scripts/go.sh": "make\n", "deploy/logo.png": "\x00\r\n",
		"deploy/café.md": "x", "deploy/triage.yaml": "rules: []", "review/SKILL.md": "Read it.\n",
	}
	created, err := outputOf(t, "manifest", "create", skillFolder(t, release))
	if err != nil {
		t.Fatal(err)
	}
	// This is how PowerShell saves a command's output.
	saved, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(created, "\n", "\r\n"))
	file := filepath.Join(skillFolder(t, map[string]string{"m.json": saved}), "m.json")

	const same = "Every skill matches the manifest (2 checked).\n"
	for name, c := range map[string]struct {
		worker map[string]string
		want   string
	}{
		"as released":         {nil, same},
		"a Windows checkout":  {map[string]string{"review/SKILL.md": "\ufeffRead it.\r\n", "deploy/scripts/go.sh": "make\r\n"}, same},
		"a macOS name":        {map[string]string{"deploy/café.md": "", "deploy/cafe\u0301.md": "x"}, same},
		"what tools leave":    {map[string]string{"deploy/triage.yaml": "", "deploy/.skillhub/metadata.json": "{}", "deploy/scripts/__pycache__/a.pyc": "x"}, same},
		"links":               {map[string]string{"deploy/scripts/go.sh": "", "lib/go.sh": "make\n", "deploy/scripts": "->../lib", "lib/loop": "->."}, same},
		"the description":     {map[string]string{"deploy/SKILL.md": "---\ndescription: Send\n---\nRun it.\n"}, "changed  deploy\n         changed  SKILL.md\n"},
		"a copy that differs": {map[string]string{"x/review/SKILL.md": "Skim it."}, "changed  review\n         changed  SKILL.md\n"},
		"everything": {
			map[string]string{"deploy/logo.png": "\x00\n", "deploy/scripts/go.sh": "", "deploy/\x1b[2J": "x", "review/SKILL.md": "", "new/SKILL.md": "x"},
			"changed  deploy\n         extra    \"\\x1b[2J\"\n         changed  logo.png\n         missing  scripts/go.sh\nextra    new\nmissing  review\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := outputOf(t, "manifest", "verify", skillFolder(t, release, c.worker), "--manifest", file)
			if diff := cmp.Diff(c.want, got); diff != "" || (err == nil) != (c.want == same) {
				t.Error(err, diff)
			}
		})
	}
}

func TestManifestRefusals(t *testing.T) {
	dir := skillFolder(t, map[string]string{
		"two/x/a/SKILL.md": "1", "two/y/a/SKILL.md": "2", "none/other.json": "{}", "none/cut.json": `{"skills": {`,
		"plugin/.claude-plugin/plugin.json": "{", "plugin/skills/a/SKILL.md": "1",
	})
	t.Chdir(dir)
	for args, want := range map[string]string{
		"create two":                            "two/x/a and two/y/a differ",
		"create none":                           "no SKILL.md under none",
		"create absent":                         "absent is not a folder",
		"create plugin":                         "plugin.json",
		"verify two --manifest absent.json":     "absent.json",
		"verify two --manifest none/other.json": "is not a manifest",
		"verify two --manifest none/cut.json":   "is not a manifest",
	} {
		if _, err := outputOf(t, append([]string{"manifest"}, strings.Fields(args)...)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", args, err, want)
		}
	}
}
