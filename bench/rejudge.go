package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/cli/client"
	"github.com/skilltriage/skilltriage/internal/demo"
)

// change sends a change to the server, and waits until the verdicts show it.
func (b *bench) change(ctx context.Context, method, path string, body any) error {
	if err := b.server.api.Call(ctx, method, path, body, nil); err != nil {
		return err
	}
	return b.server.api.AwaitVerdicts(ctx)
}

func (b *bench) timeChange(name string, g goal, change func() error) error {
	took, err := timed(change)
	if err == nil {
		b.table.add(name, duration(took), "Ingesting all the runs: "+duration(b.ingestTime), b.ingestTime.Seconds()/took.Seconds(), g)
	}
	return err
}

// label says that the skill is not for a request on which it loaded. About one run in 100,000 has that request.
func (b *bench) label(ctx context.Context) error {
	var request string
	for day := demo.YearDays - 1; request == ""; day-- {
		for _, r := range b.year.Day(day) {
			if strings.HasPrefix(r.Request, "push the fix for") && len(r.Injected) > 0 && r.Injected[0].Name == demo.MainSkill {
				request = r.Request
			}
		}
	}
	return b.timeChange("One label, until it shows", atLeast(200), func() error {
		return b.change(ctx, http.MethodPost, api.LabelsRoute.Path(), map[string]any{"skill": demo.MainSkill, "request": request, "wanted": false})
	})
}

// version publishes a version at the start of the last day, which makes all of that day's loads stale.
func (b *bench) version(ctx context.Context) error {
	body, at := b.year.NextVersion(demo.MainSkill)
	return b.timeChange("A version published today, until it shows", atLeast(200), func() error {
		return b.change(ctx, http.MethodPost, api.VersionsRoute.Path(demo.MainSkill),
			map[string]any{"version": "git:today", "origin": "git", "published_at": at, "body": body})
	})
}

// extraRule applies to every deploy, so that each of their verdicts has to be written again.
const extraRule = `  - id: %s
    quote: git tag -a
    require: {command: git tag}
    before: {command: ./deploy.sh prod}
`

func (b *bench) addRule(ctx context.Context, id string) error {
	rules := client.Raw{ContentType: "application/yaml", Data: fmt.Appendf([]byte(b.year.Rules(demo.MainSkill)), extraRule, id)}
	return b.change(ctx, http.MethodPut, api.RulesRoute.Path(demo.MainSkill), rules)
}

func (b *bench) rule(ctx context.Context) error {
	return b.timeChange("A rule that changes a quarter of the runs' verdicts", atLeast(8), func() error { return b.addRule(ctx, "tag-before-release") })
}

// busyPages changes a rule while someone reads pages.
func (b *bench) busyPages(ctx context.Context) error {
	var judging errgroup.Group
	done := make(chan struct{})
	judging.Go(func() error {
		defer close(done)
		return b.addRule(ctx, "tag-first")
	})
	times, err := b.browse(ctx, mainPages(), done)
	if err := errors.Join(err, judging.Wait()); err != nil {
		return err
	}
	b.table.addAlone("Pages while re-judging",
		fmt.Sprintf("median %s, slowest %s, of %d", duration(median(times)), duration(slices.Max(times)), len(times)), "")
	return nil
}

// browse opens the pages in turn, with a short pause after each, until done is closed.
func (b *bench) browse(ctx context.Context, pages []page, done <-chan struct{}) (times []time.Duration, err error) {
	for i := 0; ; i++ {
		took, err := timed(func() error { return b.server.open(ctx, pages[i%len(pages)].paths[0], nil) })
		if err != nil {
			return nil, err
		}
		times = append(times, took)
		select {
		case <-done:
			return times, nil
		case <-time.After(250 * time.Millisecond):
		}
	}
}
