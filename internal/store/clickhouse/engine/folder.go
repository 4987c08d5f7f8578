package engine

import (
	"crypto/rand"
	_ "embed"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// DSNFile is the file of the engine's folder that holds its DSN, for the owner's own SQL.
const DSNFile = "clickhouse.dsn"

// ServerName is the display_name in config.xml.
const ServerName = "embedded in skilltriage"

const (
	tablesName  = "tables"
	reserveName = "reserve"
	// reserveBytes is many times what a start writes, and less than the engine wants to see free before it stores rows.
	reserveBytes = 512 << 10
)

var (
	//go:embed config.xml
	configXML string
	//go:embed users.xml
	usersXML string
)

// writeFolder writes the files that the engine starts from, and its DSN.
func (e *Engine) writeFolder() error {
	// The engine makes its files readable by everyone, and so may the folder be that the user gave.
	tables := filepath.Join(e.config.Dir, tablesName)
	err := os.MkdirAll(tables, 0o700)
	if err == nil {
		err = os.Chmod(tables, 0o700)
	}
	if err != nil {
		return err
	}
	for name, text := range map[string]string{"config.xml": configXML, "users.xml": usersXML, "start.sql": "SYSTEM START LISTEN TCP;\n"} {
		err := os.WriteFile(filepath.Join(e.config.Dir, name), []byte(text), 0o600)
		if err != nil {
			return err
		}
	}
	dsn := e.DSN(clickhouse.DefaultDatabase) + "\n"
	return renameio.WriteFile(filepath.Join(e.config.Dir, DSNFile), []byte(dsn), 0o600,
		renameio.WithStaticPermissions(0o600), renameio.WithTempDir(e.config.Dir))
}

// withReserve runs start with the space of the reserve file set free, so that the engine starts on a full disk too.
// Afterwards it takes back as much of that space as is left.
func withReserve(dir string, start func() error) error {
	path := filepath.Join(dir, reserveName)
	_ = os.Remove(path)
	err := start()
	// A file system that compresses would store zeros in no space.
	filler := make([]byte, reserveBytes)
	_, _ = rand.Read(filler)
	_ = os.WriteFile(path, filler, 0o600)
	return err
}
