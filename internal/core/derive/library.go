package derive

import (
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"
)

const (
	cachedReadings = 1024
	cachedNeeds    = 8192
)

// Library remembers what was derived from the texts in use, since every run has the same few. It is safe to share.
type Library struct {
	readings *lru.Cache[[2]string, *Reading]
	needs    *lru.Cache[string, *Need]
}

// NewLibrary returns an empty library.
func NewLibrary() *Library {
	// New fails only for a size below 1.
	readings, _ := lru.New[[2]string, *Reading](cachedReadings)
	needs, _ := lru.New[string, *Need](cachedNeeds)
	return &Library{readings, needs}
}

// Read is the function Read for a body that is known by its hash.
func (l *Library) Read(hash, body, description string) *Reading {
	reading, known := l.readings.Get([2]string{hash, description})
	if !known {
		reading = Read(body, description)
		l.readings.Add([2]string{strings.Clone(hash), strings.Clone(description)}, reading)
	}
	return reading
}

// Need is ReadNeed.
func (l *Library) Need(description string, paths []string) *Need {
	key := description
	if paths != nil {
		key = "\n" + strings.Join(paths, "\n")
	}
	need, known := l.needs.Peek(key)
	if !known {
		need = ReadNeed(description, paths)
		l.needs.Add(strings.Clone(key), need)
	}
	return need
}
