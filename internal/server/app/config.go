package app

import (
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/server/web"
)

// Config is the flags of `skilltriage serve`.
type Config struct {
	Listen     string `default:"127.0.0.1:8080" help:"Address to listen on. Any but loopback needs sign-in."`
	GRPCListen string `name:"grpc-listen" default:"127.0.0.1:4317" help:"A further address for OTLP over gRPC, which --listen takes too. Empty for none."`
	Data       string `default:"data" help:"Folder of the embedded ClickHouse." placeholder:"DIR"`
	ClickHouse string `name:"clickhouse" help:"Use this ClickHouse server, and not the embedded one." placeholder:"DSN"`
	Cluster    string `help:"Shard the data over this cluster of the ClickHouse server." placeholder:"NAME"`

	TextRetention Period  `default:"30d" help:"How long requests, replies and tool output are kept after they arrive."`
	Retention     Period  `default:"365d" help:"How long the rest of a run is kept after it arrives."`
	Sample        float64 `default:"1" help:"Share of production sessions to keep. Eval runs are always kept."`

	Access   web.Access     `embed:"" group:"Access"`
	Registry RegistryConfig `embed:"" group:"SkillHub"`
	Alerts   AlertConfig    `embed:"" group:"Alerts"`

	// Throwaway removes Data when the server stops.
	Throwaway bool `kong:"-"`
	// Now is the clock, and time.Now if it is nil.
	Now func() time.Time `kong:"-"`
}

func (c Config) check() error {
	err := c.checkAddress("--listen", c.Listen)
	if err == nil && c.GRPCListen != "" {
		err = c.checkAddress("--grpc-listen", c.GRPCListen)
	}
	switch {
	case err != nil:
		return err
	case !(c.Sample > 0 && c.Sample <= 1):
		return errors.New("--sample must be above 0 and at most 1")
	case c.Cluster != "" && c.ClickHouse == "":
		return errors.New("--cluster needs --clickhouse")
	}
	return c.Access.Check()
}

func (c Config) checkAddress(flag, address string) error {
	host, _, err := net.SplitHostPort(address)
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", flag, err)
	case !web.IsLoopback(host) && !c.Access.AsksToSignIn():
		return fmt.Errorf("refusing to listen on %s without sign-in: give --token, or listen on 127.0.0.1", address)
	}
	return nil
}

// Period is a length of time that may be written in days, such as 30d.
type Period time.Duration

// UnmarshalText reads 30d, or what time.ParseDuration does.
func (p *Period) UnmarshalText(text []byte) error {
	spelling := string(text)
	if days, err := strconv.ParseUint(strings.TrimSuffix(spelling, "d"), 10, 16); err == nil && strings.HasSuffix(spelling, "d") {
		spelling = fmt.Sprintf("%dh", days*24)
	}
	d, err := time.ParseDuration(spelling)
	if err != nil || d <= 0 {
		return fmt.Errorf("%q is not a period such as 30d or 12h", text)
	}
	*p = Period(d)
	return nil
}
