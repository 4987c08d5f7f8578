package client

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
)

const erasingPoll = 250 * time.Millisecond

// PreviewErasure says what Erase would reach.
func (c *Client) PreviewErasure(ctx context.Context, filter url.Values) (e api.Erasure, err error) {
	err = c.Call(ctx, http.MethodGet, api.ErasureRoute.URL(filter), nil, &e)
	return e, err
}

// Erase erases all that the filter picks.
func (c *Client) Erase(ctx context.Context, filter url.Values) (e api.Erasure, err error) {
	err = c.Call(ctx, http.MethodPost, api.ErasureRoute.URL(filter), nil, &e)
	return e, err
}

// AwaitErased returns once all that was erased has left the server's disk.
func (c *Client) AwaitErased(ctx context.Context) error {
	for {
		var status api.Status
		err := c.Call(ctx, http.MethodGet, api.StatusRoute.Path(), nil, &status)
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
