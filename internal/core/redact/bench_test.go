package redact_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/skilltriage/skilltriage/internal/core/redact"
)

// BenchmarkText has, as its baseline, the encoding of the same text as JSON and back, which every sender and the server pay.
func BenchmarkText(b *testing.B) {
	plain := "ok  \texample.com/shop/internal/orders\t0.412s\n M src/cart/total.go\nfunc (c *Cart) Total() (Money, error) {\n"
	for _, c := range []struct{ name, text string }{
		{"plain", plain},
		{"look-alikes", strings.Join(lookAlikes, "\n")},
		{"secrets", unmarked.Replace(strings.Join(secrets, "\n"))},
	} {
		text := repeatTo(c.text, 64<<10)
		b.Run(c.name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				redact.Text(text)
			}
		})
		b.Run(c.name+" baseline", func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				encoded, _ := json.Marshal(text)
				_ = json.Unmarshal(encoded, new(string))
			}
		})
	}
}

// BenchmarkOnlyTriggers shows that the cost is linear: each text takes as long for a byte at both sizes.
func BenchmarkOnlyTriggers(b *testing.B) {
	for _, unit := range []string{
		"token=", "token=$a ", `token="`, "password ", "key_", "<password>", "a://", "a:b@c/", "-eyJ", "sk-", "curl ", "curl -u ", "login zip ",
		"echo a|", "<<<", "kind: Secret\n", "password: |\n ", `\\\\`, "\x1b[", "token=(", "token: a;", "cookie: a=", fence("END") + "\n",
		fence("BEGIN"), `keys=["`,
	} {
		for _, size := range []struct {
			name  string
			bytes int
		}{{"64K", 64 << 10}, {"512K", 512 << 10}} {
			text := repeatTo(unit, size.bytes)
			b.Run(unit+"/"+size.name, func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					redact.Text(text)
				}
			})
		}
	}
}

func repeatTo(unit string, size int) string { return strings.Repeat(unit, size/len(unit)+1) }
