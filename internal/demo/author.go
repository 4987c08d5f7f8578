package demo

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"
)

// author writes one stream of runs. Streams do not depend on each other.
type author struct {
	*Team
	*rand.Rand
	// serial is unique among all streams' runs.
	serial uint32
	// forYear gives every run the usual number of calls, and every command an output.
	forYear bool
	// subject holds the words that stay the same all through a run.
	subject struct{ svc, topic, ver, ticket string }
	buf     []byte
	// decks holds what is left of each mix that is being dealt.
	decks map[*mix][]outcome
}

const streamBits = 9

func (t *Team) author(stream uint64) *author {
	return &author{
		Team: t, Rand: rand.New(rand.NewPCG(t.options.Seed, stream)),
		serial: uint32(stream) << (32 - streamBits), decks: map[*mix][]outcome{},
	}
}

// id looks random and never repeats, since each of its steps can be undone.
func (a *author) id(prefix string) string {
	a.serial++
	n := a.serial * 0x9e3779b1
	n = (n ^ n>>15) * 0x85ebca6b
	return fmt.Sprintf("%s-%08x", prefix, n^n>>13)
}

func (a *author) chance(p float64) bool { return a.Float64() < p }

// between returns a number from low to high, both included.
func (a *author) between(low, high int) int { return low + a.IntN(high-low+1) }

func pick[T any](a *author, from []T) T { return from[a.IntN(len(from))] }

// timeOn returns a time of day, mostly in office hours, that leaves room for a session's later turns.
func (a *author) timeOn(date time.Time) time.Time {
	for {
		if hour := 13 + 3.2*a.NormFloat64(); hour >= 0 && hour < 23 {
			return date.Add(time.Duration(hour * float64(time.Hour))).Truncate(time.Second)
		}
	}
}

func (a *author) changeSubject(at time.Time) {
	_, week := at.ISOWeek()
	a.subject.svc, a.subject.topic = pick(a, a.words["svc"]), pick(a, a.words["topic"])
	a.subject.ver = fmt.Sprintf("%d.%d.%d", 2+week/11, week%11, a.IntN(9))
	a.subject.ticket = "SHOP-" + strconv.Itoa(a.between(1200, 4800))
}

// say fills in a template.
func (a *author) say(template string) string {
	if !strings.Contains(template, "{") {
		return template
	}
	a.buf = a.expand(a.buf[:0], template)
	return string(a.buf)
}

func (a *author) expand(dst []byte, template string) []byte {
	for {
		before, rest, found := strings.Cut(template, "{")
		dst = append(dst, before...)
		if !found {
			return dst
		}
		var name string
		name, template, _ = strings.Cut(rest, "}")
		dst = a.word(dst, name)
	}
}

func (a *author) word(dst []byte, name string) []byte {
	switch name {
	case "d":
		return strconv.AppendInt(dst, int64(a.between(2, 9)), 10)
	case "dd":
		return strconv.AppendInt(dst, int64(a.between(10, 59)), 10)
	case "n":
		return strconv.AppendInt(dst, int64(a.between(100, 999)), 10)
	case "sha":
		return strconv.AppendInt(dst, int64(a.between(0x1000000, 0xfffffff)), 16)
	case "svc":
		return append(dst, a.subject.svc...)
	case "topic":
		return append(dst, a.subject.topic...)
	case "component":
		// It stays the same all through a run, as the topic does.
		components := a.words["component"]
		return append(dst, components[len(a.subject.topic)%len(components)]...)
	case "ver":
		return append(dst, a.subject.ver...)
	case "ticket":
		return append(dst, a.subject.ticket...)
	}
	return a.expand(dst, pick(a, a.words[name]))
}
