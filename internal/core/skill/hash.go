// Package skill reads SKILL.md files, hashes their bodies, and knows a skill's versions over time.
package skill

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"
)

var (
	frontmatter = regexp.MustCompile(`(?s)\A---[ \t]*\n(?:.*?\n)??---[ \t]*(?:\n|\z)`)
	baseHeader  = regexp.MustCompile(`\ABase directory for this skill: [^\n]*\n\n`)
)

// Sum returns the SHA-256 of text as it is, in lower-case hex.
func Sum(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// Canonical returns the form in which a SKILL.md file and the text that a runtime made of it are equal:
// no BOM, no frontmatter, no base directory header, LF line ends, trimmed.
func Canonical(text string) string {
	text = withLF(text)
	text = text[len(baseHeader.FindString(text)):]
	text = text[len(frontmatter.FindString(text)):]
	return strings.Trim(text, " \t\r\n")
}

func withLF(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
}

// CanonicalSum returns the hash of text's canonical form.
func CanonicalSum(text string) string { return Sum(Canonical(text)) }

// ParseHash returns s as bare lower-case hex, and whether it is a whole SHA-256.
func ParseHash(s string) (string, bool) {
	hash := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(s)), "sha256:")
	if len(hash) != 2*sha256.Size || strings.Trim(hash, "0123456789abcdef") != "" {
		return s, false
	}
	return hash, true
}
