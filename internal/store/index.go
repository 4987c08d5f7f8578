package store

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/rule"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/safe"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// IndexRow is a row of the table run_index.
type IndexRow struct {
	Time          time.Time      `ch:"ts"`
	ID            string         `ch:"run_id"`
	Seq           Seq            `ch:"seq"`
	N             int8           `ch:"n"`
	Session       run.SessionKey `ch:"thread"`
	Received      time.Time      `ch:"received"`
	Source        string         `ch:"source"`
	Attrs         string         `ch:"attrs"`
	Runtime       string         `ch:"runtime"`
	CallCount     uint32         `ch:"call_count"`
	Listed        string         `ch:"listed"`
	NameOnly      string         `ch:"name_only"`
	HasSelection  bool           `ch:"has_selection"`
	HasCandidates bool           `ch:"has_candidates"`
	HasInjected   bool           `ch:"has_injected"`
	HasIdentity   bool           `ch:"has_identity"`
	HasCalls      bool           `ch:"has_calls"`
	HasExits      bool           `ch:"has_exits"`
	Pins          []string       `ch:"pins"`
}

// Pin is the registry fields of one skill in a run. Its JSON is an element of run_index.pins.
type Pin struct {
	Skill string `json:"skill"`
	run.Registry
	// Project is the run's, and is set only beside InstalledAs.
	Project string `json:"project,omitzero"`
}

func newIndexRow(r Run, seq Seq) (IndexRow, error) {
	row := IndexRow{
		Time: r.Time, ID: r.ID, Seq: seq, N: 1, Session: r.SessionKey(), Received: r.Received, Source: string(r.Source),
		Attrs: attrsJSON(r.Attributes), Runtime: r.Attributes["runtime"], CallCount: uint32(len(r.Calls)),
		HasInjected: r.Injected != nil, HasIdentity: r.Injected != nil, HasCalls: r.Calls != nil && !rule.Blind(r.Calls),
	}
	row.HasExits = slices.ContainsFunc(r.Calls, func(c run.Call) bool { return c.Command != "" && c.Exit != nil }) ||
		row.HasCalls && !slices.ContainsFunc(r.Calls, func(c run.Call) bool { return c.Command != "" && c.Status == "" })
	if r.Selection != nil {
		row.HasSelection, row.HasCandidates = r.Selection.Selected != nil, r.Selection.Candidates != nil
		if r.sharesListing() {
			row.Listed, row.NameOnly = r.Listing.listed, r.Listing.nameOnly
		} else {
			row.Listed, row.NameOnly = nameLists(r.Selection.Candidates)
		}
	}
	for i := range r.Injected {
		in := &r.Injected[i]
		row.HasIdentity = row.HasIdentity && (in.BodySHA256 != "" || in.Version != "" || in.VersionID != "")
		pin := Pin{Skill: in.Name, Registry: in.Registry}
		if in.InstalledAs != "" {
			pin.Project = r.Project()
		}
		pin.TraceID = ""
		if pin.Registry == (run.Registry{}) {
			continue
		}
		text, err := json.Marshal(pin)
		if err != nil {
			return IndexRow{}, err
		}
		row.Pins = append(row.Pins, string(text))
	}
	// The rollup counts runs, so a run names each thing once.
	slices.Sort(row.Pins)
	row.Pins = slices.Compact(row.Pins)
	return row, nil
}

// nameLists returns the columns listed and name_only.
func nameLists(candidates []run.Candidate) (listed, nameOnly string) {
	all := make([]string, len(candidates))
	var bare []string
	for i := range candidates {
		all[i] = candidates[i].Name
		if candidates[i].Listing == run.ListedNameOnly {
			bare = append(bare, all[i])
		}
	}
	return NameList(all...), NameList(bare...)
}

// PutDerived makes stored runs findable by id and by time, and takes back the entries of the runs in replaced.
func (s *Store) PutDerived(ctx context.Context, seq Seq, runs []Run, replaced Scope) error {
	rows, err := s.indexRows(ctx, seq, runs, replaced)
	if err != nil {
		return err
	}
	keys := make([]Key, len(runs))
	for i, r := range runs {
		keys[i] = Key{ID: r.ID, Seq: seq, Session: r.SessionKey(), Received: r.Received}
	}
	// A reader that has the revision of the rows must also find their runs by id.
	return s.Changes.record(Write{Runs: rows}, func() error {
		var group safe.Group
		group.Go(func() error { return clickhouse.Insert(ctx, s.db, "run_keys", keys) })
		group.Go(func() error { return clickhouse.Insert(ctx, s.db, "run_index", rows) })
		return group.Wait()
	})
}

func (s *Store) indexRows(ctx context.Context, seq Seq, runs []Run, replaced Scope) (rows []IndexRow, err error) {
	if len(replaced.IDs) > 0 {
		prewhere, params := replaced.prewhere()
		if err := s.db.Select(ctx, &rows, `SELECT `+clickhouse.Columns[IndexRow]()+` FROM run_index FINAL`+prewhere, params); err != nil {
			return nil, fmt.Errorf("read the run index: %w", err)
		}
		for i := range rows {
			rows[i].N = -rows[i].N
		}
	}
	rows = slices.Grow(rows, len(runs))
	for _, r := range runs {
		if isLesserCopy(r) {
			continue
		}
		row, err := newIndexRow(r, seq)
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}
