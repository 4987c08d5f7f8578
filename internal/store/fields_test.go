package store

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

func TestPackedCallsComeBackAsTheyWere(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"", "\x1f", "\x10", "e", "u", "\n", "\x00", "日本", "-1", "make test"}
	text := func() (s string) {
		for range random.IntN(4) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	number := func() *int { return []*int{nil, new(0), new(-9), new(1 << 40)}[random.IntN(4)] }
	var w fieldWriter
	for range 500 {
		sent := run.Record{ID: "r", Time: time.Unix(1, 0), Calls: make([]run.Call, random.IntN(5))}
		for i := range sent.Calls {
			sent.Calls[i] = run.Call{
				I: random.IntN(9), Name: text(), Command: text(), Path: text(), Skill: strings.TrimSpace(text()),
				Exit: number(), MS: number(), Status: run.Status(text()), Agent: text(), Output: text(),
			}
		}
		row, texts := newRunRow(Run{Record: &sent}, 1, &w), newTextRow(Run{Record: &sent}, 1, &w)
		got, err := row.run()
		if err != nil {
			t.Fatal(err)
		}
		texts.fill(got.Record)
		if diff := cmp.Diff(sent.Calls, got.Calls); diff != "" {
			t.Fatal(diff)
		}
	}
}
