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

	"github.com/skilltriage/skilltriage/internal/cli/client"
	"github.com/skilltriage/skilltriage/internal/demo"
)

const (
	wholeYear       = "?range=365d"
	attributeFilter = "&attr.model=gpt-4o"
	tries           = 5
)

// page is one row's addresses, which are asked for in turn.
type page struct {
	name  string
	paths []string
	goal  goal
}

// otherPages have no goal. They are the slowest views, which the daily rollup cannot serve.
var otherPages = []page{
	{name: "Overview, Berlin time", paths: []string{"/" + wholeYear + "&tz=Europe/Berlin"}},
	{name: "Overview, Berlin time, attribute filter", paths: []string{"/" + wholeYear + "&tz=Europe/Berlin" + attributeFilter}},
	{name: "Overview, Kolkata time", paths: []string{"/" + wholeYear + "&tz=Asia/Kolkata"}},
	{name: "Compare", paths: []string{"/compare" + wholeYear + "&skill=" + demo.MainSkill + "&bucket=loaded_disregarded"}},
	{name: "Versions", paths: []string{"/skills/" + demo.MainSkill + "/versions" + wholeYear}},
	{name: "Text search", paths: []string{"/runs" + wholeYear + "&q=rollback"}},
}

// pageList gives the run page another failed run for each try.
func (b *bench) pageList(ctx context.Context) ([]page, error) {
	var failed struct {
		Runs []struct {
			ID string `json:"run_id"`
		}
	}
	route := fmt.Sprintf("%s?skill=%s&bucket=loaded_disregarded&limit=%d", client.Path("runs"), demo.MainSkill, tries)
	if err := b.server.api.Call(ctx, http.MethodGet, route, nil, &failed); err != nil {
		return nil, err
	}
	if len(failed.Runs) == 0 {
		return nil, errors.New("no run has a disregarded rule")
	}
	runPage := page{name: "Run page", goal: atLeast(20)}
	for _, r := range failed.Runs {
		runPage.paths = append(runPage.paths, "/runs/"+r.ID)
	}
	var plain, filtered []page
	for _, p := range [][2]string{{"Overview", "/"}, {"Skill page", "/skills/" + demo.MainSkill}, {"Run list", "/runs"}} {
		plain = append(plain, page{p[0], []string{p[1] + wholeYear}, atLeast(20)})
		filtered = append(filtered, page{p[0] + ", attribute filter", []string{p[1] + wholeYear + attributeFilter}, atLeast(5)})
	}
	return slices.Concat(plain, []page{runPage}, filtered), nil
}

// open reads a page whole. One with a panel that failed would be quick for the wrong reason, so it is an error.
func (s *server) open(ctx context.Context, p page, try int) error {
	path := p.paths[try%len(p.paths)]
	html, err := s.request(ctx, http.MethodGet, path, nil, nil)
	if strings.Contains(html, "This took too long") || strings.Contains(html, "could not be loaded") {
		return fmt.Errorf("a panel of %s failed", path)
	}
	return err
}

func (b *bench) pages(ctx context.Context) error {
	pages, err := b.pageList(ctx)
	if err != nil {
		return err
	}
	for _, p := range pages {
		took, err := medianOf(tries, func(try int) error { return b.server.open(ctx, p, try) })
		if err != nil {
			return err
		}
		b.table.add(p.name, duration(took), "Bucket SQL on raw calls: "+duration(b.base.buckets), b.base.buckets.Seconds()/took.Seconds(), p.goal)
	}
	for _, p := range otherPages {
		took, err := medianOf(tries, func(try int) error { return b.server.open(ctx, p, try) })
		if err != nil {
			return err
		}
		b.table.addAlone(p.name, duration(took), "")
	}
	return nil
}

// extraRule applies to every deploy, so that each of their verdicts has to be written again.
const extraRule = `  - id: tag-before-release
    quote: git tag -a
    require: {command: git tag}
    before: {command: ./deploy.sh prod}
`

// rejudge changes the rules twice: once with the server to itself, and back again while someone reads pages.
func (b *bench) rejudge(ctx context.Context) error {
	rules := b.year.Rules(demo.MainSkill)
	took, err := timed(func() error { return b.changeRules(ctx, rules+extraRule) })
	if err != nil {
		return err
	}
	b.table.add("Re-judging", duration(took), "Ingesting all the runs: "+duration(b.ingestTime), b.ingestTime.Seconds()/took.Seconds(), atLeast(5))

	pages, err := b.pageList(ctx)
	if err != nil {
		return err
	}
	var (
		judging errgroup.Group
		done    = make(chan struct{})
	)
	judging.Go(func() error {
		defer close(done)
		return b.changeRules(ctx, rules)
	})
	times, err := b.browse(ctx, pages, done)
	if err := errors.Join(err, judging.Wait()); err != nil {
		return err
	}
	b.table.addAlone("Pages while re-judging",
		fmt.Sprintf("median %s, slowest %s, of %d", duration(median(times)), duration(slices.Max(times)), len(times)), "")
	return nil
}

func (b *bench) changeRules(ctx context.Context, yaml string) error {
	rules := client.Raw{ContentType: "application/yaml", Data: []byte(yaml)}
	if err := b.server.api.Call(ctx, http.MethodPut, client.Path("skills", demo.MainSkill, "rules"), rules, nil); err != nil {
		return err
	}
	return b.server.api.AwaitVerdicts(ctx)
}

// browse opens the pages in turn, with a short pause after each, until done is closed.
func (b *bench) browse(ctx context.Context, pages []page, done <-chan struct{}) (times []time.Duration, err error) {
	for i := 0; ; i++ {
		took, err := timed(func() error { return b.server.open(ctx, pages[i%len(pages)], i/len(pages)) })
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
