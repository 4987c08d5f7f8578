package diff_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/core/diff"
)

// draw writes a diff as text: ! flags a rule's line, and brackets hold the changed words.
func draw(d diff.Diff) []string {
	var out []string
	for _, h := range d.Hunks {
		if h.Skipped > 0 {
			out = append(out, fmt.Sprintf("skip %d", h.Skipped))
		}
		for _, l := range h.Lines {
			row := fmt.Sprintf("%d %d %s", l.Old, l.New, map[diff.Op]string{diff.Added: "+", diff.Removed: "-"}[l.Op])
			if l.Rule {
				row += "!"
			}
			for _, s := range l.Spans {
				if s.Changed {
					s.Text = "[" + s.Text + "]"
				}
				row += s.Text
			}
			out = append(out, row)
		}
	}
	if d.Tail > 0 {
		out = append(out, fmt.Sprintf("skip %d", d.Tail))
	}
	return out
}

func TestTexts(t *testing.T) {
	const ten = "a\nb\nc\nd\ne\nf\ng\nh\ni\nj\n"
	for _, c := range []struct {
		name, before, after string
		quotes, want        []string
	}{
		{name: "BOM, CRLF and a last line end are no difference", before: "\ufeffa\r\nb\r\n", after: "a\nb", want: []string{"skip 2"}},
		{name: "from nothing", after: "a\n", want: []string{"0 1 +a"}},
		{
			name: "three lines of context", before: ten, after: strings.Replace(ten, "e\n", "", 1),
			want: []string{"skip 1", "2 2 b", "3 3 c", "4 4 d", "5 0 -e", "6 5 f", "7 6 g", "8 7 h", "skip 2"},
		},
		{
			name: "neighbouring words are one mark", before: "Always run the quick tests first.", after: "Always run every café check first.",
			want: []string{"1 0 -Always run [the quick tests] first.", "0 1 +Always run [every café check] first."},
		},
		{
			name: "a rewritten line has no marks", before: "Tag the release", after: "Announce it afterwards",
			want: []string{"1 0 -Tag the release", "0 1 +Announce it afterwards"},
		},
		{
			name: "a quote may wrap and differ in case", before: "Steps\nShip\n", after: "Steps\nFirst Run `make\n   preflight`.\nShip\n",
			quotes: []string{"run `make preflight`", " "},
			want:   []string{"1 1 Steps", "0 2 +!First Run `make", "0 3 +!   preflight`.", "2 4 Ship"},
		},
		{
			name: "an unchanged rule is shown", before: ten, after: ten, quotes: []string{"J"},
			want: []string{"skip 6", "7 7 g", "8 8 h", "9 9 i", "10 10 !j"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			if d := cmp.Diff(c.want, draw(diff.Texts(c.before, c.after, c.quotes))); d != "" {
				t.Error(d)
			}
		})
	}
}

func TestAlignKeepsBothListsWholeAndInOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	list := func() (items []string) {
		for range random.IntN(1 + random.IntN(600)) {
			items = append(items, strconv.Itoa(random.IntN(6)))
		}
		return items
	}
	for range 500 {
		a, b := list(), list()
		var gotA, gotB []string
		for _, s := range diff.Align(a, b) {
			if s.Op != diff.Added {
				gotA = append(gotA, a[s.A])
			}
			switch s.Op {
			case diff.Added:
				gotB = append(gotB, b[s.B])
			case diff.Same:
				gotB = append(gotB, a[s.A])
			}
		}
		if !cmp.Equal(a, gotA) || !cmp.Equal(b, gotB) {
			t.Fatalf("aligning %v with %v gave %v and %v", a, b, gotA, gotB)
		}
	}
}

// edited returns a list of n items, and a copy from which every tenth is taken and put in elsewhere.
func edited(n int) (a, b []string) {
	for i := range n {
		a = append(a, strconv.Itoa(i))
		switch i % 10 {
		case 0:
		case 5:
			b = append(b, strconv.Itoa((i+5+n/2)%n), a[i])
		default:
			b = append(b, a[i])
		}
	}
	return a, b
}

func TestManyEditsLeaveTheRestUnchanged(t *testing.T) {
	a, b := edited(5000)
	d := diff.Texts(strings.Join(a, "\n"), strings.Join(b, "\n"), nil)
	if d.Removed != 500 || d.Added != 500 {
		t.Errorf("got %d lines removed and %d added, want 500 of each", d.Removed, d.Added)
	}
}

func TestWordsAreMarkedInALongLine(t *testing.T) {
	half := strings.Repeat("keep this ", 20_000)
	got := diff.Texts(half+"old "+half, half+"new "+half, nil).Hunks[0].Lines[1].Spans
	if want := []diff.Span{{Text: half}, {Text: "new", Changed: true}, {Text: " " + half}}; !cmp.Equal(want, got) {
		t.Errorf("got %d spans, want one word marked", len(got))
	}
}

// BenchmarkAlign has lists with the same items and no order in common, so it takes every pass.
func BenchmarkAlign(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		random := rand.New(rand.NewPCG(1, 2))
		var lists [2][]string
		for i := range 2 * n {
			lists[i%2] = append(lists[i%2], strconv.Itoa(random.IntN(50)))
		}
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			for b.Loop() {
				diff.Align(lists[0], lists[1])
			}
		})
	}
}
