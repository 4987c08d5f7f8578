package app

import (
	"cmp"
	"context"

	"github.com/skilltriage/skilltriage/internal/server/alert"
)

// AlertConfig is the flags about alerts.
type AlertConfig struct {
	AlertWebhook string `help:"Post each new drop in a rate, and each new or regressed problem, here, in JSON that Slack accepts." placeholder:"URL"`
	PublicURL    string `name:"public-url" help:"Address at which people reach the dashboard, for the links in alerts (default: the one it listens on)." placeholder:"URL"`
}

func (a *App) startAlerts(ctx context.Context, config AlertConfig) error {
	rejudging := func() func(string) bool { return a.Writer.Progress().Concerns }
	problems := &alert.ProblemWatcher{Finder: a.Query, Store: a.Store, Writer: a.Writer, Rejudging: rejudging, Log: a.log}
	if config.AlertWebhook != "" {
		webhook, err := alert.NewWebhook(config.AlertWebhook, cmp.Or(config.PublicURL, a.URL))
		if err != nil {
			return err
		}
		problems.Webhook = webhook
		drops := &alert.Watcher{Finder: a.Query, Store: a.Store, Save: a.Writer.SaveAlerts, Webhook: webhook, Rejudging: rejudging, Log: a.log}
		a.Writer.BeforePass(drops.BeforePass)
		a.background(ctx, "watch for drops", drops.Run)
	}
	a.background(ctx, "watch problems", problems.Run)
	return nil
}
