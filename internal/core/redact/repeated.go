package redact

import (
	"hash/maphash"
	"sync/atomic"
)

// clean holds the hashes of texts that had no secret. The seed is random, so no sender can aim for a collision.
var (
	clean     [1 << 13]atomic.Uint64
	cleanSeed = maphash.MakeSeed()
)

// Repeated is Text for a string that comes again and again, such as a skill's description in every run's listing.
func Repeated(s string) string {
	if s == "" {
		return s
	}
	hash := maphash.String(cleanSeed, s)
	slot := &clean[hash%uint64(len(clean))]
	if slot.Load() == hash {
		return s
	}
	redacted := Text(s)
	if redacted == s {
		slot.Store(hash)
	}
	return redacted
}
