// Package client calls the HTTP API of a skilltriage server.
package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/skilltriage/skilltriage/internal/api"
)

const (
	maxRetries     = 8
	attemptTimeout = 5 * time.Minute
)

// Client is a connection to one server. It is safe for concurrent use.
type Client struct {
	base  *url.URL
	token string
	http  *retryablehttp.Client
}

// New returns a client of the server at the given URL. The token may be empty.
func New(server, token string) (*Client, error) {
	base, err := url.Parse(strings.TrimRight(server, "/"))
	if err != nil || base.Host == "" || (base.Scheme != "http" && base.Scheme != "https") {
		return nil, fmt.Errorf("the server address %q is not a URL such as http://127.0.0.1:8080", server)
	}
	retrying := retryablehttp.NewClient()
	retrying.Logger = nil
	retrying.RetryMax = maxRetries
	retrying.RetryWaitMin = 250 * time.Millisecond
	retrying.RetryWaitMax = 10 * time.Second
	retrying.CheckRetry = retryWhenBusy
	retrying.ErrorHandler = retryablehttp.PassthroughErrorHandler
	retrying.HTTPClient.Timeout = attemptTimeout
	// A redirect would turn a POST into a GET, whose 200 would pass for success.
	retrying.HTTPClient.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{base: base, token: token, http: retrying}, nil
}

// retryWhenBusy retries only when the server asks for it, so that a wrong address fails at once.
func retryWhenBusy(ctx context.Context, resp *http.Response, err error) (bool, error) {
	if err != nil {
		return false, err
	}
	return resp.StatusCode == http.StatusTooManyRequests || resp.StatusCode == http.StatusServiceUnavailable, ctx.Err()
}

// Raw is a request body that is sent as it is.
type Raw struct {
	ContentType string
	// Encoding names the compression that Data already has, if any.
	Encoding string
	Data     []byte
}

// Error is a reply whose status is not a success.
type Error struct {
	Status int
	// Message is the server's explanation, and empty if it gave none.
	Message string
	// Body is the whole reply, for routes that say more than the message.
	Body []byte
}

func (e *Error) Error() string {
	switch {
	case e.Status == http.StatusUnauthorized:
		return "the server wants a valid token: give it with --token or SKILLTRIAGE_TOKEN"
	case e.Message != "":
		return e.Message
	}
	return fmt.Sprintf("the server answered %d %s", e.Status, http.StatusText(e.Status))
}

// Call sends one request to the address of an api.Route. The body is nil, a Raw, or a value to send as JSON.
// The JSON reply is decoded into reply unless that is nil. A status other than 2xx is returned as an *Error.
func (c *Client) Call(ctx context.Context, method, path string, body, reply any) error {
	req, err := c.newRequest(ctx, method, path, body)
	if err != nil {
		return fmt.Errorf("prepare %s %s: %w", method, path, err)
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return c.unreachable(err)
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	if err != nil {
		return fmt.Errorf("read the reply to %s %s: %w", method, path, err)
	}
	if resp.StatusCode/100 != 2 {
		return refusal(resp.StatusCode, data)
	}
	if reply == nil {
		return nil
	}
	if err := json.Unmarshal(data, reply); err != nil {
		return fmt.Errorf("%s does not answer like a skilltriage server: %w", c.base.Redacted(), err)
	}
	return nil
}

func (c *Client) newRequest(ctx context.Context, method, path string, body any) (*retryablehttp.Request, error) {
	raw, isRaw := body.(Raw)
	if !isRaw && body != nil {
		data, err := json.Marshal(body)
		if err != nil {
			return nil, err
		}
		raw = Raw{ContentType: "application/json", Data: data}
	}
	req, err := retryablehttp.NewRequestWithContext(ctx, method, c.base.String()+path, raw.Data)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Accept", "application/json")
	req.Header.Set("User-Agent", userAgent())
	if raw.ContentType != "" {
		req.Header.Set("Content-Type", raw.ContentType)
	}
	if raw.Encoding != "" {
		req.Header.Set("Content-Encoding", raw.Encoding)
	}
	if c.token != "" {
		req.Header.Set("Authorization", "Bearer "+c.token)
	}
	return req, nil
}

// userAgent names this machine, so that the server can say whose token is wrong.
func userAgent() string {
	host, _ := os.Hostname()
	return "skilltriage (" + url.PathEscape(host) + ")"
}

func (c *Client) unreachable(err error) error {
	if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Op == "dial" {
		return fmt.Errorf("no server answers at %s (%w): start one with `skilltriage serve`, or name another with --server",
			c.base.Redacted(), failure.Err)
	}
	return fmt.Errorf("call the server: %w", err)
}

func refusal(status int, body []byte) *Error {
	var reply api.ErrorReply
	// A proxy's reply is not JSON, which leaves the status to speak for it.
	_ = json.Unmarshal(body, &reply)
	return &Error{Status: status, Message: reply.Error, Body: body}
}
