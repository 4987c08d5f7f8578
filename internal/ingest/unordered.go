package ingest

import (
	"context"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/api/postmortem"
	"github.com/skilltriage/skilltriage/internal/core/hub"
	"github.com/skilltriage/skilltriage/internal/store"
)

// No verdict depends on the writes in this file, and each is complete in itself. So they do not wait for the writer's
// lock, and a failure needs no repair.

// SavePostmortem stores a new postmortem.
func (w *Writer) SavePostmortem(ctx context.Context, p postmortem.Stored) error {
	return w.store.PutPostmortem(ctx, p)
}

// CorrectPostmortem replaces a postmortem's title and notes. A mistake in them is a *Refusal.
func (w *Writer) CorrectPostmortem(ctx context.Context, id, title, notes string) error {
	return w.store.EditPostmortem(ctx, id, func(p *postmortem.Postmortem) error {
		p.CorrectedAt = w.store.Now()
		if err := p.SetText(title, notes); err != nil {
			return &Refusal{Err: err}
		}
		return nil
	})
}

// DeletePostmortem removes a postmortem, if it is there.
func (w *Writer) DeletePostmortem(ctx context.Context, id string) error {
	return w.store.DeletePostmortem(ctx, id)
}

// SaveSignOut records that a browser's session has ended.
func (w *Writer) SaveSignOut(ctx context.Context, session string) error {
	return w.store.PutSignOut(ctx, session)
}

// SaveRefusedSenders replaces the list of the programs that were refused for their token.
func (w *Writer) SaveRefusedSenders(ctx context.Context, senders []api.RefusedSender) error {
	return w.store.PutRefusedSenders(ctx, senders)
}

// SaveAlerts records that something was posted.
func (w *Writer) SaveAlerts(ctx context.Context, alerts ...store.Alert) error {
	return w.store.PutAlerts(ctx, alerts...)
}

// SaveRegistries records the base URLs of the registries that may be called.
func (w *Writer) SaveRegistries(ctx context.Context, urls []string) error {
	return w.store.PutRegistries(ctx, urls)
}

// SaveListing stores how the last reading of a skill from its registry went, and the records that it changed.
func (w *Writer) SaveListing(ctx context.Context, l hub.Listing) error {
	return w.store.PutListing(ctx, l)
}
