package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"html"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/demo"
)

const (
	wholeYear       = "range=365d"
	attributeFilter = "attr.model=gpt-4o"
	skillPage       = "/skills/" + demo.MainSkill
	// withoutLatePanels is for the benchmark itself. A page ignores it.
	withoutLatePanels = "alone=true"
	tries             = 15
)

// page is one row's addresses, which are asked for in turn.
type page struct {
	name  string
	paths []string
	goal  goal
}

// views are the ranges in which people open a page: the default one, and a year.
var views = []struct{ name, query string }{{"default view", ""}, {"a year", wholeYear}}

// address joins a path and the parts of a query that are not empty.
func address(path string, query ...string) []string {
	query = slices.DeleteFunc(query, func(part string) bool { return part == "" })
	return []string{strings.TrimSuffix(path+"?"+strings.Join(query, "&"), "?")}
}

// mainPages are those that people open every day, in each view, without and with a filter.
func mainPages() (pages []page) {
	for _, p := range []struct {
		name, path string
		goal       goal
	}{
		{"Overview", "/", atLeast(40).orWhenSmaller(2)},
		{"Skill page", skillPage, atLeast(40).orWhenSmaller(2)},
		{"Problems", "/problems", atLeast(40)},
	} {
		for _, view := range views {
			pages = append(pages,
				page{p.name + ", " + view.name, address(p.path, view.query), p.goal},
				page{p.name + ", " + view.name + ", attribute filter", address(p.path, view.query, attributeFilter), atLeast(15)})
		}
	}
	return pages
}

var otherPages = []page{
	{"Text search, first page", address("/runs", "q=refund"), atLeast(10)},
	{name: "Text search that finds nothing", paths: address("/runs", "q=zeppelin")},
	{name: "Run list, a year", paths: address("/runs", wholeYear)},
	{name: "Run list, a year, attribute filter", paths: address("/runs", wholeYear, attributeFilter)},
	{name: "Skill page, default view, without the panel that it loads later", paths: address(skillPage, withoutLatePanels)},
	{name: "A skill's text", paths: address(skillPage + "/text")},
	{name: "Compare, a year", paths: address("/compare", wholeYear, "skill="+demo.MainSkill, "bucket=loaded_disregarded")},
	{name: "Versions, a year", paths: address(skillPage+"/versions", wholeYear)},
}

// runPage has another failed run for each try.
func (b *bench) runPage(ctx context.Context) (page, error) {
	var failed struct {
		Runs []struct {
			ID string `json:"run_id"`
		}
	}
	route := fmt.Sprintf("%s?skill=%s&bucket=loaded_disregarded&limit=%d", api.RunsRoute.Path(), demo.MainSkill, 1+tries)
	if err := b.server.api.Call(ctx, http.MethodGet, route, nil, &failed); err != nil {
		return page{}, err
	}
	if len(failed.Runs) == 0 {
		return page{}, errors.New("no run has a disregarded rule")
	}
	p := page{name: "Run page"}
	for _, r := range failed.Runs {
		p.paths = append(p.paths, "/runs/"+r.ID)
	}
	return p, nil
}

// latePanel finds the address of a panel that a browser fetches as soon as it has the page.
var latePanel = regexp.MustCompile(`hx-get="([^"]+)"[^>]* hx-trigger="load"`)

// open reads a page with all its panels. One that failed would be quick for the wrong reason, so it is an error.
func (s *server) open(ctx context.Context, path string, header http.Header) error {
	text, err := s.request(ctx, http.MethodGet, path, header, nil)
	if err != nil {
		return err
	}
	if strings.Contains(text, "This took too long") || strings.Contains(text, "could not be loaded") {
		return fmt.Errorf("a panel of %s failed", path)
	}
	if strings.HasSuffix(path, withoutLatePanels) {
		return nil
	}
	var panels errgroup.Group
	for _, match := range latePanel.FindAllStringSubmatch(text, -1) {
		panels.Go(func() error {
			return s.open(ctx, html.UnescapeString(match[1]), http.Header{"Hx-Request": {"true"}, "Hx-Request-Type": {"partial"}})
		})
	}
	return panels.Wait()
}

// pageTimes is how long a page took when it was first opened, and as a rule after that.
type pageTimes struct{ first, usual time.Duration }

func (t pageTimes) String() string { return duration(t.usual) + ", at first " + duration(t.first) }

// timePage has a new run of the skill arrive before each view, since the server keeps what it has read until a write.
func (b *bench) timePage(ctx context.Context, paths []string) (pageTimes, error) {
	var times []time.Duration
	for try := range 1 + tries {
		b.lastRun.ID, b.lastRun.Time = rand.Text(), b.lastRun.Time.Add(time.Millisecond)
		if err := demo.PostRuns(ctx, b.server.api, b.lastRun.AppendJSON(nil)); err != nil {
			return pageTimes{}, err
		}
		took, err := timed(func() error { return b.server.open(ctx, paths[try%len(paths)], nil) })
		if err != nil {
			return pageTimes{}, err
		}
		times = append(times, took)
	}
	return pageTimes{times[0], median(times[1:])}, nil
}

func (b *bench) pages(ctx context.Context) error {
	runPage, err := b.runPage(ctx)
	if err != nil {
		return err
	}
	for _, r := range b.year.Day(demo.YearDays - 1) {
		if r.SessionID == "" && len(r.Injected) > 0 && r.Injected[0].Name == demo.MainSkill {
			b.lastRun = r
		}
	}
	for _, p := range slices.Concat(mainPages(), otherPages, []page{runPage}) {
		took, err := b.timePage(ctx, p.paths)
		if err != nil {
			return err
		}
		b.table.add(p.name, took.String(), "Bucket SQL on raw calls: "+duration(b.base.buckets), b.base.buckets.Seconds()/took.usual.Seconds(), p.goal)
	}
	return b.zones(ctx)
}

// zones compares the overview in UTC with that in a zone that is off by whole hours, and in one that is not.
func (b *bench) zones(ctx context.Context) error {
	for _, view := range views {
		utc, err := b.timePage(ctx, address("/", view.query, "tz=UTC"))
		if err != nil {
			return err
		}
		for _, zone := range []string{"Europe/Berlin", "Asia/Kolkata"} {
			took, err := b.timePage(ctx, address("/", view.query, "tz="+zone))
			if err != nil {
				return err
			}
			b.table.add("Overview, "+view.name+", "+zone, took.String(), "In UTC: "+utc.String(), utc.usual.Seconds()/took.usual.Seconds(), atLeast(0.5))
		}
	}
	return nil
}
