package web

import (
	"slices"
	"strconv"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/skilltriage/skilltriage/internal/api"
)

const (
	maxExportedRuns = 50_000
	exportBatch     = 10_000
)

func (s *Server) runsCSV(c *fiber.Ctx) error {
	f, err := s.pageFilter(c)
	if err != nil {
		return err
	}
	rows := [][]string{{"run_id", "ts", "source", "skill", "version", "bucket", "cause", "rival", "rule", "stale", "reported", "request", "url"}}
	var list api.RunList
	for read := 0; read == 0 || list.Next != "" && read < maxExportedRuns; read += exportBatch {
		if list, err = s.query.Runs(c.UserContext(), f, list.Next, exportBatch); err != nil {
			return err
		}
		for _, r := range list.Runs {
			rows = append(rows, runRows(r, f, c.BaseURL()+api.RunURL(r.ID, f.Zone))...)
		}
	}
	return sendCSV(c, "runs.csv", rows)
}

// runRows has a row for each verdict that f's skill leaves, or one for a run with no verdict.
func runRows(r api.RunSummary, f api.Filter, link string) [][]string {
	row := func(verdict ...string) []string {
		return slices.Concat([]string{r.ID, r.Time.Format(time.RFC3339Nano), string(r.Source)}, verdict, []string{r.Request, link})
	}
	if len(r.Verdicts) == 0 {
		return [][]string{row("", "", "", "", "", "", "", "")}
	}
	var rows [][]string
	for _, v := range r.Verdicts {
		if f.Skill == "" || v.Skill == f.Skill {
			stale := ""
			if v.StaleKnown {
				stale = strconv.FormatBool(v.Stale)
			}
			rows = append(rows, row(v.Skill, v.Version, string(v.Bucket), string(v.Cause), v.Rival, v.Rule, stale, strconv.FormatBool(v.Reported)))
		}
	}
	return rows
}
