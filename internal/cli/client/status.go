package client

import (
	"context"
	"net/http"
	"time"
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
	var status struct{ Rejudging int }
	return c.Poll(ctx, Path("status"), &status, func() bool { return status.Rejudging == 0 })
}
