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

// checkPrograms fails unless the machine has what the sandbox and the runtimes need. OpenCode loads no skill without ripgrep.
func checkPrograms(ctx context.Context) error {
	for _, program := range []string{"unshare", "script", "bash", "git", "make", "rg"} {
		if _, err := exec.LookPath(program); err != nil {
			return err
		}
	}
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
func install(ctx context.Context, d driver, wanted string) (release string, err error) {
	release = wanted
	if wanted == "latest" {
		release, err = output(exec.CommandContext(ctx, "npm", "view", d.npm, "version"))
		if err != nil {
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
