package main

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/skilltriage/skilltriage/internal/testkit/apptest"
)

func TestCheck(t *testing.T) {
	s := apptest.New(t)
	var records []any
	for i := range 30 {
		loaded, command := `"deploy"`, "make preflight && ./deploy.sh"
		if i < 3 {
			loaded = ""
		} else if i > 8 {
			command = "./deploy.sh"
		}
		records = append(records, fmt.Sprintf(`{"run_id": "case/%d", "ts": "2024-06-01T10:%02d:00Z", "source": "eval", "attributes": {"job": "%d"},`+
			`"expected_skills": ["deploy"], "skill_selection": {"selected": [%s]}, "tool_calls": [{"name": "bash", "command": %q, "exit": 0}]}`, i, i, i/9, loaded, command))
	}
	s.PostRuns(records...)
	// The first case must wait for these rules to take effect.
	s.Must(http.MethodPut, "/api/v1/skills/deploy/rules", "rules:\n  - {id: preflight, require: {command: make preflight}, before: {command: ./deploy.sh}}\n")

	for _, c := range []struct{ args, wantOut, wantErr string }{
		{"--source eval --min-activation 0.9", "ok    activation  90.0% (27/30, 74-97%), floor 90%\n      " + s.URL + "/runs/case%2F2\n", ""},
		{"--source eval --min-activation 0.9 --min-compliance 0.9", "all 21: " + s.URL + "/runs?compliance=miss&range=all&skill=deploy&source=eval", "compliance is 22.2%, below 90%"},
		{"--source eval --min-compliance 1 --attr job=0", "ok    compliance  100.0% (6/6", ""},
		{"--source eval --min-compliance 1 --attr job=0 --min-runs 7", "FAIL  compliance", "too few runs"},
		{"--source eval --min-compliance 0 --to 2024-06-01T10:03:00Z", "FAIL  compliance  no runs", "compliance has no runs"},
		{"--min-activation 0", "", `no run of "deploy" matches`},
		{"--source eval", "", "nothing to check"},
		{"--min-activation 90", "", "want a rate from 0 to 1"},
		{"--min-activation NaN", "", "want a rate from 0 to 1"},
	} {
		var out bytes.Buffer
		args := append([]string{"check", "--server", s.URL, "--skill", "deploy"}, strings.Fields(c.args)...)
		err := execute(t.Context(), args, streams{out: &out, err: &out})
		if (err == nil) != (c.wantErr == "") || !strings.Contains(fmt.Sprint(err), c.wantErr) || !strings.Contains(out.String(), c.wantOut) {
			t.Errorf("%s: %v\n%s", c.args, err, &out)
		}
	}
}
