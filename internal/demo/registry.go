package demo

import (
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/hub"
	"github.com/skilltriage/skilltriage/internal/skillhub/standin"
)

// RegistryURL is where the SkillHub stands that some of the team's skills come from. A server must be configured to call it.
func (t *Team) RegistryURL() string { return "http://" + t.registry.Addr }

// Close stops the team's registry.
func (t *Team) Close() error { return t.registry.Close() }

// openRegistry serves the registry skills on a loopback port, and notes what a runtime records on installing each version.
func (t *Team) openRegistry() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return fmt.Errorf("start the stand-in registry: %w", err)
	}
	hub := standin.New()
	t.registry = &http.Server{Addr: listener.Addr().String(), Handler: hub, ReadHeaderTimeout: time.Minute}
	// Serve ends with Close. Should it end sooner, the dashboard says that the registry is down.
	go func() { _ = t.registry.Serve(listener) }()
	for _, s := range t.scripts {
		if !s.inRegistry() {
			continue
		}
		namespace, slug, _ := strings.Cut(s.Name, "/")
		for i := range s.versions {
			v := &s.versions[i]
			files, controls := s.pack(v)
			hub.Publish(standin.Version{
				Namespace: namespace, Slug: slug, Label: v.label, PublishedAt: v.published, Files: files, Controls: controls,
			})
			v.pin = hub.Pin(t.RegistryURL(), namespace, slug, v.label)
			v.pin.RequestedVersion = "latest"
		}
	}
	return nil
}

func (s *script) pack(v *version) (files map[string]string, controls []hub.Control) {
	files = map[string]string{"SKILL.md": v.body}
	for _, control := range s.Controls {
		path := "references/" + strings.ToLower(control.ID) + ".md"
		files[path] = fmt.Sprintf("# %s\n\nThe agent runs `%s` first, and its output is kept with the run.\n", control.Title, s.Check)
		control.Evidence = []hub.Evidence{{Type: "packaged-file", Path: path}}
		controls = append(controls, control)
	}
	return files, controls
}
