package hub

import (
	"strings"
	"testing"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/skill"
)

const evidenceHash = "d5f9ee3f7309750c8fab603772bf74ef902528fd5c5c39cea7596916104b6a65"

func TestComplianceDigest(t *testing.T) {
	emoji := []Control{{Standard: "x", Edition: "1", ID: "A", Title: `变更 <a> "q" 🚀`}}
	for want, controls := range map[string][]Control{
		"ba8568df0d89d850a1f9b9374f811b3ac2b4d05a6cf31812faca9e9148b5b731": nil,
		"3615f55fbf15a1c0e4fd90704666b25b99a8f8f11a2c4eb33ebdca2a7897c2de": emoji,
		"50e986b0f263d9167126f68c2e26873be9524f886290eaace439498f5518c59d": {
			{Standard: "soc2", Edition: "2017", ID: "CC8.1", Title: "Change control", Evidence: []Evidence{
				{Type: "packaged-file", Path: "references/cc8.md", SHA256: evidenceHash},
				{Type: "external-url", URL: "https://example.com/p?a=1&b=2"},
			}},
			{Standard: "nist-csf", Edition: "2.0", ID: "PR.PS-01"},
		},
	} {
		if got := NewSnapshot(controls).Digest; got != "sha256:"+want {
			t.Errorf("%+v: got %s", controls, got)
		}
	}
	for snapshot, want := range map[*Snapshot]bool{
		NewSnapshot(emoji):                      false,
		{"1.0", emoji, digest(emoji, false)}:    false,
		{"1.0", emoji, NewSnapshot(nil).Digest}: true,
		{"2.0", emoji, NewSnapshot(nil).Digest}: false,
	} {
		if snapshot.Inconsistent() != want {
			t.Errorf("%+v: want Inconsistent %t", snapshot, want)
		}
	}
}

func TestFingerprint(t *testing.T) {
	got := Fingerprint(map[string]string{
		"references/cc8.md": evidenceHash,
		"SKILL.md":          "a1dd46c920b292783473586caeca007aa5d3ad15c2e2b53f4a2d0b7387ccf7f4",
	})
	if want := "sha256:8d8d04f81161e6f595f7b1af2533fb4b903ea05dee500386dca88290eb5e68a4"; got != want {
		t.Errorf("got %s", got)
	}
	if got := Fingerprint(map[string]string{"～": "a", "🚀": "b"}); got != "sha256:"+skill.Sum("🚀:b\n～:a\n") {
		t.Error("paths are not in UTF-16 order")
	}
}

func TestLocateAndCompare(t *testing.T) {
	sum := func(s string) string { return "sha256:" + skill.Sum(s) }
	declared := &Snapshot{Digest: sum("declared")}
	records := []Record{
		{Version: Version{ID: 1, Label: "0.9"}},
		{Version: Version{ID: 2, Label: "1.0", Snapshot: declared, Fingerprint: sum("first")}},
		{Version: Version{ID: 3, Label: "1.0", Snapshot: declared, Fingerprint: sum("second")}},
	}
	const y, n, u = Matches, Differs, Unchecked
	for _, c := range []struct {
		name                         string
		id, label, compliance, files string
		version                      int
		want                         [3]Result
	}{
		{"all as published", "3", "1.0", sum("declared"), sum("second"), 2, [3]Result{y, y, y}},
		{"an id outlives the reuse of its label", "2", "1.0", sum("declared"), sum("first"), 1, [3]Result{y, y, y}},
		{"other spellings", "3", "", strings.ToUpper(sum("declared")), skill.Sum("second"), 2, [3]Result{y, y, y}},
		{"other declarations", "3", "1.0", sum("other"), sum("second"), 2, [3]Result{y, n, y}},
		{"other files", "3", "1.0", sum("declared"), sum("first"), 2, [3]Result{y, y, n}},
		{"an unknown id for a known label", "77", "1.0", sum("declared"), "", 2, [3]Result{n, y, u}},
		{"the id of another label", "1", "1.0", "", "", 0, [3]Result{n, u, u}},
		{"a reused label, told apart by its files", "", "1.0", "", sum("first"), 1, [3]Result{u, u, y}},
		{"files alone", "", "", "", sum("first"), 1, [3]Result{u, u, y}},
		{"a compliance digest alone", "", "", sum("declared"), "", -1, [3]Result{u, u, u}},
		{"a version without a snapshot", "1", "0.9", sum("declared"), sum("first"), 0, [3]Result{y, u, u}},
		{"an abridged digest", "3", "1.0", "sha256:8d8c...", "", 2, [3]Result{y, u, u}},
		{"an unknown version", "77", "7.7", sum("declared"), sum("first"), -1, [3]Result{u, u, u}},
	} {
		pin := run.Registry{VersionID: c.id, ResolvedVersion: c.label, ComplianceDigest: c.compliance, PackageDigest: c.files}
		var v *Version
		i := -1
		if r := Locate(pin, records); r != nil {
			v, i = &r.Version, int(r.ID)-1
		}
		got := Compare(pin, v)
		if results := [3]Result{got.VersionID.Result, got.ComplianceDigest.Result, got.PackageDigest.Result}; i != c.version || results != c.want {
			t.Errorf("%s: got version %d, %v; want %d, %v", c.name, i, results, c.version, c.want)
		}
	}
}
