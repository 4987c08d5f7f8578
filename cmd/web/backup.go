package main

import (
	"context"
	"fmt"
	"os"

	"github.com/google/renameio/v2"
)

type backupCmd struct {
	File   string      `arg:"" help:"File to write. It appears only once it is whole."`
	Client clientFlags `embed:""`
}

func (cmd *backupCmd) Run(ctx context.Context, std streams) error {
	server, err := cmd.Client.client()
	if err != nil {
		return err
	}
	file, err := renameio.NewPendingFile(cmd.File, renameio.WithStaticPermissions(0o600))
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }()
	if err := server.Backup(ctx, file); err != nil {
		return err
	}
	if err := file.CloseAtomicallyReplace(); err != nil {
		return err
	}
	fmt.Fprintln(std.out, "Saved", cmd.File)
	return nil
}

type restoreCmd struct {
	File   string      `arg:"" help:"File that backup wrote."`
	Client clientFlags `embed:""`
}

func (cmd *restoreCmd) Run(ctx context.Context, std streams) error {
	server, err := cmd.Client.client()
	if err != nil {
		return err
	}
	file, err := os.Open(cmd.File)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := server.Restore(ctx, file); err != nil {
		return err
	}
	fmt.Fprintln(std.out, "Restored", cmd.File)
	return nil
}
