package browsertest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
)

// PathVariable is the setting that names the browser to use.
const PathVariable = "CHROME_PATH"

// ErrNoBrowser says that no browser was named, and none is installed under a usual name.
var ErrNoBrowser = errors.New("no Chrome or Chromium was found: run `make browser`, or set " + PathVariable)

// Find returns the path of the browser for the tests.
func Find() (string, error) {
	named := os.Getenv(PathVariable)
	if named != "" {
		path, err := exec.LookPath(named)
		if err != nil {
			return "", fmt.Errorf("%s: %w", PathVariable, err)
		}
		return path, nil
	}
	for _, name := range []string{
		"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "chrome-headless-shell",
		"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome", "/Applications/Chromium.app/Contents/MacOS/Chromium",
	} {
		path, err := exec.LookPath(name)
		if err == nil {
			return path, nil
		}
	}
	return "", ErrNoBrowser
}
