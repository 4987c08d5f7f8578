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
	if mistakes := mistakesOf(c); mistakes != nil {
		return mistakes[0]
	}
	rows := [][]string{{"run_id", "ts", "source", "skill", "version", "bucket", "cause", "rival", "rule", "stale", "reported", "request", "url"}}
	var list api.RunList
	for read := 0; read == 0 || list.Next != "" && read < maxExportedRuns; read += exportBatch {
		list, err = s.query.Runs(c.UserContext(), f, list.Next, exportBatch)
		if err != nil {
			return err
		}
		for _, r := range list.Runs {
			rows = append(rows, runRows(r, f, c.BaseURL())...)
		}
	}
	return sendCSV(c, "runs.csv", rows)
}

// runRows has a row for each verdict that meets f, or one for a run with no verdict.
func runRows(r api.RunSummary, f api.Filter, origin string) [][]string {
	row := func(skill string, verdict ...string) []string {
		link := origin + api.VerdictURL(r.ID, f.WithSkill(skill))
		return slices.Concat([]string{r.ID, r.Time.Format(time.RFC3339Nano), string(r.Source), skill}, verdict, []string{r.Request, link})
	}
	if len(r.Verdicts) == 0 {
		return [][]string{row("", "", "", "", "", "", "", "")}
	}
	var rows [][]string
	for _, v := range r.Verdicts {
		stale := ""
		if v.StaleKnown {
			stale = strconv.FormatBool(v.Stale)
		}
		if v.Matches {
			rows = append(rows, row(v.Skill, v.Version, string(v.Bucket), string(v.Cause), v.Rival, v.Rule, stale, strconv.FormatBool(v.Reported)))
		}
	}
	return rows
}
