package alert

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
)

const postTimeout = 15 * time.Second

// Webhook posts drops in the JSON of Slack's incoming webhooks. Its address is a secret, and is in none of its errors.
type Webhook struct {
	address, dashboard string
	client             *http.Client
}

// NewWebhook returns a webhook at address, whose messages link to the dashboard at publicURL.
func NewWebhook(address, publicURL string) (*Webhook, error) {
	if _, ok := webURL(address); !ok {
		return nil, errors.New("--alert-webhook is not an http or https URL")
	}
	dashboard, ok := webURL(publicURL)
	if !ok || dashboard.User != nil || dashboard.RawQuery != "" || dashboard.Fragment != "" {
		return nil, errors.New("--public-url is not a URL such as https://skilltriage.example.com")
	}
	return &Webhook{address, strings.TrimRight(dashboard.String(), "/"), &http.Client{
		Timeout: postTimeout,
		// A redirect would turn the POST into a GET, whose 200 would pass for success.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

func webURL(s string) (*url.URL, bool) {
	u, err := url.Parse(s)
	return u, err == nil && u.Hostname() != "" && (u.Scheme == "http" || u.Scheme == "https")
}

func (w *Webhook) post(ctx context.Context, drop api.Change) error {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(w.message(drop)); err != nil {
		return err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, w.address, &body)
	if err != nil {
		return withoutURL(err)
	}
	req.Header.Set("Content-Type", "application/json")
	resp, err := w.client.Do(req)
	if err != nil {
		return withoutURL(err)
	}
	defer resp.Body.Close()
	if resp.StatusCode/100 != 2 {
		return fmt.Errorf("the webhook answered %d %s", resp.StatusCode, http.StatusText(resp.StatusCode))
	}
	return nil
}

func withoutURL(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}

type message struct {
	Text        string `json:"text"`
	UnfurlLinks bool   `json:"unfurl_links"`
}

func (w *Webhook) message(drop api.Change) message {
	// The link stays open at its end, so that it also shows whether the rate has recovered since.
	shown := api.Filter{Skill: drop.Skill, From: drop.At.AddDate(0, 0, -30)}
	text := fmt.Sprintf("%s: %s\n<%s|See the change and its suspects>",
		escape(drop.Skill), escape(drop.Sentence()), w.dashboard+api.ChangesURL(shown))
	return message{Text: text}
}

// escape keeps users' text from becoming a link, a mention such as <!channel>, or a line of its own.
func escape(s string) string {
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\n", " ", "\r", " ").Replace(s)
}
