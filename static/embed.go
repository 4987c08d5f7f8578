// Package static holds the dashboard's stylesheet, scripts and icon.
package static

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"sync"
)

//go:embed css/*.css app.js htmx.min.js htmx.LICENSE favicon.svg
var sources embed.FS

// File is an asset as it is served.
type File struct {
	Body []byte
	Type string
	// Hash changes with Body. A request whose parameter v equals it may be cached for ever.
	Hash string
}

var files = sync.OnceValue(func() map[string]File {
	return map[string]File{
		"app.css":      join("css/*.css", "text/css; charset=utf-8"),
		"app.js":       join("app.js", "text/javascript; charset=utf-8"),
		"htmx.min.js":  join("htmx.min.js", "text/javascript; charset=utf-8"),
		"htmx.LICENSE": join("htmx.LICENSE", "text/plain; charset=utf-8"),
		"favicon.svg":  join("favicon.svg", "image/svg+xml"),
	}
})

// join serves the files that match as one, in the order of their names. Reading embedded files cannot fail.
func join(pattern, contentType string) File {
	names, _ := fs.Glob(sources, pattern)
	parts := make([][]byte, len(names))
	for i, name := range names {
		parts[i], _ = sources.ReadFile(name)
	}
	body := bytes.Join(parts, []byte("\n"))
	sum := sha256.Sum256(body)
	return File{Body: body, Type: contentType, Hash: hex.EncodeToString(sum[:6])}
}

// Lookup returns the asset that is served at /static/name.
func Lookup(name string) (File, bool) {
	f, ok := files()[name]
	return f, ok
}

// URL returns the address of an asset, which changes with its content.
func URL(name string) string { return "/static/" + name + "?v=" + files()[name].Hash }
