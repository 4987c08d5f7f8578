package skillhub

import (
	"fmt"
	"strings"
	"testing"
)

func TestClients(t *testing.T) {
	const a, b = "https://a.example.com", "https://b.example.com/hub"
	for _, c := range []struct{ addresses, tokens, want string }{
		{a + " " + a + "/", "sk_secret==", a + "=sk_secret== "},
		{a + " " + b, b + "/=sk_secret=", a + "= " + b + "=sk_secret= "},
		{a + " " + b, "sk_secret", "write URL=TOKEN"},
		{"", "sk_secret", "exactly one registry"},
		{a, b + "=sk_secret", "a configured registry"},
		{a, "sk_secret " + a + "=sk_secret", "two tokens"},
		{"https://me:sk_secret@a.example.com", "", "no user name"},
	} {
		clients, err := Clients(strings.Fields(c.addresses), strings.Fields(c.tokens))
		var got string
		for _, client := range clients {
			got += fmt.Sprintf("%s=%s ", client.base, client.token)
		}
		if err == nil && got != c.want || err != nil && (!strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "secret")) {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}
