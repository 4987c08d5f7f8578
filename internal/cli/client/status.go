package client

import (
	"context"
	"net/http"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
)

// Poll reads a route into reply until done holds.
func (c *Client) Poll(ctx context.Context, path string, reply any, done func() bool) error {
	for {
		if err := c.Call(ctx, http.MethodGet, path, nil, reply); err != nil || done() {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// AwaitVerdicts waits until the server has nothing left to judge again.
func (c *Client) AwaitVerdicts(ctx context.Context) error {
	var status api.Status
	return c.Poll(ctx, api.StatusRoute.Path(), &status, func() bool { return status.Rejudging == 0 })
}
