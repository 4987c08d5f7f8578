package store

import (
	"context"
	"slices"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/store/bodies"
)

// A listing's descriptions are most of a real run's record and the same from run to run, so they are stored once, like a body.

// Descriptions returns the descriptions of r's candidates as a body, whose hash is empty if r has none.
func Descriptions(r *run.Record) bodies.Body {
	if r.Selection == nil || !slices.ContainsFunc(r.Selection.Candidates, func(c run.Candidate) bool { return c.Description != "" }) {
		return bodies.Body{}
	}
	var w fieldWriter
	for i := range r.Selection.Candidates {
		w.text(r.Selection.Candidates[i].Description)
	}
	return bodies.Body{Hash: "listing:" + strconv.FormatUint(xxhash.Sum64(w), 16), Text: w.take()}
}

func withoutDescriptions(s run.Selection) *run.Selection {
	s.Candidates = slices.Clone(s.Candidates)
	for i := range s.Candidates {
		s.Candidates[i].Description = ""
	}
	return &s
}

func (s *Store) fillDescriptions(ctx context.Context, runs []Run) error {
	var hashes []string
	for _, r := range runs {
		if r.Descriptions != "" {
			hashes = append(hashes, r.Descriptions)
		}
	}
	slices.Sort(hashes)
	texts, err := s.Bodies(ctx, slices.Compact(hashes))
	for _, r := range runs {
		if fields := fieldReader(texts[r.Descriptions]); fields != "" {
			for i := range r.Selection.Candidates {
				r.Selection.Candidates[i].Description = fields.text()
			}
		}
	}
	return err
}

// WithNewListings returns one run for each listing whose descriptions are not known to be stored.
func (s *Store) WithNewListings(runs []Run) (records []*run.Record) {
	seen := map[string]bool{"": true}
	for _, r := range runs {
		if !seen[r.Descriptions] && !s.bodies.IsCached(r.Descriptions) {
			seen[r.Descriptions] = true
			records = append(records, r.Record)
		}
	}
	return records
}
