package api

import (
	"github.com/skilltriage/skilltriage/internal/core/backtest"
)

// BacktestRuns is how many runs with a verdict a backtest takes, unless it is asked for more. It has to answer while someone types.
const BacktestRuns = 500

// Backtest is a report with how its runs were chosen.
type Backtest struct {
	*backtest.Report
	// Cut says that the filter has older runs, which were left out. From Oldest on, the report is what saving gives.
	Cut bool `json:"cut"`
}
