package hub

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/skill"
)

// MetadataFile is where SkillHub's CLI says, within a skill's folder, what it installed there.
const MetadataFile = ".skillhub/metadata.json"

// ErrNoRegistry is the answer for a skill that the CLI took from a folder, and not from a registry.
var ErrNoRegistry = errors.New("the skill came from no registry")

// Installation is what a MetadataFile says.
type Installation struct {
	Pin run.Registry
	// At is zero, and FileHash, that of the SKILL.md, is empty if the file does not say.
	At       time.Time
	FileHash string
}

// ParseInstallation reads a MetadataFile. Its errors never quote the registry's address, which may hold a password.
func ParseInstallation(text []byte) (Installation, error) {
	var m struct {
		SchemaVersion json.Number       `json:"schemaVersion"`
		Source        string            `json:"source"`
		Registry      string            `json:"registry"`
		Namespace     string            `json:"namespace"`
		Slug          string            `json:"slug"`
		Version       string            `json:"version"`
		VersionID     json.Number       `json:"versionId"`
		Fingerprint   string            `json:"fingerprint"`
		Files         map[string]string `json:"files"`
		InstalledAt   string            `json:"installedAt"`
	}
	err := json.Unmarshal(text, &m)
	if err != nil {
		return Installation{}, explainMetadata(err)
	}
	coordinate := CoordinateOf(run.Registry{Namespace: strings.TrimSpace(m.Namespace), Slug: strings.TrimSpace(m.Slug)})
	schema, _ := m.SchemaVersion.Float64()
	// The CLI is JavaScript, so its ids are exact as floats.
	id, _ := m.VersionID.Float64()
	switch {
	case m.SchemaVersion != "" && schema != 1:
		return Installation{}, fmt.Errorf("schemaVersion is %v, and this release reads only 1", schema)
	case m.Source == "local-import":
		return Installation{}, ErrNoRegistry
	case m.Registry == "" || m.Namespace == "" || m.Slug == "" || m.Version == "":
		return Installation{}, errors.New("it needs registry, namespace, slug and version")
	case !coordinate.Valid():
		return Installation{}, errors.New("its namespace and slug may have only letters, digits, emoji and hyphens")
	case m.VersionID != "" && (id < 1 || id > 1<<53 || id != math.Trunc(id)):
		return Installation{}, errors.New("versionId must be a whole number above 0")
	}
	base, err := BaseURL(m.Registry)
	if err != nil {
		return Installation{}, err
	}
	installed := Installation{Pin: run.Registry{
		URL: base, Namespace: coordinate.Namespace, Slug: coordinate.Slug,
		ResolvedVersion: m.Version, PackageDigest: m.Fingerprint,
	}}
	if id > 0 {
		installed.Pin.VersionID = strconv.FormatInt(int64(id), 10)
	}
	installed.FileHash, _ = skill.ParseHash(m.Files["SKILL.md"])
	if m.InstalledAt != "" {
		installed.At, err = run.ParseAnyTime(m.InstalledAt)
	}
	if err != nil {
		return Installation{}, fmt.Errorf("installedAt: %w", err)
	}
	return installed, nil
}

func explainMetadata(err error) error {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return fmt.Errorf("%s cannot be a JSON %s", wrong.Field, wrong.Value)
	}
	return fmt.Errorf("it is not the JSON object that SkillHub's CLI writes: %w", err)
}

// Wrote reports whether a SKILL.md is the one that was installed, as far as that was recorded. Git may have changed its line ends.
func (i Installation) Wrote(file string) bool {
	lf := strings.ReplaceAll(file, "\r\n", "\n")
	return i.FileHash == "" || i.FileHash == skill.Sum(file) || i.FileHash == skill.Sum(lf) ||
		i.FileHash == skill.Sum(strings.ReplaceAll(lf, "\n", "\r\n"))
}
