package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/skilltriage/skilltriage/internal/server/syncer"
	"github.com/skilltriage/skilltriage/internal/skillhub"
	"github.com/skilltriage/skilltriage/internal/store"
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
	err = a.Writer.SaveRegistries(ctx, s.URLs())
	if errors.Is(err, store.ErrDiskFull) {
		a.background(ctx, "store the registries", func(ctx context.Context) { a.putRegistriesLater(ctx, s.URLs()) })
	} else if err != nil {
		return err
	}
	if len(registries) > 0 {
		a.background(ctx, "read registries", s.Run)
	}
	return nil
}

// putRegistriesLater tries until there is room, so that a full disk does not keep the server from starting.
func (a *App) putRegistriesLater(ctx context.Context, urls []string) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(2 * time.Second):
		}
		err := a.Writer.SaveRegistries(ctx, urls)
		if err == nil {
			return
		}
	}
}
