package ingest

import "github.com/skilltriage/skilltriage/internal/core/triage"

// WithJudge has the writer make its verdicts through judge.
func (c Config) WithJudge(judge func(triage.Input, *triage.Catalog) []triage.Verdict) Config {
	c.judge = judge
	return c
}

// Abandon stops the writer as a crash would, with no last checkpoint.
func (w *Writer) Abandon() {
	w.stop()
	w.workers.Wait()
}
