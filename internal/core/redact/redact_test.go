package redact_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"

	"github.com/skilltriage/skilltriage/internal/core/redact"
)

var (
	corpus   = slices.Concat(secrets, lookAlikes)
	unmarked = strings.NewReplacer("«", "", "»", "")
	marked   = regexp.MustCompile(`(?s)«.*?»`)
)

// texts returns a case as it is written, and as it should be stored.
func texts(c string) (in, want string) {
	return unmarked.Replace(c), marked.ReplaceAllString(c, redact.Mark)
}

func TestText(t *testing.T) {
	for _, c := range corpus {
		in, want := texts(c)
		got := redact.Text(in)
		if got != want {
			t.Errorf("\ngot  %q\nwant %q", got, want)
		}
		if again := redact.Text(got); again != got {
			t.Errorf("%q became %q", got, again)
		}
	}
}

func TestTextInsideJSON(t *testing.T) {
	for _, c := range corpus {
		in, want := texts(c)
		encoded, _ := json.Marshal(map[string]string{"content": in})
		var got map[string]string
		err := json.Unmarshal([]byte(redact.Text(string(encoded))), &got)
		if err != nil || got["content"] != want {
			t.Errorf("%v\ngot  %q\nwant %q", err, got["content"], want)
		}
	}
}

func TestShellLinesKeepTheirCommands(t *testing.T) {
	for _, c := range corpus {
		in, _ := texts(c)
		before, parses := shape(in)
		// The lines of a file may parse by chance.
		if !parses || strings.Contains(in, "\n") && !strings.Contains(in, "<<EOF") || strings.Contains(in, "PRIVATE KEY----- ") {
			continue
		}
		if after, _ := shape(redact.Text(in)); after != before {
			t.Errorf("%s has the commands %s, had %s", redact.Text(in), after, before)
		}
	}
}

// shape lists how many assignments and words each command of a shell line has.
func shape(line string) (counts string, ok bool) {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return "", false
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok {
			counts += fmt.Sprintf("%d+%d ", len(call.Assigns), len(call.Args))
		}
		return true
	})
	return counts, true
}

func TestField(t *testing.T) {
	for _, c := range []struct{ name, value, want string }{
		{"api_key", "hunter", redact.Mark},
		{"db.password.prod", "hunter", redact.Mark},
		{"max_tokens", "4096", "4096"},
		{"password", "rotated", "rotated"},
		{"remote", "https://ci:hunter@example.com", "https://ci:[redacted]@example.com"},
	} {
		if got := redact.Field(c.name, c.value); got != c.want {
			t.Errorf("%s is %q, want %q", c.name, got, c.want)
		}
	}
}

func TestRepeatedAgreesWithText(t *testing.T) {
	for _, c := range slices.Concat(corpus, corpus) {
		in, want := texts(c)
		if got := redact.Repeated(in); got != want {
			t.Errorf("\ngot  %q\nwant %q", got, want)
		}
	}
}

func TestNoCutLetsASecretThrough(t *testing.T) {
	for _, c := range secrets {
		in, want := texts(c)
		for at := range len(in) {
			cutter := redact.NewCutter(in)
			got := cutter.Piece(0, at) + cutter.Piece(at, len(in))
			// A secret that the cut divides leaves a mark on each side.
			if strings.ReplaceAll(got, redact.Mark+redact.Mark, redact.Mark) != want {
				t.Fatalf("cut at %d:\ngot  %q\nwant %q", at, got, want)
			}
		}
	}
}

// Pieces of the corpus reach the rules far more often than random bytes do.
func TestSplicedTextsSettle(t *testing.T) {
	chance := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		var in string
		for range 1 + chance.IntN(4) {
			c, _ := texts(corpus[chance.IntN(len(corpus))])
			start := chance.IntN(len(c))
			in += c[start:min(len(c), start+1+chance.IntN(60))]
		}
		if once := redact.Text(in); redact.Text(once) != once {
			t.Errorf("%q became %q", once, redact.Text(once))
		}
	}
}

func FuzzText(f *testing.F) {
	for _, c := range corpus {
		in, _ := texts(c)
		f.Add(in)
	}
	f.Fuzz(func(t *testing.T, in string) {
		if once := redact.Text(in); redact.Text(once) != once {
			t.Errorf("%q became %q", once, redact.Text(once))
		}
	})
}
