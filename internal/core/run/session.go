package run

import (
	"cmp"

	"github.com/cespare/xxhash/v2"
)

// SessionKey is the hash of a session's id, under which its turns are stored together. Keys are stored, so the way in
// which they are made must never change.
type SessionKey = uint64

// SessionKeyOf returns the key of the session with the id.
func SessionKeyOf(id string) SessionKey { return xxhash.Sum64String(id) }

// SessionKey returns the key of r's session. A run without a session is a session of its own, under the run's id.
func (r *Record) SessionKey() SessionKey { return SessionKeyOf(cmp.Or(r.SessionID, r.ID)) }
