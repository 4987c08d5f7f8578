package main

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/skilltriage/skilltriage/internal/testkit/browsertest"
)

func TestBrowserIsInstalledOnlyWhenThereIsNone(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("a browser outside PATH may be found")
	}
	// This apt-get installs a browser by copying itself.
	const aptGet = `[ "$1" != install ] || /bin/cp "$0" "${0%/*}/chromium"`
	for _, c := range []struct {
		name, there, setting, want string
		installs                   bool
	}{
		{name: "none", want: "chromium", installs: true},
		{name: "a usual name", there: "google-chrome", want: "google-chrome"},
		{name: "the setting", there: "my-browser", setting: "my-browser", want: "my-browser"},
		{name: "a wrong setting", there: "chromium", setting: "misspelt", want: "."},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := t.TempDir()
			programs := map[string]string{"apt-get": aptGet, "sudo": `exec "$@"`}
			if c.there != "" {
				programs[c.there] = ""
			}
			for name, script := range programs {
				err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script), 0o700)
				if err != nil {
					t.Fatal(err)
				}
			}
			t.Setenv("PATH", dir)
			t.Setenv(browsertest.PathVariable, c.setting)
			var out strings.Builder
			err := run(&out)
			path, _ := browsertest.Find()
			if filepath.Base(path) != c.want || (err == nil) != (path != "") || strings.Contains(out.String(), "system's packages") != c.installs {
				t.Errorf("found %q (%v), after:\n%s", path, err, &out)
			}
		})
	}
}
