package main

import (
	"context"
	"fmt"

	"github.com/skilltriage/skilltriage/internal/store/clickhouse/engine"
)

type engineCmd struct{}

func (engineCmd) Run(ctx context.Context, std streams) error {
	path, err := engine.Library(ctx, std.err)
	if err == nil {
		fmt.Fprintln(std.out, path)
	}
	return err
}
