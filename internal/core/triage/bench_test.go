package triage_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// BenchmarkJudge judges a run of 31 calls against twelve skills with rules.
func BenchmarkJudge(b *testing.B) {
	skills := []triage.Skill{deploySkill(b)}
	for i := range 11 {
		source := strings.NewReplacer("deploy.sh", fmt.Sprintf("job%d.sh", i), "preflight}", fmt.Sprintf("check%d}", i)).Replace(string(readFile(b, "triage.yaml")))
		skills = append(skills, triage.Skill{Name: fmt.Sprint("skill", i), History: skills[0].History, Rules: rules(b, source)})
	}
	catalog := triage.NewCatalog(skills)
	for name, check := range map[string]string{"plain": "make preflight", "piped": "set -o pipefail; cd ops && make preflight 2>&1 | tail -n 20"} {
		r := run.Record{ID: "r", Time: day(13), Injected: []run.Injection{{Name: deploy, BodySHA256: skills[0].History.Current(day(13)).CanonicalHash}}}
		for i := range 29 {
			r.Calls = append(r.Calls, []run.Call{
				{Name: "Read", Path: "/srv/shop/src/api/orders.go"},
				{Name: "Edit", Path: "/srv/shop/src/api/orders_test.go"},
				{Name: "Bash", Command: `go test ./src/api/... -run "TestOrders" 2>&1 | tail -n 20`},
			}[i%3])
		}
		r.Calls = append(r.Calls, run.Call{Name: "Bash", Command: check, Exit: new(0), Output: "ok"}, run.Call{Name: "Bash", Command: "./deploy.sh prod v4.2.1"})
		c := stored(b, r)
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if verdicts := triage.Judge(c, catalog); len(verdicts) != 1 || verdicts[0].Bucket != triage.Followed {
					b.Fatal(verdicts)
				}
			}
		})
	}
}

// BenchmarkAddTurn shows what one more turn costs a session in which every turn takes the guarded action without its check.
func BenchmarkAddTurn(b *testing.B) {
	catalog := triage.NewCatalog([]triage.Skill{deploySkill(b)})
	turn := func(i int) *run.Record {
		via := map[bool]run.Via{true: run.ViaModel, false: run.ViaCarried}[i == 0]
		return &run.Record{
			ID: fmt.Sprint(i), SessionID: "s", Time: day(10), Injected: []run.Injection{{Name: deploy, Via: via}},
			Calls: []run.Call{{I: 1, Name: "Edit", Path: "src/a.go"}, {I: 2, Command: "./deploy.sh prod", Exit: new(0)}},
		}
	}
	for _, length := range []int{300, 3_000, 30_000} {
		b.Run(fmt.Sprint(length, " turns"), func(b *testing.B) {
			session := triage.NewSession()
			add := func(i int) {
				session.Replace(i, []*run.Record{turn(i)})
				for _, at := range append(session.StillOpen(i, catalog), i) {
					triage.Judge(triage.Input{Run: session.Runs()[at], Session: session, Turn: at}, catalog)
				}
			}
			for i := range length {
				add(i)
			}
			for b.Loop() {
				add(length)
			}
		})
	}
}
