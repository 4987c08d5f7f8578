package skillhub

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/skilltriage/skilltriage/internal/core/hub"
)

const requestTimeout = 15 * time.Second

// Clients returns a client for each address. A token is written URL=TOKEN or, where there is only one registry, bare.
// No error repeats a token.
func Clients(addresses, tokens []string) ([]*Client, error) {
	var clients []*Client
	for _, address := range addresses {
		client, err := NewClient(address, "", requestTimeout)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(clients, func(c *Client) bool { return c.base == client.base }) {
			clients = append(clients, client)
		}
	}
	for _, token := range tokens {
		client, token, err := ownerOf(strings.TrimSpace(token), clients)
		switch {
		case err != nil:
			return nil, err
		case client.token != "":
			return nil, fmt.Errorf("%s has two tokens", client.base)
		case strings.ContainsFunc(token, unicode.IsSpace):
			return nil, fmt.Errorf("the token of %s holds white space", client.base)
		}
		client.token = token
	}
	return clients, nil
}

func ownerOf(entry string, clients []*Client) (*Client, string, error) {
	if !strings.Contains(entry, "://") {
		if len(clients) != 1 {
			return nil, "", errors.New("a bare token needs exactly one registry: with several, write URL=TOKEN")
		}
		return clients[0], entry, nil
	}
	address, token, paired := strings.Cut(entry, "=")
	base, _ := hub.BaseURL(address)
	i := slices.IndexFunc(clients, func(c *Client) bool { return c.base == base })
	if i < 0 || !paired {
		return nil, "", errors.New("a token must be written URL=TOKEN, with the URL of a configured registry")
	}
	return clients[i], token, nil
}
