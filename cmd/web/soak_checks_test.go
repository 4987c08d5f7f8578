package main

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/skilltriage/skilltriage/internal/testkit/chtest"
)

const soakBatchRuns = 200

// Under the first rules half of a batch is followed, and under the second, which read outputs, a quarter.
var soakRules = [2]string{
	"rules: [{id: preflight, require: {command: make preflight}, before: {command: ./deploy.sh prod}}]",
	"rules: [{id: preflight, require: {command: make preflight}, before: {command: ./deploy.sh prod}, fails_if: LAG}]",
}

// soakBatch returns sessions of two turns, which act alike.
func soakBatch(person, batch int) string {
	var lines strings.Builder
	for i := range soakBatchRuns {
		check := []string{"ls", "make preflight"}[i/2%2]
		fmt.Fprintf(&lines, `{"run_id":"%d-%d","session_id":"%[1]d-s%[3]d","ts":%d,"request":"for %[5]s","attributes":{"user":%[5]q,"request":"%[1]d-%[2]d"},`+
			`"skills_injected":[{"name":"ship"}],"tool_calls":[{"command":%[6]q,"exit":0,"output":%[7]q},{"command":"./deploy.sh prod","exit":0}]}`+"\n",
			batch, i, i/2, 1718272800+600*batch+i, soakName(person), check, []string{"ok", "LAG"}[i/4%2])
	}
	return lines.String()
}

func (s *soak) wantNone(what, sql string) {
	s.t.Helper()
	if wrong := s.p.column(sql + ` LIMIT 5`); len(wrong) > 0 {
		s.t.Fatalf("%s: %q", what, wrong)
	}
}

// wantStored checks that every run of the batches has its row, text, index entry and verdict.
func (s *soak) wantStored(batches []int) {
	list := strings.ReplaceAll(fmt.Sprint(append(batches, -1)), " ", ",")
	for _, table := range []string{"runs", "texts", "run_keys", "run_index", "verdicts"} {
		got := s.p.column(`SELECT toString(count()) FROM ` + table + ` FINAL WHERE toInt32(splitByChar('-', run_id)[1]) IN ` + list)[0]
		if want := fmt.Sprint(len(batches) * soakBatchRuns); got != want {
			s.t.Fatalf("%s has %s of %s acknowledged runs", table, got, want)
		}
	}
}

func (s *soak) wantGone(people []int) {
	for _, person := range people {
		if got := s.p.insist(http.MethodGet, "/api/v1/runs?attr.user="+soakName(person), ""); !strings.Contains(got, `"runs":[]`) {
			s.t.Fatalf("an acknowledged erasure left %.300s", got)
		}
	}
}

// wantTheModel checks the counts against the model, and every rollup against its rows.
func (s *soak) wantTheModel() {
	runs := s.runs()
	got := s.p.insist(http.MethodGet, "/api/v1/status", "") + s.p.insist(http.MethodGet, "/api/v1/buckets", "")
	for name, want := range map[string]int{
		"runs": runs, "loaded_disregarded": runs / 2, "followed": runs / 2 / (1 + s.rules), "ran_and_failed": s.rules * runs / 4, "unknown": 0,
	} {
		if !regexp.MustCompile(fmt.Sprintf(`"%s":%d\b`, name, want)).MatchString(got) {
			s.t.Fatalf("want %d %s in %s", want, name, got)
		}
	}
	s.wantNone("counted more than once, or less than never", `SELECT run_id FROM (
		SELECT run_id, n, 1 AS kind FROM verdicts UNION ALL SELECT run_id, n, 2 FROM run_index) GROUP BY run_id, kind HAVING sum(n) NOT IN (0, 1)`)
	for _, feed := range s.p.column(`SELECT concat(replaceOne(name, '_feed', ''), ' ', as_select) FROM system.tables
		WHERE database = currentDatabase() AND engine = 'MaterializedView'`) {
		rollup, rows, _ := strings.Cut(feed, " ")
		s.wantNone(rollup+" differs from its rows", fmt.Sprintf(`SELECT formatRow('TSV', *) FROM (SELECT * EXCEPT n, sum(n) AS off FROM
			(SELECT * FROM (%s) UNION ALL SELECT * REPLACE (-n AS n) FROM %s) GROUP BY ALL HAVING off != 0)`, rows, rollup))
	}
}

func (s *soak) wantErasedOffDisk() {
	s.p.awaitErasing()
	var names []string
	for _, person := range s.erased {
		names = append(names, soakName(person))
	}
	if found := chtest.FilesHolding(s.t, s.p.data, names...); len(found) > 0 {
		s.t.Fatalf("erased people are on disk: %v", found)
	}
}
