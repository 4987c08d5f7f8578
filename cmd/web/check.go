package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/cli/gate"
)

type checkCmd struct {
	clientFlags
	Skill         string            `required:"" placeholder:"NAME" help:"The skill to check."`
	MinActivation *float64          `placeholder:"RATE" help:"Lowest activation that passes, from 0 to 1."`
	MinCompliance *float64          `placeholder:"RATE" help:"Lowest compliance that passes, from 0 to 1."`
	MinRuns       int64             `default:"1" placeholder:"N" help:"Fewest runs that a rate with a floor may rest on (default ${default})."`
	Source        string            `default:"production" enum:"production,eval,all" help:"Which runs to count: ${enum}."`
	SkillVersion  string            `placeholder:"LABEL" help:"Count only the runs of this version."`
	Attr          map[string]string `mapsep:"none" placeholder:"NAME=VALUE" help:"Count only the runs with this attribute, such as the CI job's id. May be repeated."`
	From          string            `placeholder:"TIME" help:"Count only the runs from this time on."`
	To            string            `placeholder:"TIME" help:"Count only the runs before this time."`
	Wait          time.Duration     `default:"5m" help:"How long to wait for the server to finish re-judging."`
}

func (c *checkCmd) Run(ctx context.Context, std streams) error {
	floors, err := c.floors()
	if err != nil {
		return err
	}
	filter, err := c.filter()
	if err != nil {
		return err
	}
	api, err := c.client()
	if err != nil {
		return err
	}
	return gate.Gate{Client: api, Filter: filter, Floors: floors, MinRuns: c.MinRuns, Wait: c.Wait}.Check(ctx, std.out)
}

func (c *checkCmd) floors() (map[api.Metric]float64, error) {
	floors := map[api.Metric]float64{}
	for m, floor := range map[api.Metric]*float64{api.Activation: c.MinActivation, api.Compliance: c.MinCompliance} {
		if floor == nil {
			continue
		}
		if inRange := *floor >= 0 && *floor <= 1; !inRange {
			return nil, fmt.Errorf("--min-%s is %v: want a rate from 0 to 1, such as 0.9", m, *floor)
		}
		floors[m] = *floor
	}
	if len(floors) == 0 {
		return nil, errors.New("nothing to check: give --min-activation, --min-compliance or both")
	}
	return floors, nil
}

func (c *checkCmd) filter() (api.Filter, error) {
	if c.Skill == "" {
		return api.Filter{}, errors.New("--skill is empty")
	}
	q := url.Values{"skill": {c.Skill}, "source": {c.Source}, "version": {c.SkillVersion}, "from": {c.From}, "to": {c.To}}
	for name, value := range c.Attr {
		q.Set("attr."+name, value)
	}
	return api.ParseFilter(q)
}
