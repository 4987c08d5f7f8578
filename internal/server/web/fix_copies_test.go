package web_test

import (
	"testing"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/problem"
	"github.com/skilltriage/skilltriage/internal/core/stats"
)

// newCopies returns a server on which each project has a text of its own beside the shared version 1.
func newCopies(t *testing.T, projects ...string) *shipping {
	s := newShipping(t)
	for _, project := range projects {
		s.publishWith(project+"1", map[string]any{"project": project})
	}
	return s
}

func TestASharedVersionIsTestedByAllProjectsThoughItWasNotNamed(t *testing.T) {
	for name, next := range map[string]bool{"next": true, "as of now": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newCopies(t, "shop", "blog")
			s.sendFrom("shop", 40, "shop1", 2)
			s.sendFrom("blog", 20, "blog1", 2)
			if next {
				s.edit(skippedID, `{"version": "next"}`)
			}
			s.publish("2")
			if !next {
				s.edit(skippedID, `{"state": "resolved"}`)
			}
			s.at = time.Now()
			s.sendFrom("shop", 20, "2", 0)
			s.sendFrom("blog", 100, "2", 1)
			s.want(skippedID, problem.Regressed, stats.NoBetter)
		})
	}
}

func TestOneCopyIsTestedApartFromTheSharedText(t *testing.T) {
	t.Parallel()
	s := newCopies(t, "shop")
	s.sendFrom("shop", 40, "shop1", 2)
	s.edit(skippedID, `{"state": "resolved"}`)
	s.at = time.Now()
	s.sendFrom("blog", 60, "", 0)
	s.want(skippedID, problem.Resolved, stats.TooEarly)
}

func TestACopyDoesNotTestAFixOfTheSharedText(t *testing.T) {
	t.Parallel()
	s := newCopies(t, "shop", "blog")
	s.sendFrom("shop", 10, "shop1", 2)
	s.sendFrom("wiki", 40, "", 2)
	s.edit(skippedID, `{"version": "next"}`)
	s.publishWith("shop2", map[string]any{"project": "shop"})
	s.sendFrom("shop", 40, "shop2", 0)
	s.want(skippedID, problem.Resolved, stats.TooEarly)
}

func TestAnotherProjectsClockHidesNoFailures(t *testing.T) {
	t.Parallel()
	s := newCopies(t, "shop", "blog")
	s.sendFrom("shop", 80, "shop1", 2)
	s.at = time.Now()
	s.sendFrom("blog", 40, "blog1", 1)
	s.edit(skippedID, `{"state": "resolved"}`)
	s.at = time.Now().Add(time.Minute)
	s.sendFrom("shop", 80, "shop1", 2)
	s.want(skippedID, problem.Regressed, stats.NoBetter)
}

func TestALateImportDoesNotMoveAFixToAnotherProject(t *testing.T) {
	t.Parallel()
	s := newCopies(t, "shop", "blog")
	s.sendFrom("shop", 40, "shop1", 2)
	s.edit(skippedID, `{"state": "resolved"}`)
	s.sendFrom("blog", 60, "blog1", 2)
	s.at = time.Now()
	s.sendFrom("shop", 40, "shop1", 0)
	s.sendFrom("blog", 60, "blog1", 1)
	s.want(skippedID, problem.Resolved, stats.Confirmed)
}
