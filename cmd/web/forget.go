package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/cli/skilldir"
)

type forgetCmd struct {
	Filter []string `arg:"" name:"filter" help:"Filters of the dashboard as NAME=VALUE, such as session=ID or attr.user=NAME. All must hold."`
	Yes    bool     `env:"-" help:"Erase without asking."`
	clientFlags
}

func (cmd *forgetCmd) Run(ctx context.Context, std streams) error {
	filter := url.Values{}
	for _, term := range cmd.Filter {
		name, value, ok := strings.Cut(term, "=")
		if !ok {
			return fmt.Errorf("%q is not a filter such as session=ID or attr.user=NAME", term)
		}
		filter.Add(name, value)
	}
	server, err := cmd.client()
	if err != nil {
		return err
	}
	plan, err := server.PreviewErasure(ctx, filter)
	if err != nil {
		return err
	}
	if plan.Runs+plan.PendingTraces+len(plan.Postmortems) == 0 {
		fmt.Fprintln(std.out, "Nothing that is stored matches.")
		return nil
	}
	describeErasure(std.out, plan)
	if !cmd.Yes && !confirm(ctx, std) {
		return errors.New("nothing was erased; answer yes, or give --yes")
	}
	done, err := server.Erase(ctx, filter)
	if err != nil {
		return fmt.Errorf("%w; run this again to be sure that all is erased", err)
	}
	fmt.Fprintf(std.out, "Erased %s. The server is now clearing its files, and goes on if you stop waiting.\n", countOf(done.Runs, "run"))
	if err := server.AwaitErased(ctx); err != nil {
		return err
	}
	fmt.Fprintln(std.out, "Nothing of it is left on the server's disk. Backups from before now still hold it.")
	return nil
}

func describeErasure(out io.Writer, plan api.Erasure) {
	const minute = "2006-01-02 15:04"
	fmt.Fprintln(out, "This erases for good:")
	if plan.Runs > 0 {
		fmt.Fprintf(out, "  %s, from %s to %s UTC\n", countOf(plan.Runs, "run"), plan.Oldest.Format(minute), plan.Newest.Format(minute))
	}
	if plan.Sessions > 0 {
		fmt.Fprintf(out, "    %s whole, and any turn that arrives later\n", countOf(plan.Sessions, "session"))
	}
	if plan.PartialSessions > 0 {
		fmt.Fprintf(out, "    %s in part\n", countOf(plan.PartialSessions, "session"))
	}
	if plan.PendingTraces > 0 {
		fmt.Fprintf(out, "  the spans of %s without a run\n", countOf(plan.PendingTraces, "trace"))
	}
	for _, p := range plan.Postmortems {
		fmt.Fprintf(out, "  their part in the postmortem %q, /postmortems/%s\n", skilldir.Printable(p.Title), p.ID)
	}
}

func confirm(ctx context.Context, std streams) bool {
	fmt.Fprint(std.out, "Erase? [y/N] ")
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(std.in).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-answers:
		return answer == "y" || answer == "yes"
	case <-ctx.Done():
		return false
	}
}

func countOf(n int, noun string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(n, noun, "")
}
