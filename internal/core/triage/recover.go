package triage

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/skill"
)

// minSentinel is the length from which a word that no version declares may still be taken for a sentinel.
const minSentinel = 8

// RecoverFromPrompt records in r the known bodies that its rendered prompt holds, and drops the prompt.
// A run that says what it loaded is taken at its word. The prompt must be redacted as the versions' bodies were.
func (c *Catalog) RecoverFromPrompt(r *run.Record) {
	prompt := strings.ReplaceAll(r.RenderedPrompt, "\r\n", "\n")
	r.RenderedPrompt = ""
	if prompt == "" || r.Injected != nil {
		return
	}
	found, checked := []run.Injection{}, []string(nil)
	for _, s := range c.skills {
		v := s.History.Within(prompt, r.Time)
		if v != nil {
			found = append(found, run.Injection{Name: s.Name, Version: v.Label, BodySHA256: v.CanonicalHash, Recovered: run.FromPrompt})
		}
		if v != nil || bodiesKnown(s.History, r.Time) {
			checked = append(checked, s.Name)
		}
	}
	if checked != nil {
		r.Injected, r.PromptChecked = found, checked
	}
}

// bodiesKnown reports whether every text published by t is known, so that finding none of them means something.
func bodiesKnown(h skill.History, t time.Time) bool {
	return h.Published(t) && !slices.ContainsFunc(h.Versions(), func(v skill.Version) bool {
		return v.Body == "" && !v.PublishedAt.After(t)
	})
}

// hint is a load that a token count or a sentinel points to. Its version is nil if the sentinel is in several.
type hint struct {
	skill   string
	version *skill.Version
	method  run.Recovery
	tokens  int
}

// hints returns the loads that a run's token counts and sentinels point to, best first.
func (c *Catalog) hints(r *run.Record) []hint {
	var hints []hint
	for _, tokens := range r.BlockTokens {
		h := c.onlySkill(r.Time, func(v *skill.Version) bool { return slices.Contains(v.Tokens, tokens) })
		if h.version != nil {
			h.method, h.tokens = run.FromTokens, tokens
			hints = append(hints, h)
		}
	}
	for _, sentinel := range r.Sentinels {
		sentinel = strings.TrimSpace(sentinel)
		declares := func(v *skill.Version) bool { return sentinel != "" && v.Sentinel == sentinel }
		contains := func(v *skill.Version) bool {
			return declares(v) || v.Sentinel == "" && distinctive(sentinel) && hasWord(v.Body, sentinel)
		}
		h := c.onlySkill(r.Time, declares)
		if h.skill == "" {
			h = c.onlySkill(r.Time, contains)
		}
		if h.skill != "" {
			h.method = run.FromSentinel
			hints = append(hints, h)
		}
	}
	return hints
}

// distinctive reports whether s is long enough, and unlike a plain word or phrase.
func distinctive(s string) bool {
	return len(s) >= minSentinel && strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsLetter(r) && r != ' ' })
}

// hasWord reports whether word stands in text with no letter or digit after it, so that mark-v1 is not mark-v12.
func hasWord(text, word string) (found bool) {
	for {
		_, text, found = strings.Cut(text, word)
		if !found {
			return false
		}
		if strings.IndexFunc(text[:min(1, len(text))], func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) < 0 {
			return true
		}
	}
}

// onlySkill returns the one skill that has versions which fit, if there is just one, and its version if they have one text.
func (c *Catalog) onlySkill(t time.Time, fits func(*skill.Version) bool) (only hint) {
	for _, s := range c.skills {
		v := s.History.Find(t, fits)
		if v == nil {
			continue
		}
		if only.skill != "" {
			return hint{}
		}
		only.skill = s.Name
		if s.History.Find(t, func(other *skill.Version) bool { return !v.SameText(other) && fits(other) }) == nil {
			only.version = v
		}
	}
	return only
}
