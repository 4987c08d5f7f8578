package claudecode

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/skilltriage/skilltriage/internal/source"
	"github.com/skilltriage/skilltriage/internal/source/project"
	"github.com/skilltriage/skilltriage/internal/source/skillfile"
)

// visit notes the main agent's working directory. The session's first one gives its checkout.
func (s *session) visit(cwd string) {
	if cwd == "" {
		return
	}
	if s.checkout.Root == "" {
		s.checkout = project.Locate(cwd, "")
		if !s.checkout.FromRemote {
			s.checkout = project.Locate(cwd, s.linkedRemote())
		}
	}
	if cwd != s.cwd {
		s.cwd, s.away = cwd, !s.checkout.Holds(cwd)
	}
}

// locate fills in where a turn took place. The session has moved only if it spent all of the turn elsewhere.
func (s *session) locate(t *turn) {
	if t.cwd != "" && !t.stayed && t.answered {
		s.checkout = s.checkout.MovedTo(t.cwd)
		s.away = !s.checkout.Holds(s.cwd)
	}
	t.record.Workdir = s.checkout.Root
	for _, c := range t.calls {
		if c.isShell() && !project.Same(c.cwd, s.checkout.Root) {
			c.Dir = c.cwd
		}
	}
}

var (
	otherRepository = regexp.MustCompile(`\s(?:--repo|-R)[ =]`)
	changesFolder   = regexp.MustCompile(`(?:\A|[;&(\n])\s*(?:cd|pushd|Set-Location) +["']?([^\s;&"']+)`)
)

// linkedRemote returns the repository to which the session's pull requests went, if they were opened from its checkout
// and agree. They come late in a session, so the file is read ahead, and all of its runs get one name.
func (s *session) linkedRemote() string {
	if s.in.Path == "" || s.dialect == stream {
		return ""
	}
	if s.links == nil {
		s.links = s.readLinks()
	}
	var remote, name string
	for _, link := range s.links {
		if link.session != s.id || !s.checkout.Holds(link.dir) {
			continue
		}
		linked := lastSegment(link.repository)
		if linked == s.checkout.Name || name != "" && name != linked {
			return ""
		}
		remote, name = "host:"+link.repository, linked
	}
	return remote
}

// pullRequest is one that a session opened from dir.
type pullRequest struct{ session, dir, repository string }

func (s *session) readLinks() []pullRequest {
	links := []pullRequest{}
	file, err := source.Open(s.in.Path)
	if err != nil {
		return links
	}
	defer file.Close()
	var opened pullRequest
	// Whatever is wrong with the file comes up when its runs are read.
	_ = source.EachLine(s.ctx, file, &source.Output{}, func(raw []byte, number int) error {
		if !bytes.Contains(raw, []byte("pr create")) && !bytes.Contains(raw, []byte(`"pr-link"`)) {
			return nil
		}
		l, valid := parseLine(raw, number)
		if !valid {
			return source.ErrMalformed
		}
		if l.kind == "pr-link" && opened.dir != "" {
			opened.repository = l.raw.field("prRepository").text()
			if opened.repository != "" && !slices.Contains(links, opened) {
				links = append(links, opened)
			}
			opened = pullRequest{}
		}
		for _, b := range l.blocks() {
			if command := b.input.field("command"); bytes.Contains(command, []byte("pr create")) {
				opened = pullRequest{session: l.session, dir: openedFrom(command.text(), l.cwd)}
			}
		}
		return nil
	})
	return links
}

// openedFrom returns the folder to whose repository a command's pull request goes, or "" if it names another.
func openedFrom(command, cwd string) string {
	if otherRepository.MatchString(command) {
		return ""
	}
	for _, m := range changesFolder.FindAllStringSubmatch(command, -1) {
		cwd = skillfile.Resolve(cwd, m[1])
	}
	return cwd
}
