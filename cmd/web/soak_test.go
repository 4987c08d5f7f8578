package main

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

var (
	soakKills = flag.Int("kills", 0, "run the soak test with this many kills")
	soakSeed  = flag.Uint64("seed", 1, "seed of the soak test")
)

const (
	soakSenders = 3
	// soakPeople is how many people's runs are stored before some are erased, which keeps each round's checks short.
	soakPeople = 12
)

// soak is a server that is killed again and again, with a model of what it must hold. Each round's runs are of one person.
type soak struct {
	*rand.Rand
	t *testing.T
	p *process
	// people holds the numbers of each person's batches, and erased the people who must be gone.
	people map[int][]int
	erased []int
	// rules is the index of the soakRules in use.
	rules int
	// batches counts those that were begun, and tally the kills by what they met.
	batches atomic.Int64
	tally   map[string]int
}

func TestSoak(t *testing.T) {
	if *soakKills == 0 {
		t.Skip("`make soak` runs this")
	}
	s := &soak{Rand: rand.New(rand.NewPCG(*soakSeed, 0)), t: t, p: startProcess(t, t.TempDir()), people: map[int][]int{}, tally: map[string]int{}}
	s.p.insist(http.MethodPut, "/api/v1/skills/ship/rules", soakRules[0])
	start := time.Now()
	for round := range *soakKills {
		work := []string{"ingest", "re-judging", "erasing", "restore"}[s.IntN(4)]
		if len(s.people) < 3 {
			work = "ingest"
		} else if len(s.people) > soakPeople {
			work = "erasing"
		}
		victim := []string{"server", "engine", "both"}[s.IntN(3)]
		t.Logf("kill %d: %s during %s, with %d runs stored", round+1, victim, work, s.runs())
		if work == "restore" {
			s.killInRestore(victim)
		} else {
			s.killInWrites(round, work, victim)
		}
		s.wantTheModel()
		s.tally[work]++
		s.tally[victim]++
	}
	s.wantErasedOffDisk()
	t.Logf("%d kills in %v, over %d runs and %d erased people: %v",
		*soakKills, time.Since(start).Round(time.Second), s.batches.Load()*soakBatchRuns, len(s.erased), s.tally)
}

// kill ends the victim, and then waits for the requests that were under way. A killed server is started again.
func (s *soak) kill(p *process, victim string, within time.Duration, requests *sync.WaitGroup) *process {
	time.Sleep(time.Duration(s.Int64N(int64(within))))
	_, _, status := p.call(http.MethodGet, "/api/v1/status", "")
	for work, sign := range map[string]string{"a pass": `"rejudging":[1-9]`, "an erasure": `"erasing"`, "a restore": "being restored"} {
		if regexp.MustCompile(sign).MatchString(status) {
			s.tally["in the middle of "+work]++
		}
	}
	if victim != "server" {
		p.killEngine()
	}
	if victim != "engine" {
		_ = p.end(syscall.SIGKILL)
	}
	requests.Wait()
	if victim != "engine" {
		p = startProcess(s.t, p.data)
	}
	// This is a write, so it waits for the repair.
	p.insist(http.MethodPost, "/api/v1/labels", "[]")
	return p
}

// killInWrites has senders at work beside the round's own work. It checks what was acknowledged, and then repeats the rest.
func (s *soak) killInWrites(person int, work, victim string) {
	type request struct{ method, path, body string }
	var own []request
	var leaving []int
	switch work {
	case "re-judging":
		s.rules = 1 - s.rules
		own = append(own, request{http.MethodPut, "/api/v1/skills/ship/rules", soakRules[s.rules]})
	case "erasing":
		for other := range s.people {
			if len(leaving) < 3 {
				leaving, own = append(leaving, other), append(own, request{http.MethodPost, "/api/v1/erasure?attr.user=" + soakName(other), ""})
			}
		}
	}
	var mu sync.Mutex
	var acknowledged []int
	var requests sync.WaitGroup
	p, answered, first := s.p, 0, int(s.batches.Load())
	for range soakSenders {
		requests.Go(func() {
			for status := http.StatusOK; status == http.StatusOK; {
				batch := int(s.batches.Add(1) - 1)
				status, _, _ = p.call(http.MethodPost, "/api/v1/runs", soakBatch(person, batch))
				if status == http.StatusOK {
					mu.Lock()
					acknowledged = append(acknowledged, batch)
					mu.Unlock()
				}
			}
		})
	}
	requests.Go(func() {
		for _, r := range own {
			if status, _, _ := p.call(r.method, r.path, r.body); status != http.StatusOK {
				return
			}
			answered++
		}
	})
	s.p = s.kill(p, victim, map[string]time.Duration{"ingest": time.Second, "re-judging": time.Second / 2, "erasing": 3 * time.Second}[work], &requests)

	s.wantStored(acknowledged)
	s.wantGone(leaving[:min(answered, len(leaving))])
	for _, r := range own[answered:] {
		s.p.insist(r.method, r.path, r.body)
	}
	for batch := first; batch < int(s.batches.Load()); batch++ {
		if !slices.Contains(acknowledged, batch) {
			s.p.insist(http.MethodPost, "/api/v1/runs", soakBatch(person, batch))
		}
		s.people[person] = append(s.people[person], batch)
	}
	for _, gone := range leaving {
		s.p.insist(http.MethodPost, "/api/v1/runs", soakBatch(gone, s.people[gone][0]))
		delete(s.people, gone)
	}
	s.erased = append(s.erased, leaving...)
}

// killInRestore moves the data to a new server, which later rounds go on with.
func (s *soak) killInRestore(victim string) {
	status, _, backup := s.p.call(http.MethodGet, "/api/v1/backup", "")
	if status != http.StatusOK {
		s.t.Fatalf("the backup gave %d %s", status, backup)
	}
	s.wantErasedOffDisk()
	if err := errors.Join(s.p.end(syscall.SIGTERM), os.RemoveAll(s.p.data)); err != nil {
		s.t.Fatal(err)
	}
	p := startProcess(s.t, s.t.TempDir())
	var requests sync.WaitGroup
	requests.Go(func() { status, _, _ = p.call(http.MethodPost, "/api/v1/restore", backup) })
	s.p = s.kill(p, victim, time.Second+time.Duration(s.runs())*100*time.Microsecond, &requests)
	if status == http.StatusOK || !strings.Contains(s.p.insist(http.MethodGet, "/api/v1/status", ""), `"runs":0,`) {
		s.tally["restores found whole"]++
		return
	}
	s.tally["restores found undone"]++
	if status, _, reply := s.p.call(http.MethodPost, "/api/v1/restore", backup); status != http.StatusOK {
		s.t.Fatalf("the second try gave %d %s", status, reply)
	}
}

func (s *soak) runs() (n int) {
	for _, batches := range s.people {
		n += soakBatchRuns * len(batches)
	}
	return n
}

func soakName(person int) string { return fmt.Sprintf("person-%d-", person) }
