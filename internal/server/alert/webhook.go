package alert

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/format"
	"github.com/skilltriage/skilltriage/internal/core/problem"
)

const postTimeout = 15 * time.Second

// Webhook posts messages in the JSON of Slack's incoming webhooks. Its address is a secret, and is in none of its errors.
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

func (w *Webhook) send(ctx context.Context, m message) error {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(m); err != nil {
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

func (w *Webhook) dropMessage(drop api.Change) message {
	// The link stays open at its end, so that it also shows whether the rate has recovered since.
	shown := api.Filter{Skill: drop.Skill, From: drop.At.AddDate(0, 0, -30)}
	text := fmt.Sprintf("%s: %s\n<%s|See the change and its suspects>",
		escape(drop.Skill), escape(drop.Sentence()), w.dashboard+api.ChangesURL(shown))
	return message{Text: text}
}

// problemsNamed is how many problems one message links to.
const problemsNamed = 10

// problemsMessage has a line for each of the worst problems, the regressed ones first.
func (w *Webhook) problemsMessage(problems []api.Problem) message {
	var regressed, fresh []string
	for _, p := range problems {
		link := fmt.Sprintf("<%s|%s>", w.dashboard+api.ProblemPage.Path(p.ID), escape(p.Title))
		if p.State == problem.Regressed {
			regressed = append(regressed, fmt.Sprintf("Regressed: %s. %s of the runs failed before its fix, and %s since.",
				link, format.Rate(p.Fix.Before), format.Rate(p.Fix.Since)))
		} else {
			fresh = append(fresh, fmt.Sprintf("New problem: %s, in %s of %s.", link, format.Count(p.Runs), format.CountOf(p.Of, "run")))
		}
	}
	lines := slices.Concat(regressed, fresh[:min(len(fresh), problemsNamed)])
	if more := len(fresh) - problemsNamed; more > 0 {
		lines = append(lines, fmt.Sprintf("<%s|And %s>", w.dashboard+api.ProblemsPage.Path(), format.CountOf(more, "more new problem")))
	}
	return message{Text: strings.Join(lines, "\n")}
}

// escape keeps users' text from becoming a link, a mention such as <!channel>, or a line of its own.
func escape(s string) string {
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\n", " ", "\r", " ").Replace(s)
}
