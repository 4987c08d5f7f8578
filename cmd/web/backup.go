package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/skilltriage/skilltriage/internal/cli/client"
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
	if err := save(ctx, server, cmd.File); err != nil {
		return blameTarget(cmd.File, err)
	}
	fmt.Fprintln(std.out, "Saved", cmd.File)
	return nil
}

func save(ctx context.Context, server *client.Client, path string) error {
	// Without this check a folder would be refused only after the whole transfer.
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return fmt.Errorf("cannot write %s: it is a folder, so name a file in it", path)
	}
	file, err := renameio.NewPendingFile(path, renameio.WithStaticPermissions(0o600))
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }()
	if err := server.Backup(ctx, file); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}

// blameTarget names path in an error about the temporary file that stands in for it. Other errors stay as they are.
func blameTarget(path string, err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	} else if failure, ok := errors.AsType[*os.LinkError](err); ok {
		err = failure.Err
	} else {
		return err
	}
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot write %s: there is no folder %s", path, filepath.Dir(path))
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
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
