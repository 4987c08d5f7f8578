package importer

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/skilltriage/skilltriage/internal/core/hub"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/source"
)

// installs joins loads to the registry that their skills came from, by what SkillHub's CLI left in the skills' folders.
// It only reads files: whether a registry is called is the server's choice. The zero value is ready.
type installs struct {
	// byDir has nil for a folder that holds no usable installation.
	byDir map[string]*install
	// early holds the loads from before their installation. A later turn that carries one has not got the installed skill.
	early map[earlyLoad]bool
}

type earlyLoad struct{ session, dir string }

// install is a skill as SkillHub's CLI installed it, with a history that has just its text.
type install struct {
	hub.Installation
	text skill.History
}

// join gives registry fields to each of r's loads whose text is the installed one. It warns once of a folder that it cannot use.
func (s *installs) join(r *run.Record, warn func(path, warning string)) {
	for i := range r.Injected {
		in := &r.Injected[i]
		if in.Partial || !filepath.IsAbs(in.Dir) || in.Slug != "" || r.Slug != "" {
			continue
		}
		installed := s.at(in.Dir, warn)
		if installed == nil {
			continue
		}
		// An earlier version may have had the same text, and other scripts or declarations.
		key := earlyLoad{r.SessionID, in.Dir}
		if in.Via != run.ViaCarried || r.Time.Before(installed.At) {
			s.early[key] = r.Time.Before(installed.At)
		}
		if !s.early[key] && installed.made(in, r) {
			pin := installed.Pin
			pin.InstalledAs, pin.TraceID = in.Name, in.TraceID
			in.Registry = pin
		}
	}
}

func (s *installs) at(dir string, warn func(path, warning string)) *install {
	if s.byDir == nil {
		s.byDir, s.early = map[string]*install{}, map[earlyLoad]bool{}
	}
	installed, known := s.byDir[dir]
	if known {
		return installed
	}
	installed, err := readInstall(dir)
	absent := errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, hub.ErrNoRegistry)
	if err != nil && !absent {
		warn(filepath.Join(dir, hub.MetadataFile), "the skill is not joined to its registry: "+err.Error())
	}
	s.byDir[dir] = installed
	return installed
}

// made reports whether a load's text is the installed one, as it is or with its placeholders filled in.
func (i *install) made(in *run.Injection, r *run.Record) bool {
	if in.Body != "" {
		return i.text.FilledIn(in.Body, r.Time) != nil
	}
	hash, _ := skill.ParseHash(in.BodySHA256)
	return i.text.Versions()[0].HasHash(hash)
}

func readInstall(dir string) (*install, error) {
	metadata, err := readSmallFile(filepath.Join(dir, hub.MetadataFile), decodedText)
	if err != nil {
		return nil, err
	}
	installation, err := hub.ParseInstallation(metadata)
	if err != nil {
		return nil, err
	}
	file, err := readSmallFile(filepath.Join(dir, "SKILL.md"), func(path string) (io.ReadCloser, error) { return os.Open(path) })
	if err != nil {
		return nil, err
	}
	if !installation.Wrote(string(file)) {
		return nil, errors.New("its SKILL.md was changed after it was installed")
	}
	version := skill.NewVersion(installation.Pin.Slug, installation.Pin.ResolvedVersion, installation.At, string(file))
	return &install{installation, skill.NewHistory([]skill.Version{version})}, nil
}

func decodedText(path string) (io.ReadCloser, error) { return source.Open(path) }

// readSmallFile is careful because its path comes from a transcript, and may name a pipe or anything else.
func readSmallFile(path string, open func(string) (io.ReadCloser, error)) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a plain file", info.Name())
	}
	file, err := open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, run.MaxTextBytes+1))
	if len(text) > run.MaxTextBytes {
		return nil, fmt.Errorf("%s is larger than %d MiB", info.Name(), run.MaxTextBytes>>20)
	}
	return text, err
}
