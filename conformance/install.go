package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// checkNode fails unless Node.js is as new as the runtimes need.
func checkNode(ctx context.Context) error {
	const newEnough = `const [major, minor] = process.versions.node.split("."); process.exit(major * 100 + +minor >= 2219 ? 0 : 1)`
	if err := exec.CommandContext(ctx, "node", "-e", newEnough).Run(); err != nil {
		return fmt.Errorf("the runtimes need Node.js 22.19 or later on PATH (node: %w)", err)
	}
	return nil
}

// installFolder is where a release is kept from one run to the next.
func installFolder(d driver, release string) (string, error) {
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "skilltriage", "conformance", d.name+"-"+release), err
}

// install fetches a runtime with npm, unless it is there, and returns its release. Nothing of it runs outside the sandbox.
func install(ctx context.Context, d driver, latest bool) (release string, err error) {
	if release = d.pinned; latest {
		if release, err = output(exec.CommandContext(ctx, "npm", "view", d.npm, "version")); err != nil {
			return "", err
		}
		release = strings.TrimSpace(release)
	}
	folder, err := installFolder(d, release)
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(folder); err == nil {
		return release, nil
	}
	log.Printf("Installing %s@%s", d.npm, release)
	unfinished := folder + ".part"
	npm := exec.CommandContext(ctx, "npm", "install", "--prefix", unfinished, "--ignore-scripts", "--no-audit", "--no-fund", d.npm+"@"+release)
	if _, err := output(npm); err != nil {
		return "", err
	}
	return release, os.Rename(unfinished, folder)
}
