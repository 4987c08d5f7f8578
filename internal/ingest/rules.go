package ingest

import (
	"context"
	"slices"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/rule"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/store"
)

// Rules is a rules document to save.
type Rules struct {
	Skill string
	// Project is empty to save the rules for all projects.
	Project string
	Source  []byte
	// Origin is one of the store's RulesFrom values.
	Origin string
	Author string
	// Force makes a sync overwrite rules that were changed on the server.
	Force bool
}

// PutRules saves a skill's rules, and reports whether they differ from those in use. It does not wait for re-judging.
// A document with mistakes is a Refusal that wraps rule.Parse's error, and the old rules stay.
func (w *Writer) PutRules(ctx context.Context, r Rules) (changed bool, err error) {
	if _, err := rule.Parse(r.Source); err != nil {
		return false, &Refusal{err}
	}
	return w.saveRules(ctx, r, func(string) (string, error) { return rule.Text(r.Source), nil })
}

// EditRules saves what edit makes of the rules in use, in place of r's Source. No other change can come between the two.
func (w *Writer) EditRules(ctx context.Context, r Rules, edit func(inUse string) (string, error)) error {
	_, err := w.saveRules(ctx, r, edit)
	return err
}

func (w *Writer) saveRules(ctx context.Context, r Rules, edit func(inUse string) (string, error)) (changed bool, err error) {
	err = w.write(ctx, func(ctx context.Context, seq store.Seq) error {
		saved, err := w.store.RuleSets(ctx, r.Skill, r.Project)
		if err != nil {
			return err
		}
		source, err := edit(append(slices.Clip(saved), store.RuleSet{})[0].Source)
		if err != nil {
			return &Refusal{err}
		}
		parsed, err := rule.Parse([]byte(source))
		if err != nil {
			return &Refusal{err}
		}
		if save, err := r.worthSaving(source, saved); err != nil || !save {
			return err
		}
		set := store.RuleSet{Skill: r.Skill, Project: r.Project, Seq: seq, SavedAt: w.store.Now(), Source: source, Origin: r.Origin, Author: r.Author}
		if err := w.store.PutRuleSet(ctx, set, parsed); err != nil {
			return err
		}
		changed = len(saved) == 0 || saved[0].Source != source
		w.jobs.post(r.Skill, store.NewCriteriaJob(seq, store.Reach{All: true}))
		return nil
	})
	return changed, err
}

// worthSaving compares a synced file with the one synced last, so that a file that has not changed does not undo
// an edit in the dashboard, and one that has does not undo it silently.
func (r Rules) worthSaving(source string, saved []store.RuleSet) (bool, error) {
	if len(saved) == 0 {
		return true, nil
	}
	inUse := saved[0].Source
	if r.Origin != api.RulesFromSync {
		// Rules for all projects replace each project's own, even if the last of those reads the same.
		return source != inUse || r.Project == "" && saved[0].Project != "", nil
	}
	last := slices.IndexFunc(saved, func(s store.RuleSet) bool { return s.Origin == api.RulesFromSync })
	switch {
	case last >= 0 && saved[last].Source == source:
		// A project claims the rules that it sent before projects were told apart.
		return r.Force && source != inUse || last == 0 && saved[0].Project != r.Project, nil
	case r.Force, source == inUse, last >= 0 && saved[last].Source == inUse:
		return true, nil
	}
	return false, &Refusal{ErrConflict}
}

// AddLabels stores labels. The latest label of a request stands. It does not wait for re-judging.
func (w *Writer) AddLabels(ctx context.Context, labels []triage.Label) error {
	return w.write(ctx, func(ctx context.Context, seq store.Seq) error {
		requests, err := w.store.PutLabels(ctx, seq, labels)
		for skill, keys := range requests {
			w.jobs.post(skill, store.NewCriteriaJob(seq, store.Reach{Requests: keys}))
		}
		return err
	})
}
