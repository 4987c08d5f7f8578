package postmortem_test

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/skilltriage/skilltriage/internal/api/postmortem"
)

// A snapshot is made of other packages' types. If this fails, one of them has changed in a way that would lose part of
// the postmortems that people have saved.
func TestEveryFieldOfFormat1IsStillRead(t *testing.T) {
	saved, err := os.ReadFile("testdata/format-1.json")
	if err != nil {
		t.Fatal(err)
	}
	p, err := postmortem.Decode(postmortem.Stored{Head: postmortem.Head{View: "/"}, Format: 1, Snapshot: string(saved)})
	if err != nil {
		t.Fatal(err)
	}
	again, err := p.Encode()
	var want, got any
	if err := errors.Join(err, json.Unmarshal(saved, &want), json.Unmarshal([]byte(again.Snapshot), &got)); err != nil {
		t.Fatal(err)
	}
	addedSince := cmp.FilterPath(func(path cmp.Path) bool {
		_, isField := path.Last().(cmp.MapIndex)
		before, _ := path.Last().Values()
		return isField && !before.IsValid()
	}, cmp.Ignore())
	if d := cmp.Diff(want, got, addedSince, cmpopts.EquateApprox(1e-9, 0)); d != "" {
		t.Error(d)
	}
}

func TestALaterFormatIsRefused(t *testing.T) {
	_, err := postmortem.Decode(postmortem.Stored{Head: postmortem.Head{View: "/"}, Format: 2, Snapshot: "{}"})
	if err == nil || !strings.Contains(err.Error(), "format 2") {
		t.Errorf("got %v, want an error that names the format", err)
	}
}
