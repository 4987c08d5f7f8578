package views

import (
	"strconv"

	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// Tone names a colour of the stylesheet.
type Tone string

// The tones that are not a bucket's.
const (
	ToneNeutral Tone = "neutral"
	ToneAccent  Tone = "accent"
	ToneGood    Tone = "good"
	ToneWarn    Tone = "warn"
	ToneBad     Tone = "bad"
)

const seriesTones = 6

func bucketTone(b triage.Bucket) Tone { return Tone(b) }

// seriesTone colours the i-th of several things that are not buckets.
func seriesTone(i int) Tone { return Tone("series-" + strconv.Itoa(i%seriesTones)) }

func (t Tone) class() string {
	if t == "" {
		t = ToneAccent
	}
	return "tone-" + string(t)
}

// shape is the outline of a bucket's icon in a box of 12 by 12, so that colour is never the only cue. Other tones have none.
func (t Tone) shape() string {
	switch triage.Bucket(t) {
	case triage.NeverLoaded:
		return "M6 .5a5.5 5.5 0 1 0 0 11 5.5 5.5 0 0 0 0-11zM6 3a3 3 0 1 1 0 6 3 3 0 0 1 0-6z"
	case triage.LoadedStale:
		return "M1.5.5h9v1.5L7.3 6l3.2 4v1.5h-9V10l3.2-4-3.2-4z"
	case triage.Disregarded:
		return "M6 .5 12 11H0z"
	case triage.RanAndFailed:
		return "M2.5.5 6 4 9.5.5l2 2L8 6l3.5 3.5-2 2L6 8l-3.5 3.5-2-2L4 6 .5 2.5z"
	case triage.OverTriggered:
		return "M4.5.5h3v4h4v3h-4v4h-3v-4h-4v-3h4z"
	case triage.Unexplained:
		return "M6 0l6 6-6 6-6-6z"
	case triage.Unknown:
		return "M1 1h10v10H1zM3 3v6h6V3z"
	case triage.Followed:
		return "M0 6.7 1.8 5l2.5 2.5L10.2 1.5 12 3.2 4.3 11z"
	case triage.Unchecked:
		return "M1 4.5h10v3H1z"
	}
	return ""
}
