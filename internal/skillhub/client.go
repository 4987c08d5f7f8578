// Package skillhub reads a SkillHub registry.
package skillhub

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/hub"
	"github.com/skilltriage/skilltriage/internal/core/skill"
)

const (
	pageSize = 100
	// maxVersions and maxReply bound what a faulty registry can make us hold.
	maxVersions = 10_000
	maxReply    = 32 << 20
)

// The failures that callers tell apart.
var (
	ErrUnreachable = errors.New("the registry cannot be reached")
	// ErrNotFound also stands for a hidden skill and for one whose versions are all yanked, so it may pass.
	ErrNotFound     = errors.New("the registry does not have it")
	ErrUnauthorized = errors.New("the registry refused the token")
	ErrForbidden    = errors.New("the registry denies access to it")
	ErrRateLimited  = errors.New("the registry's rate limit was reached")
)

// Client reads one registry. It never downloads a package, which would count as an installation.
type Client struct {
	base, token string
	http        *http.Client
}

// NewClient returns a client of the registry at address. Without a token it reads anonymously.
// It gives up on a request after timeout.
func NewClient(address, token string, timeout time.Duration) (*Client, error) {
	base, err := hub.BaseURL(address)
	if err != nil {
		return nil, err
	}
	// No route that we use redirects, and following one would call a host that nobody configured.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{base, token, &http.Client{Timeout: timeout, CheckRedirect: stay}}, nil
}

// URL is the registry's address, as hub.BaseURL spells it.
func (c *Client) URL() string { return c.base }

// Versions lists every version of a skill that the caller may see, in no particular order.
// It fails rather than return a part of the list, in which the other versions would seem to have vanished.
func (c *Client) Versions(ctx context.Context, skill hub.Coordinate) ([]hub.Version, error) {
	var versions []hub.Version
	seen := map[int64]bool{}
	for number, total := 0, 0; ; number++ {
		page, err := get[struct {
			Items []hub.Version
			Total *int
		}](ctx, c, skill, "/versions", url.Values{"page": {strconv.Itoa(number)}, "size": {strconv.Itoa(pageSize)}})
		switch {
		case err != nil:
			return nil, err
		case page.Total == nil:
			return nil, errors.New("the reply is not a list of versions")
		case *page.Total > maxVersions:
			return nil, fmt.Errorf("the skill has %d versions, and the limit is %d", *page.Total, maxVersions)
		case number == 0:
			total = *page.Total
		}
		before := len(versions)
		for _, v := range page.Items {
			if !seen[v.ID] {
				seen[v.ID] = true
				versions = append(versions, v)
			}
		}
		if *page.Total != total || (len(versions) == before && before < total) {
			return nil, errors.New("the list of versions changed while it was read")
		}
		if len(versions) >= total {
			return versions, nil
		}
	}
}

// Fetch completes a listed version with its snapshot and fingerprint, and returns its SKILL.md.
// The text is empty if the registry's storage has lost it.
func (c *Client) Fetch(ctx context.Context, skill hub.Coordinate, listed hub.Version) (hub.Version, string, error) {
	path := "/versions/" + url.PathEscape(listed.Label)
	hashes, err := c.fileHashes(ctx, skill, path)
	if err != nil {
		return listed, "", err
	}
	body, err := c.skillFile(ctx, skill, path, hashes["SKILL.md"])
	if err != nil {
		return listed, "", err
	}
	fingerprint, err := c.fingerprint(ctx, skill, listed, hashes)
	if err != nil {
		return listed, "", err
	}
	// The routes go by label, so the id is checked last: then it vouches for all that was read before.
	version, err := get[hub.Version](ctx, c, skill, path, nil)
	if err != nil {
		return listed, "", err
	}
	if version.ID != listed.ID {
		return listed, "", fmt.Errorf("%w: version %s was replaced while it was read", ErrNotFound, listed.Label)
	}
	version.Fingerprint = fingerprint
	return version, body, nil
}

