package hub

import (
	"fmt"
	"strings"
	"unicode/utf16"

	"github.com/skilltriage/skilltriage/internal/core/skill"
)

// snapshotSchema is the only schema whose digest is known to be computed as it is here.
const snapshotSchema = "1.0"

// Snapshot is what a version's author declared when publishing it. Nobody has certified it.
type Snapshot struct {
	Schema   string    `json:"schemaVersion"`
	Controls []Control `json:"items"`
	Digest   string    `json:"digest"`
}

// Control is a control of some standard that a skill claims to serve.
type Control struct {
	Standard string     `json:"standard"`
	Edition  string     `json:"version"`
	ID       string     `json:"controlId"`
	Title    string     `json:"title,omitzero"`
	Evidence []Evidence `json:"evidence"`
}

// Key names the control across editions, as "standard:id". A standard's name never holds a colon.
func (c Control) Key() string { return c.Standard + ":" + c.ID }

// Evidence is a packaged file with its hash, or an address that the registry never fetched.
type Evidence struct {
	Type   string `json:"type"`
	Path   string `json:"path,omitzero"`
	URL    string `json:"url,omitzero"`
	SHA256 string `json:"sha256,omitzero"`
}

// NewSnapshot returns the snapshot that a registry makes of controls.
func NewSnapshot(controls []Control) *Snapshot {
	return &Snapshot{Schema: snapshotSchema, Controls: append([]Control{}, controls...), Digest: digest(controls, true)}
}

// Inconsistent reports whether the snapshot's digest is not that of its own controls. The registry never checks this.
func (s *Snapshot) Inconsistent() bool {
	// Whether emoji are escaped depends on the version of the registry's JSON library.
	return s.Schema == snapshotSchema &&
		!SameDigest(s.Digest, digest(s.Controls, true)) && !SameDigest(s.Digest, digest(s.Controls, false))
}

// digest hashes controls as JSON with sorted keys and no white space. encoding/json escapes differently.
func digest(controls []Control, surrogates bool) string {
	member := func(key, value string) string {
		if value == "" {
			return ""
		}
		return `"` + key + `":` + quote(value, surrogates) + ","
	}
	object := func(members string) string { return "{" + strings.TrimSuffix(members, ",") + "}" }

	items := make([]string, len(controls))
	for i, c := range controls {
		evidence := make([]string, len(c.Evidence))
		for j, e := range c.Evidence {
			evidence[j] = object(member("path", e.Path) + member("sha256", e.SHA256) + member("type", e.Type) + member("url", e.URL))
		}
		items[i] = object(member("controlId", c.ID) + `"evidence":[` + strings.Join(evidence, ",") + "]," +
			member("standard", c.Standard) + member("title", c.Title) + member("version", c.Edition))
	}
	return "sha256:" + skill.Sum(object(`"items":[`+strings.Join(items, ",")+"],"+member("schemaVersion", snapshotSchema)))
}

func quote(text string, surrogates bool) string {
	const special, letters = "\"\\\b\t\n\f\r", `"\btnfr`
	var b strings.Builder
	for _, r := range text {
		switch i := strings.IndexRune(special, r); {
		case i >= 0:
			b.WriteString(`\` + letters[i:i+1])
		case r < ' ':
			fmt.Fprintf(&b, `\u%04X`, r)
		case r > 0xFFFF && surrogates:
			high, low := utf16.EncodeRune(r)
			fmt.Fprintf(&b, `\u%04X\u%04X`, high, low)
		default:
			b.WriteRune(r)
		}
	}
	return `"` + b.String() + `"`
}
