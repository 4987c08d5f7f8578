package app

import (
	"cmp"
	"context"

	"github.com/skilltriage/skilltriage/internal/server/alert"
)

// AlertConfig is the flags about alerts.
type AlertConfig struct {
	AlertWebhook string `help:"Post each new drop in a rate here, in JSON that Slack accepts." placeholder:"URL"`
	PublicURL    string `name:"public-url" help:"Address at which people reach the dashboard, for the links in alerts (default: the one it listens on)." placeholder:"URL"`
}

func (a *App) startAlerts(ctx context.Context, config AlertConfig) error {
	if config.AlertWebhook == "" {
		return nil
	}
	webhook, err := alert.NewWebhook(config.AlertWebhook, cmp.Or(config.PublicURL, a.URL))
	if err != nil {
		return err
	}
	rejudging := func() func(string) bool { return a.Writer.Progress().Concerns }
	watcher := &alert.Watcher{Finder: a.Query, Store: a.Store, Save: a.Writer.SaveAlert, Webhook: webhook, Rejudging: rejudging, Log: a.log}
	a.Writer.BeforePass(watcher.BeforePass)
	a.background(ctx, "alerts", watcher.Run)
	return nil
}
