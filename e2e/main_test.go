// Package e2e tells users' stories in a real browser, against a real server and database.
package e2e

import (
	"testing"

	"github.com/skilltriage/skilltriage/internal/testkit/browsertest"
)

var browser browsertest.Browser

func TestMain(m *testing.M) {
	defer browser.Close()
	m.Run()
}
