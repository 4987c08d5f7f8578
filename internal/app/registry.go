package app

import (
	"context"
	"fmt"
	"time"

	"github.com/skilltriage/skilltriage/internal/skillhub"
	"github.com/skilltriage/skilltriage/internal/skillhub/syncer"
)

// RegistryConfig is the flags about SkillHub.
type RegistryConfig struct {
	URLs     []string `name:"skillhub" placeholder:"URL" help:"A SkillHub registry that may be called. Repeat it for several."`
	Tokens   []string `name:"skillhub-token" placeholder:"TOKEN" help:"Its bearer token. With several registries, URL=TOKEN."`
	Interval Period   `name:"skillhub-interval" default:"5m" help:"How often each skill is read from its registry."`
}

func (a *App) startRegistry(ctx context.Context, config RegistryConfig) error {
	registries, err := skillhub.Clients(config.URLs, config.Tokens)
	if err != nil {
		return fmt.Errorf("--skillhub: %w", err)
	}
	s := &syncer.Syncer{Registries: registries, Interval: time.Duration(config.Interval), Store: a.Store, Writer: a.Writer, Log: a.log}
	if err := a.Store.PutRegistries(ctx, s.URLs()); err != nil {
		return err
	}
	if len(registries) > 0 {
		a.background(ctx, "read registries", s.Run)
	}
	return nil
}
