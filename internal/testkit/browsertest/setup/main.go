// Command setup makes sure that the tests have a browser. With none there, it installs Chromium from the system's packages.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/skilltriage/skilltriage/internal/testkit/browsertest"
)

func main() {
	err := run(os.Stderr)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(out io.Writer) error {
	_, err := browsertest.Find()
	if !errors.Is(err, browsertest.ErrNoBrowser) {
		return err
	}
	commands := installCommands()
	if commands == nil {
		return fmt.Errorf("the tests need Chrome or Chromium, and no known package manager is here to install it: set %s", browsertest.PathVariable)
	}
	fmt.Fprintf(out, "No Chrome or Chromium was found, so it is installed from the system's packages. To use another, set %s.\n", browsertest.PathVariable)
	for _, command := range commands {
		args := strings.Fields(command)
		if os.Geteuid() != 0 && args[0] != "brew" {
			args = append([]string{"sudo"}, args...)
		}
		fmt.Fprintln(out, "+", strings.Join(args, " "))
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.Env = os.Stdin, out, out, append(os.Environ(), "DEBIAN_FRONTEND=noninteractive")
		err := cmd.Run()
		if err != nil {
			return fmt.Errorf("install Chromium: %w", err)
		}
	}
	_, err = browsertest.Find()
	return err
}

// installCommands picks the first package manager that is here. The fonts are for a machine that has none.
func installCommands() []string {
	for _, commands := range [][]string{
		{"apt-get update -qq", "apt-get install -y -qq --no-install-recommends chromium fonts-dejavu-core"},
		{"dnf install -y chromium dejavu-sans-fonts"},
		{"zypper --non-interactive install chromium dejavu-fonts"},
		{"pacman -S --needed --noconfirm chromium ttf-dejavu"},
		{"brew install --cask google-chrome"},
	} {
		_, err := exec.LookPath(strings.Fields(commands[0])[0])
		if err == nil {
			return commands
		}
	}
	return nil
}