func (c *Client) fileHashes(ctx context.Context, skill hub.Coordinate, versionPath string) (map[string]string, error) {
	files, err := get[[]struct{ FilePath, SHA256 string }](ctx, c, skill, versionPath+"/files", nil)
	hashes := make(map[string]string, len(files))
	for _, f := range files {
		hashes[f.FilePath] = f.SHA256
	}
	return hashes, err
}

// skillFile reads SKILL.md. It comes with no envelope, so only its hash tells it from a proxy's error page.
func (c *Client) skillFile(ctx context.Context, at hub.Coordinate, versionPath, hash string) (string, error) {
	if hash == "" {
		return "", nil
	}
	body, err := c.read(ctx, at, versionPath+"/file", url.Values{"path": {"SKILL.md"}})
	if err != nil {
		return "", err
	}
	if !hub.SameDigest(hash, skill.Sum(string(body))) {
		return "", errors.New("the SKILL.md that the registry sent does not have the hash that it lists")
	}
	return string(body), nil
}

// fingerprint asks for the package digest. A yanked version does not resolve, so then it is computed from the files,
// unless the registry's storage has lost some.
func (c *Client) fingerprint(ctx context.Context, skill hub.Coordinate, v hub.Version, hashes map[string]string) (string, error) {
	resolved, err := get[struct{ Fingerprint string }](ctx, c, skill, "/resolve", url.Values{"version": {v.Label}})
	if !errors.Is(err, ErrNotFound) {
		return resolved.Fingerprint, err
	}
	if len(hashes) != v.FileCount {
		return "", nil
	}
	return hub.Fingerprint(hashes), nil
}

// envelope wraps every JSON reply. On failure Code repeats the HTTP status.
type envelope[T any] struct {
	Code *int
	Msg  string
	Data *T
}

func get[T any](ctx context.Context, c *Client, skill hub.Coordinate, path string, query url.Values) (data T, err error) {
	body, err := c.read(ctx, skill, path, query)
	if err != nil {
		return data, err
	}
	var reply envelope[T]
	if err := json.Unmarshal(body, &reply); err != nil || reply.Code == nil || *reply.Code != 0 || reply.Data == nil {
		return data, errors.New("the reply is not from SkillHub's API: check the registry's address")
	}
	return *reply.Data, nil
}

func (c *Client) read(ctx context.Context, skill hub.Coordinate, path string, query url.Values) ([]byte, error) {
	if !skill.Valid() {
		return nil, fmt.Errorf("%w: %q is not a coordinate", ErrNotFound, skill)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.base+"/api/v1/skills/"+skill.Path()+path, nil)
	if err != nil {
		return nil, err
	}
	request.URL.RawQuery = query.Encode()
	request.Header.Set("Accept-Language", "en")
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, unreachable(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxReply))
	if err != nil {
		return nil, unreachable(err)
	}
	if response.StatusCode != http.StatusOK {
		return nil, refusal(response.StatusCode, body)
	}
	return body, nil
}

func unreachable(err error) error {
	if timeout := new(interface{ Timeout() bool }); errors.As(err, timeout) && (*timeout).Timeout() {
		return fmt.Errorf("%w: it did not answer in time", ErrUnreachable)
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	return fmt.Errorf("%w: %w", ErrUnreachable, err)
}

func refusal(status int, body []byte) error {
	var reply envelope[struct{}]
	// A proxy's own 404 or 403 says nothing about the skill.
	fromRegistry := json.Unmarshal(body, &reply) == nil && reply.Code != nil && *reply.Code == status
	switch {
	case fromRegistry && (status == http.StatusBadRequest || status == http.StatusNotFound):
		return fmt.Errorf("%w (%.200s)", ErrNotFound, reply.Msg)
	case fromRegistry && status == http.StatusForbidden:
		return ErrForbidden
	case status == http.StatusUnauthorized:
		return ErrUnauthorized
	case status == http.StatusTooManyRequests:
		return ErrRateLimited
	case status/100 == 3:
		return fmt.Errorf("the registry answered %d, and redirects are not followed: check its address", status)
	}
	return fmt.Errorf("the registry answered %d %s", status, http.StatusText(status))
}
