package skill

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"
)

// History is a skill's published versions. It does not change once made.
type History struct {
	versions []Version
	// templates are cut when first needed, since that is slow and most versions are found by their hash.
	templates map[*Version]func() template
}

// NewHistory orders versions by publication, whatever order they came in.
func NewHistory(versions []Version) History {
	h := History{slices.SortedFunc(slices.Values(versions), byPublication), map[*Version]func() template{}}
	for i := range h.versions {
		v := &h.versions[i]
		h.templates[v] = sync.OnceValue(func() template { return newTemplate(v.Body) })
	}
	return h
}

// byPublication is a total order. Of two versions published at once, the higher registry id or label is the later.
func byPublication(a, b Version) int {
	if order := a.PublishedAt.Compare(b.PublishedAt); order != 0 {
		return order
	}
	return cmp.Or(compareNumbered(a.RegistryID, b.RegistryID), compareNumbered(a.Label, b.Label),
		strings.Compare(a.Registry, b.Registry), strings.Compare(a.FileHash, b.FileHash))
}

var digits = regexp.MustCompile(`\d+`)

// compareNumbered orders text so that 1.9 comes before 1.10.
func compareNumbered(a, b string) int {
	pad := func(number string) string { return fmt.Sprintf("%020s", number) }
	return cmp.Or(strings.Compare(digits.ReplaceAllStringFunc(a, pad), digits.ReplaceAllStringFunc(b, pad)), strings.Compare(a, b))
}

// Versions returns the versions, oldest first. The caller must not change them.
func (h History) Versions() []Version { return h.versions }

// Published reports whether any version had been published by t.
func (h History) Published(t time.Time) bool {
	return len(h.versions) > 0 && !h.versions[0].PublishedAt.After(t)
}

// Current returns the last version published by t and not withdrawn by then, or nil.
func (h History) Current(t time.Time) *Version {
	for i := len(h.versions) - 1; i >= 0; i-- {
		if v := &h.versions[i]; !v.PublishedAt.After(t) && !v.Withdrawn(t) {
			return v
		}
	}
	return nil
}

// Find returns, of the versions that fit, the latest published by t, else the earliest, else nil.
func (h History) Find(t time.Time, fits func(*Version) bool) *Version {
	var earliest *Version
	for i := len(h.versions) - 1; i >= 0; i-- {
		v := &h.versions[i]
		if !fits(v) {
			continue
		}
		if !v.PublishedAt.After(t) {
			return v
		}
		earliest = v
	}
	return earliest
}

// FilledIn returns the version that a runtime made body from by filling in its placeholders, or nil.
func (h History) FilledIn(body string, t time.Time) *Version {
	body = Canonical(body)
	return h.closest(t, func(tpl template) bool { return tpl.produces(body) })
}

// Within returns the version whose text stands somewhere in a prompt with LF line ends, or nil.
func (h History) Within(prompt string, t time.Time) *Version {
	return h.closest(t, func(tpl template) bool { return tpl.within(prompt) })
}

// closest finds the version that fits with the most text of its own: one that only adds to another fits with it.
func (h History) closest(t time.Time, fits func(template) bool) *Version {
	var best []*Version
	most := 1
	for v, cut := range h.templates {
		tpl := cut()
		if tpl.size < most || !fits(tpl) {
			continue
		}
		if tpl.size > most {
			best, most = nil, tpl.size
		}
		best = append(best, v)
	}
	return h.Find(t, func(v *Version) bool { return slices.Contains(best, v) })
}

// GarbledFrom returns the version of which body is what a wrong encoding makes, or nil: its plain lines are all there,
// and none of those with other characters is.
func (h History) GarbledFrom(body string, t time.Time) *Version {
	body = Canonical(body)
	return h.Find(t, func(v *Version) bool {
		plain, other := 0, 0
		for line := range strings.Lines(Canonical(v.Body)) {
			line = strings.TrimSpace(line)
			isPlain := !strings.ContainsFunc(line, func(r rune) bool { return r >= utf8.RuneSelf })
			switch {
			case strings.Contains(body, line) != isPlain:
				return false
			case isPlain:
				plain++
			default:
				other++
			}
		}
		return other > 0 && mojibake.MatchString(body)
	})
}

// mojibake is what text in UTF-8 turns into when it is read in a legacy code page.
var mojibake = regexp.MustCompile(`\x{fffd}|[\x{e000}-\x{f8ff}]|[ÃÂÐÑâãäåæçèéð][\x{80}-\x{bf}€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]|[鈥銆锛鐨]|[縺繧繝]|вЂ|ΓÇ|\?\?`)

// Resembles reports whether body could be an edited form of one of the versions, of which it shares a third of the lines.
func (h History) Resembles(body string) bool {
	return slices.ContainsFunc(h.versions, func(v Version) bool {
		lines, shared := 0, 0
		for line := range strings.Lines(Canonical(v.Body)) {
			line = strings.TrimSpace(line)
			if line != "" && line[0] != '#' {
				lines++
				if strings.Contains(body, line) {
					shared++
				}
			}
		}
		return 3*shared >= lines
	})
}
