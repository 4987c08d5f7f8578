package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
)

// inSandbox runs this program in Linux namespaces of its own: a network with nothing but its loopback, and a table of
// processes that ends with it. Of the environment, only what finds programs and folders goes in.
func inSandbox(ctx context.Context, args []string, env ...string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, "unshare", slices.Concat([]string{
		"--user", "--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child",
		"sh", "-c", `PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"`, "sh", self,
	}, args)...)
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "TMPDIR=" + os.TempDir(), "XDG_CACHE_HOME=" + cache}, env...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	// The terminal's Ctrl-C reaches the sandbox too, which then tidies up.
	cmd.Cancel, cmd.WaitDelay = func() error { return nil }, stopTime
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("in the sandbox: %w", err)
	}
	return nil
}

// checkSandbox fails if a runtime that was started now could reach a network.
func checkSandbox() error {
	interfaces, err := net.Interfaces()
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("this is no sandbox: the network interface %s is up", i.Name)
		}
	}
	return err
}
