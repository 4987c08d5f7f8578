package source

import (
	"cmp"
	"errors"
	"strings"
	"testing"
)

func TestAnExitCodeThatCannotBeReadIsUnknownAndNotZero(t *testing.T) {
	const unknown = -99
	for text, want := range map[string]int{`2`: 2, `2.0`: 2, `"2"`: 2, `0`: 0, `-1`: -1, `null`: unknown, `"n/a"`: unknown, `2.5`: unknown, `{}`: unknown, `"NaN"`: unknown} {
		line, err := Parse[struct{ Exit Number }]([]byte(`{"exit":` + text + `}`))
		if got := *cmp.Or(line.Exit.Value, new(unknown)); err != nil || got != want {
			t.Errorf("%s is read as %d, %v", text, got, err)
		}
	}
}

func TestOnlyAnObjectParses(t *testing.T) {
	type line struct{ Type, ID string }
	if got, err := Parse[line]([]byte(`{"type":7,"id":"a"}`)); err != nil || got.ID != "a" {
		t.Errorf("with a field of another type: %v, %v", got, err)
	}
	for _, text := range []string{`7`, `[]`, `{"id":`} {
		if _, err := Parse[line]([]byte(text)); !errors.Is(err, ErrMalformed) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestDocumentsBeforeADamagedOneAreRead(t *testing.T) {
	for damage, want := range map[string]string{`{"id":`: "cut off", `{"id":"c",}`: "not valid"} {
		var ids string
		err := EachDocument(strings.NewReader("{\n\"id\": \"a\"\n}{\"id\":\"b\"}"+damage), func(d *struct{ ID string }) error {
			ids += d.ID
			return nil
		})
		if ids != "ab" || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: read %q, then %v", damage, ids, err)
		}
	}
}
