package client

import (
	"context"
	"net/http"
	"net/url"
	"time"
)

const erasingPoll = 250 * time.Millisecond

// Erasure is what erasing by a filter reaches.
type Erasure struct {
	Runs int `json:"runs"`
	// Sessions go whole, and PartialSessions keep some of their turns.
	Sessions        int       `json:"sessions"`
	PartialSessions int       `json:"partial_sessions"`
	Oldest          time.Time `json:"oldest"`
	Newest          time.Time `json:"newest"`
	PendingTraces   int       `json:"pending_traces"`
	Postmortems     []struct {
		ID    string `json:"id"`
		Title string `json:"title"`
	} `json:"postmortems"`
}

// PreviewErasure says what Erase would reach.
func (c *Client) PreviewErasure(ctx context.Context, filter url.Values) (e Erasure, err error) {
	err = c.Call(ctx, http.MethodGet, Path("erasure")+"?"+filter.Encode(), nil, &e)
	return e, err
}

// Erase erases all that the filter picks.
func (c *Client) Erase(ctx context.Context, filter url.Values) (e Erasure, err error) {
	err = c.Call(ctx, http.MethodPost, Path("erasure")+"?"+filter.Encode(), nil, &e)
	return e, err
}

// AwaitErased returns once all that was erased has left the server's disk.
func (c *Client) AwaitErased(ctx context.Context) error {
	for {
		var status struct {
			Erasing int `json:"erasing"`
		}
		err := c.Call(ctx, http.MethodGet, Path("status"), nil, &status)
		if err != nil || status.Erasing == 0 {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(erasingPoll):
		}
	}
}
