package store

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/store/bodies"
)

const (
	// minSharedCandidates is the length from which a listing is stored apart even if it has no descriptions.
	minSharedCandidates = 16
	cachedListings      = 256
)

// Listing is a list of candidates, without their scores and ranks. It is most of a real run's record and the same from
// run to run, so it is stored once, as a body, and held in memory once. It does not change.
//
// The body has each candidate's description, then each name, and then how each was listed. A stored record has an empty
// list in its place or, if its candidates have scores or ranks, the list without descriptions.
type Listing struct {
	Body       bodies.Body
	candidates []run.Candidate
	// listed and nameOnly are the columns of run_index.
	listed, nameOnly string
}

func newListing(hash, text string) *Listing {
	l := &Listing{Body: bodies.Body{Hash: hash, Text: text}, candidates: make([]run.Candidate, strings.Count(text, string(fieldEnd))/3)}
	fields := fieldReader(text)
	for i := range l.candidates {
		l.candidates[i].Description = fields.text()
	}
	for i := range l.candidates {
		l.candidates[i].Name = fields.text()
	}
	for i := range l.candidates {
		l.candidates[i].Listing = run.Listing(fields.text())
	}
	l.listed, l.nameOnly = nameLists(l.candidates)
	return l
}

// sharesListing reports whether r's candidates are its Listing's own.
func (r Run) sharesListing() bool {
	return r.Listing != nil && len(r.Listing.candidates) > 0 && &r.Selection.Candidates[0] == &r.Listing.candidates[0]
}

var listingWriters = sync.Pool{New: func() any { return new(fieldWriter) }}

// ShareListing returns the listing of a redacted record, or nil if its candidates are to be stored in the record itself.
// The record's candidates may be shared with other records from then on, and must not be changed.
func (s *Store) ShareListing(r *run.Record) *Listing {
	if r.Selection == nil {
		return nil
	}
	candidates := r.Selection.Candidates
	described, ranked := false, false
	for i := range candidates {
		c := &candidates[i]
		described, ranked = described || c.Description != "", ranked || c.Score != nil || c.Rank != 0
	}
	if !described && (ranked || len(candidates) < minSharedCandidates) {
		return nil
	}
	w := listingWriters.Get().(*fieldWriter)
	defer listingWriters.Put(w)
	*w = (*w)[:0]
	for i := range candidates {
		w.text(candidates[i].Description)
	}
	for i := range candidates {
		w.text(candidates[i].Name)
	}
	for i := range candidates {
		w.text(string(candidates[i].Listing))
	}
	hash := "listing:" + strconv.FormatUint(xxhash.Sum64(*w), 16)
	l, cached := s.listings.Get(hash)
	switch {
	case !cached:
		l = newListing(hash, w.take())
		s.listings.Add(hash, l)
	case l.Body.Text != string(*w):
		return nil
	}
	if !ranked {
		r.Selection.Candidates = l.candidates
	}
	return l
}

// storedSelection returns r's selection as it stands in the stored record.
func (r Run) storedSelection() *run.Selection {
	if r.Listing == nil {
		return r.Selection
	}
	stored := *r.Selection
	if r.sharesListing() {
		stored.Candidates = []run.Candidate{}
		return &stored
	}
	stored.Candidates = slices.Clone(stored.Candidates)
	for i := range stored.Candidates {
		stored.Candidates[i].Description = ""
	}
	return &stored
}

// addListings undoes storedSelection for runs that were read, given the hash of each one's listing.
func (s *Store) addListings(ctx context.Context, runs []Run, hashes []string) error {
	distinct := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(hashes))), func(hash string) bool { return hash == "" })
	texts, err := s.Bodies(ctx, distinct)
	if err != nil {
		return err
	}
	listings := make(map[string]*Listing, len(texts))
	for hash, text := range texts {
		l, cached := s.listings.Get(hash)
		if !cached {
			l = newListing(hash, text)
			s.listings.Add(hash, l)
		}
		listings[hash] = l
	}
	for i, hash := range hashes {
		if hash != "" {
			runs[i].addListing(listings[hash])
		}
	}
	return nil
}

func (r *Run) addListing(l *Listing) {
	r.Listing = l
	switch own := r.Selection.Candidates; {
	case l == nil && len(own) == 0:
		// A listing that is gone is unknown. It must not pass for one that had no skills.
		r.Selection.Candidates = nil
	case l == nil:
	case len(own) == 0:
		r.Selection.Candidates = l.candidates
	default:
		descriptions := fieldReader(l.Body.Text)
		for i := range own {
			own[i].Description = descriptions.text()
		}
	}
}

// WithNewListings returns one run for each listing that is not known to be stored.
func (s *Store) WithNewListings(runs []Run) (records []*run.Record) {
	seen := map[*Listing]bool{nil: true}
	for _, r := range runs {
		if !seen[r.Listing] && !s.bodies.IsCached(r.Listing.Body.Hash) {
			records = append(records, r.Record)
		}
		seen[r.Listing] = true
	}
	return records
}
