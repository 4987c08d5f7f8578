// Package hub is what a SkillHub registry publishes, and how what a run recorded is compared with that. It does no I/O.
package hub

import (
	"errors"
	"net/url"
	"regexp"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

// globalNamespace is the namespace of a skill that names none.
const globalNamespace = "global"

// BaseURL returns the one spelling of a registry's address: scheme and host in lower case, no default port and no
// final slash. A path prefix is kept. Its errors never repeat the address, which may hold a password.
func BaseURL(address string) (string, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	switch {
	case err != nil || u.Hostname() == "" || (u.Scheme != "http" && u.Scheme != "https"):
		return "", errors.New("a registry's address must look like https://hub.example.com")
	case u.User != nil || u.RawQuery != "" || u.Fragment != "":
		return "", errors.New("a registry's address must have no user name, query or fragment")
	}
	host := strings.ToLower(u.Host)
	if port := u.Port(); (u.Scheme == "http" && port == "80") || (u.Scheme == "https" && port == "443") {
		host = strings.TrimSuffix(host, ":"+port)
	}
	return u.Scheme + "://" + host + strings.TrimRight(u.EscapedPath(), "/"), nil
}

// Coordinate names a skill in a registry.
type Coordinate struct {
	Namespace string `json:"namespace"`
	Slug      string `json:"slug"`
}

// CoordinateOf returns the coordinate that a run recorded.
func CoordinateOf(pin run.Registry) Coordinate {
	namespace := strings.TrimPrefix(pin.Namespace, "@")
	if namespace == "" {
		namespace = globalNamespace
	}
	return Coordinate{namespace, pin.Slug}
}

// slug admits the letters, digits, emoji and hyphens that a registry does, and nothing that could bend a path.
var slug = regexp.MustCompile(`\A[\pL\pN\p{So}\pM_-]{1,64}\z`)

// Valid reports whether a registry could hold c. It guards what is asked of one, since coordinates come from runs.
func (c Coordinate) Valid() bool { return slug.MatchString(c.Namespace) && slug.MatchString(c.Slug) }

// String is the coordinate as the registry writes it.
func (c Coordinate) String() string { return "@" + c.Namespace + "/" + c.Slug }

// Skill is the name under which runs know the skill.
func (c Coordinate) Skill() string {
	if c.Namespace == globalNamespace {
		return c.Slug
	}
	return c.Namespace + "/" + c.Slug
}

// PageURL is the skill's page in the registry at base, opened on a version if label is not empty.
func (c Coordinate) PageURL(base, label string) string {
	page := base + "/space/" + c.Path()
	if label == "" {
		return page
	}
	return page + "?version=" + url.QueryEscape(label)
}

// Path is the coordinate as two segments of a URL.
func (c Coordinate) Path() string { return url.PathEscape(c.Namespace) + "/" + url.PathEscape(c.Slug) }
