package demo

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/cli/client"
	"github.com/skilltriage/skilltriage/internal/core/cause"
	"github.com/skilltriage/skilltriage/internal/core/problem"
	"github.com/skilltriage/skilltriage/internal/core/safe"
	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/core/triage"
)

// Send gives a server the team's skills, labels and runs through its API, and waits until all of it shows in the verdicts.
func (t *Team) Send(ctx context.Context, server *client.Client) error {
	if err := t.SendSkills(ctx, server); err != nil {
		return err
	}
	if err := server.Call(ctx, http.MethodPost, api.LabelsRoute.Path(), t.labels(), nil); err != nil {
		return fmt.Errorf("send the labels: %w", err)
	}
	if err := t.sendRuns(ctx, server); err != nil {
		return fmt.Errorf("send the runs: %w", err)
	}
	report := map[string]string{
		"run_id": IncidentRun, "skill": MainSkill,
		"note": "The migration ran against a replica that was eleven minutes behind. Why did the skill not stop this?",
	}
	if err := server.Call(ctx, http.MethodPost, api.ReportsRoute.Path(), report, nil); err != nil {
		return fmt.Errorf("report the incident: %w", err)
	}
	if err := t.Settle(ctx, server); err != nil {
		return err
	}
	return t.triage(ctx, server)
}

// triage says what the team has done about some of its problems. Whether a fix holds is left to the runs.
func (t *Team) triage(ctx context.Context, server *client.Client) error {
	latest := func(name string) string {
		versions := t.byName[name].versions
		return versions[len(versions)-1].label
	}
	for key, edit := range map[problem.Key]problem.Edit{
		{Skill: MainSkill, Bucket: triage.Disregarded, Cause: cause.Skipped, Rule: "preflight-before-release"}: {
			State: problem.Resolved, Version: latest(MainSkill), Owner: new("release team"), Note: new("Added worked examples, so that the steps are easier to follow."),
		},
		{Skill: "ui-components", Bucket: triage.RanAndFailed, Cause: cause.CouldNotStart, Rule: "start-snapshot-sh"}: {
			State: problem.Resolved, Version: latest("ui-components"), Owner: new("web team"), Note: new("The script was committed without its executable bit."),
		},
		{Skill: MainSkill, Bucket: triage.NeverLoaded, Cause: cause.NotCandidate}: {
			State: problem.Ignored, Note: new("The shortlist is the runtime's. It is to be replaced next quarter."),
		},
		{Skill: MainSkill, Bucket: triage.NeverLoaded, Cause: cause.Outranked, Rival: rivalSkill}: {Owner: new("release team")},
	} {
		err := server.Call(ctx, http.MethodPost, api.ProblemRoute.Path(key.ID()), edit, nil)
		// A small team may have had no such failure.
		if refusal, ok := errors.AsType[*client.Error](err); err != nil && (!ok || refusal.Status != http.StatusNotFound) {
			return fmt.Errorf("triage %s: %w", key.Title(), err)
		}
	}
	return nil
}

// SendSkills sends every skill's rules, and the versions of those that do not come from the registry.
func (t *Team) SendSkills(ctx context.Context, server *client.Client) error {
	group, ctx := safe.WithContext(ctx)
	for _, s := range t.scripts {
		group.Go(func() error {
			if err := s.send(ctx, server); err != nil {
				return fmt.Errorf("send %s: %w", s.Name, err)
			}
			return nil
		})
	}
	return group.Wait()
}

func (s *script) send(ctx context.Context, server *client.Client) error {
	if s.Rules != "" {
		rules := client.Raw{ContentType: "application/yaml", Data: []byte(s.Rules)}
		if err := server.Call(ctx, http.MethodPut, api.RulesRoute.Path(s.Name)+"?origin=sync", rules, nil); err != nil {
			return err
		}
	}
	if s.inRegistry() {
		return nil
	}
	type published struct {
		Version     string       `json:"version"`
		PublishedAt time.Time    `json:"published_at"`
		Body        string       `json:"body"`
		Origin      skill.Origin `json:"origin"`
		Sentinel    string       `json:"sentinel,omitzero"`
		Tokens      []int        `json:"tokens"`
	}
	var versions []published
	for _, v := range s.versions {
		versions = append(versions, published{v.label, v.published, v.body, skill.FromGit, s.Sentinel, []int{v.tokens}})
	}
	return server.Call(ctx, http.MethodPost, api.VersionsRoute.Path(s.Name), versions, nil)
}

func (t *Team) sendRuns(ctx context.Context, server *client.Client) error {
	const requestBytes = 4 << 20
	group, ctx := safe.WithContext(ctx)
	group.SetLimit(3)
	var lines []byte
	for runs := range t.Runs() {
		for i := range runs {
			lines = append(runs[i].AppendJSON(lines), '\n')
		}
		if ctx.Err() != nil {
			break
		}
		if full := lines; len(full) >= requestBytes {
			group.Go(func() error { return PostRuns(ctx, server, full) })
			lines = nil
		}
	}
	if len(lines) > 0 {
		group.Go(func() error { return PostRuns(ctx, server, lines) })
	}
	return group.Wait()
}

// PostRuns sends JSON Lines, and fails unless every run is accepted.
func PostRuns(ctx context.Context, server *client.Client, lines []byte) error {
	var reply api.RunsReply
	if err := server.Call(ctx, http.MethodPost, api.RunsRoute.Path(), client.Raw{ContentType: "application/x-ndjson", Data: lines}, &reply); err != nil {
		return err
	}
	if len(reply.Rejected) > 0 {
		return fmt.Errorf("%d runs were rejected, the first with: %s", len(reply.Rejected), reply.Rejected[0].Error)
	}
	return nil
}

// Settle waits until the server has read the registry, which it does once it has seen runs, and has nothing left to judge again.
func (t *Team) Settle(ctx context.Context, server *client.Client) error {
	reading, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for _, s := range t.scripts {
		if !s.inRegistry() {
			continue
		}
		var known api.VersionHistory
		err := server.Poll(reading, api.VersionsRoute.Path(s.Name), &known, func() bool { return len(known.Published) >= len(s.versions) })
		if err != nil {
			return fmt.Errorf("wait for the versions of %s: %w", s.Name, err)
		}
	}
	return server.AwaitVerdicts(ctx)
}
