package client

import (
	"context"
	"fmt"
	"io"
	"net/http"

	"github.com/skilltriage/skilltriage/internal/api"
)

// Backup copies all of the server's data to dest.
func (c *Client) Backup(ctx context.Context, dest io.Writer) error {
	return c.stream(ctx, http.MethodGet, api.BackupRoute.Path(), nil, dest)
}

// Restore loads a backup into the server, which must be empty.
func (c *Client) Restore(ctx context.Context, src io.Reader) error {
	return c.stream(ctx, http.MethodPost, api.RestoreRoute.Path(), src, io.Discard)
}

// stream is Call for bodies of any size: one attempt, with no timeout and nothing held in memory.
func (c *Client) stream(ctx context.Context, method, path string, src io.Reader, dest io.Writer) error {
	req, err := c.newRequest(ctx, method, path, nil)
	if err != nil {
		return err
	}
	if src != nil {
		req.Body, req.GetBody, req.ContentLength = io.NopCloser(src), nil, -1
	}
	resp, err := c.http.HTTPClient.Transport.RoundTrip(req.Request)
	if err != nil {
		return c.unreachable(err)
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		reply, _ := io.ReadAll(resp.Body)
		return refusal(resp.StatusCode, reply)
	}
	if _, err := io.Copy(dest, resp.Body); err != nil {
		return fmt.Errorf("the transfer broke off, and the server's log may say why: %w", err)
	}
	return nil
}
