// Command bench measures a real skilltriage server over HTTP, beside baselines taken in the same run,
// and prints a Markdown table.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/demo"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse/engine"
)

const allSteps = "ingest,disk,pages,label,version,rule,busy-pages,otlp,memory,erase,sweep"

type flags struct {
	Binary    string        `default:"bin/skilltriage" type:"existingfile" help:"The binary to measure."`
	Runs      int           `default:"144000" help:"Runs in the year."`
	Steps     []string      `default:"${steps}" enum:"${steps}" help:"What to measure: ${enum}."`
	MLflow    string        `name:"mlflow" type:"existingfile" placeholder:"PATH" help:"The mlflow program, for the baselines of otlp and memory."`
	Dir       string        `type:"existingdir" help:"Where to put the scratch folder, which needs about 2.5 KB a run."`
	Keep      bool          `help:"Leave the scratch folder, to profile a server on its data."`
	Clients   int           `default:"4" help:"Senders of runs at a time."`
	RequestMB int           `name:"request-mb" default:"8" help:"Size of each request of runs."`
	Idle      time.Duration `default:"30s" help:"How long a server rests before its memory is read."`
}

func (f flags) Validate() error {
	if f.Runs < 1000 || f.Clients < 1 || f.RequestMB < 1 {
		return errors.New("--runs must be at least 1000, and --clients and --request-mb at least 1")
	}
	return nil
}

func (f flags) wants(step string) bool { return slices.Contains(f.Steps, step) }

func main() {
	engine.RunIfChild()
	log.SetFlags(log.Ltime)
	var b bench
	kong.Parse(&b.flags, kong.Name("bench"), kong.Vars{"steps": allSteps})
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := b.run(ctx)
	stop()
	// What was measured before a failure is still worth having.
	b.table.print(os.Stdout)
	if err != nil {
		log.Fatal(err)
	}
}

// bench is one run of the benchmark. Its steps take turns, so that each has the machine to itself.
type bench struct {
	flags
	scratch string
	year    *demo.Year
	data    dataset
	base    baselines
	server  *server
	// lastRun is sent under a new id before each view of a page.
	lastRun run.Record
	// agedRuns were stored for the sweep to remove, besides the year's.
	agedRuns int
	// copies counts the times that the runs were sent again under other ids.
	copies byte
	// ingestTime is how long the server took over all the runs, and storedBytes what they came to.
	ingestTime  time.Duration
	storedBytes int64
	table       table
}

func (b *bench) run(ctx context.Context) (err error) {
	b.scratch, err = os.MkdirTemp(b.Dir, "skilltriage-bench-")
	if err != nil {
		return err
	}
	if b.Keep {
		log.Println("keeping", b.scratch)
	} else {
		defer os.RemoveAll(b.scratch)
	}
	b.year, err = demo.NewYear(demo.Options{}, b.Runs)
	if err != nil {
		return err
	}
	defer b.year.Close()

	log.Printf("generating %d runs", b.Runs)
	b.data, err = generate(ctx, b.year, filepath.Join(b.scratch, "runs.jsonl.zst"))
	if err != nil {
		return fmt.Errorf("generate the runs: %w", err)
	}
	b.table.describe(b.flags, b.data)
	if err := b.measureBaselines(ctx); err != nil {
		return err
	}
	if b.wants("sweep") {
		if err := b.storeAgedRuns(ctx); err != nil {
			return fmt.Errorf("store the runs that are to expire: %w", err)
		}
	}
	if err := b.startServer(ctx); err != nil {
		return fmt.Errorf("start the server: %w", err)
	}
	defer func() { b.server.stop() }()
	return b.measureServer(ctx)
}

func (b *bench) measureServer(ctx context.Context) error {
	for _, step := range []struct {
		name    string
		measure func(context.Context) error
	}{
		{"ingest", b.ingest}, {"disk", b.disk}, {"pages", b.pages}, {"label", b.label}, {"version", b.version}, {"rule", b.rule},
		{"busy-pages", b.busyPages}, {"otlp", b.otlp}, {"memory", b.memory}, {"erase", b.erase}, {"sweep", b.sweep},
	} {
		// Every other step needs the runs to be there.
		if step.name != "ingest" && !b.wants(step.name) {
			continue
		}
		// The merges that one step leaves behind would slow the next.
		if _, err := b.server.settledBytes(ctx); err != nil {
			return err
		}
		log.Println("measuring", step.name)
		if err := step.measure(ctx); err != nil {
			return fmt.Errorf("measure %s: %w", step.name, err)
		}
	}
	return nil
}

// timed returns how long work took.
func timed(work func() error) (time.Duration, error) {
	start := time.Now()
	err := work()
	return time.Since(start), err
}

// medianOf does work n times, giving it the number of the try.
func medianOf(n int, work func(try int) error) (time.Duration, error) {
	times := make([]time.Duration, n)
	for try := range times {
		var err error
		times[try], err = timed(func() error { return work(try) })
		if err != nil {
			return 0, err
		}
	}
	return median(times), nil
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
