package store

import (
	"strings"
	"testing"
)

func TestSearchFindsExactlyTheAttributeOrName(t *testing.T) {
	texts := []string{"a", "ab", ",", ":", `"`, `a":"a`, "\n", "\n\"a", `\`, `\n`}
	for _, name := range texts {
		for _, value := range texts {
			stored := attrsJSON(map[string]string{name: value, "z": "x,"})
			for _, askedName := range texts {
				for _, askedValue := range texts {
					if strings.Contains(stored, AttrLine(askedName, askedValue)) != (askedName == name && askedValue == value) {
						t.Errorf("%q = %q is wrongly found or missed in %q", askedName, askedValue, stored)
					}
				}
			}
		}
	}
	list := NameList("ship", "deploy-release", "ship", "two\nlines")
	for name, want := range map[string]bool{"ship": true, "deploy-release": true, "two\nlines": true, "deploy": false, "hip": false, "two": false} {
		if strings.Contains(list, NameList(name)) != want {
			t.Errorf("%q in %q: want %v", name, list, want)
		}
	}
}
