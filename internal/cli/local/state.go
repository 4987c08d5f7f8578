package local

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2"

	"github.com/skilltriage/skilltriage/internal/cli/importer"
)

// stateFile lies in the data folder, so that it is deleted along with the runs that it vouches for.
const stateFile = "local.json"

// state is what spares the next start from reading the logs again.
type state struct {
	Version string                    `json:"version"`
	Files   map[string]importer.Stamp `json:"files"`
	Folders []usedFolder              `json:"folders"`
}

type usedFolder struct {
	folder
	Last time.Time `json:"last_run"`
}

// load returns the files that need not be read again. A state that cannot be read only costs time, since a run that is
// sent twice counts once.
func (f *feeder) load() map[string]importer.Stamp {
	f.folders = map[folder]time.Time{}
	var s state
	text, err := os.ReadFile(filepath.Join(f.Data, stateFile))
	if err != nil || json.Unmarshal(text, &s) != nil {
		return nil
	}
	for _, used := range s.Folders {
		f.folders[used.folder] = used.Last
	}
	if s.Version != f.Version {
		return nil
	}
	return s.Files
}

func (f *feeder) save() error {
	s := state{Version: f.Version, Files: f.watcher.Delivered()}
	for at, last := range f.folders {
		s.Folders = append(s.Folders, usedFolder{at, last})
	}
	text, err := json.Marshal(s)
	if err == nil {
		err = renameio.WriteFile(filepath.Join(f.Data, stateFile), text, 0o600, renameio.WithTempDir(f.Data))
	}
	if err != nil {
		return fmt.Errorf("note which logs were read: %w", err)
	}
	return nil
}
