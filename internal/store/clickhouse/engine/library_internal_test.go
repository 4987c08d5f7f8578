package engine

import (
	"archive/tar"
	"bytes"
	"crypto/sha512"
	"encoding/base64"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
)

// fakeNPM puts on PATH an npm that packs a library holding "engine" and views $INTEGRITY. It returns the tarball's integrity.
func fakeNPM(t *testing.T) string {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	_ = archive.WriteHeader(&tar.Header{Name: "package/" + LibraryName, Size: int64(len("engine"))})
	_, _ = io.WriteString(archive, "engine")
	archive.Close()
	zipped.Close()
	dir := t.TempDir()
	const script = `#!/bin/sh
if [ "$1" = view ]; then echo "$INTEGRITY"; else cp "$(dirname "$0")/lib.tgz" . && echo lib.tgz; fi`
	for name, data := range map[string][]byte{"npm": []byte(script), "lib.tgz": packed.Bytes()} {
		err := os.WriteFile(filepath.Join(dir, name), data, 0o700)
		if err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	sum := sha512.Sum512(packed.Bytes())
	return "sha512-" + base64.StdEncoding.EncodeToString(sum[:])
}

func TestOnlyAVerifiedLibraryIsKept(t *testing.T) {
	right, wrong := fakeNPM(t), "sha512-AAAA"
	for _, c := range []struct{ name, pinned, registry, wantErr string }{
		{"pinned", right, wrong, ""},
		{"the pin outranks the registry", wrong, right, "does not have the expected hash"},
		{"the registry's hash", "", right, ""},
		{"not the registry's hash", "", wrong, "does not have the expected hash"},
		{"no hash", "", "", "gives no SHA-512"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Setenv("INTEGRITY", c.registry)
			path := filepath.Join(t.TempDir(), LibraryName)
			err := fetch(t.Context(), npmPackage{"lib", c.pinned}, path, io.Discard)
			kept, _ := os.ReadFile(path)
			if c.wantErr == "" && (err != nil || string(kept) != "engine") {
				t.Errorf("got %v, and kept %q", err, kept)
			}
			if c.wantErr != "" && (err == nil || !strings.Contains(err.Error(), c.wantErr) || exists(path)) {
				t.Errorf("got %v, and kept %q; want %q", err, kept, c.wantErr)
			}
		})
	}
}
