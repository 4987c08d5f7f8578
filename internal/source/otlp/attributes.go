package otlp

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"strconv"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source/skillfile"
)

// attributes are those of a span, an event or a resource.
type attributes struct{ pcommon.Map }

// eventAttributes returns those of the first event with the name, or none.
func eventAttributes(events ptrace.SpanEventSlice, name string) attributes {
	for _, event := range events.All() {
		if event.Name() == name {
			return attributes{event.Attributes()}
		}
	}
	return attributes{pcommon.NewMap()}
}

// hidden is what OpenInference sends in place of content that it was told to hide.
const hidden = "__REDACTED__"

// text returns the first of keys that has a value. A structured value comes back as JSON.
func (a attributes) text(keys ...string) string {
	for _, key := range keys {
		if value, ok := a.Get(key); ok {
			if text := value.AsString(); text != "" && text != hidden {
				return text
			}
		}
	}
	return ""
}

func (a attributes) number(keys ...string) *int {
	n, err := strconv.Atoi(a.text(keys...))
	if err != nil {
		return nil
	}
	return &n
}

// names reads a list of strings, sent as an array, as JSON or with commas, the only way in OTEL_RESOURCE_ATTRIBUTES.
func (a attributes) names(key string) []string {
	text := a.text(key)
	if text == "" {
		return nil
	}
	var names []string
	if strings.HasPrefix(text, "[") {
		if json.Unmarshal([]byte(text), &names) != nil {
			return nil
		}
		return names
	}
	for name := range strings.SplitSeq(text, ",") {
		names = append(names, strings.TrimSpace(name))
	}
	return names
}

func (a attributes) hasPrefix(prefix string) bool {
	found := false
	a.Range(func(key string, _ pcommon.Value) bool {
		found = strings.HasPrefix(key, prefix)
		return !found
	})
	return found
}

func (a attributes) registry() (registry run.Registry) {
	for key, value := range a.All() {
		if strings.HasPrefix(key, "x-astron-") {
			if field := registry.Field(key); field != nil {
				*field = value.AsString()
			}
		}
	}
	return registry
}

// skill returns what the attributes say about one skill. Its name is empty if they name none.
func (a attributes) skill() run.Injection {
	registry := a.registry()
	about := run.Injection{
		Name:       cmp.Or(a.text("gen_ai.skill.name", "adk.experimental.skill.name"), registry.Slug),
		Version:    a.text("gen_ai.skill.version"),
		BodySHA256: a.text("skilltriage.skill.body_sha256"),
		Dir:        skillDir(a.text("gen_ai.skill.source.uri", "adk.experimental.skill.source.uri")),
		Registry:   registry,
	}
	setBody(&about, a.text("github.copilot.skill.content"))
	return about
}

// skillDir returns the folder that a skill's source names, itself or by its file. It is empty unless that is on a disk.
func skillDir(uri string) string {
	if uri == "" {
		return ""
	}
	u, err := url.Parse(uri)
	if err != nil || u.Scheme != "file" && !strings.HasPrefix(uri, "/") {
		return ""
	}
	dir := strings.TrimSuffix(strings.TrimSuffix(u.Path, skillfile.Name), "/")
	if onDrive := strings.TrimPrefix(dir, "/"); skillfile.IsDrivePath(onDrive) {
		return onDrive
	}
	return dir
}

// tags returns base with what the attributes add to it, or base itself if they add nothing.
func (a attributes) tags(base *Tags, registry run.Registry) *Tags {
	if registry == (run.Registry{}) && !a.hasPrefix("skilltriage.") {
		return base
	}
	tags := Tags{
		Attributes: map[string]string{},
		Source:     run.Source(a.text("skilltriage.source")),
		Expected:   a.names("skilltriage.expected_skills"),
		Unwanted:   a.names("skilltriage.unwanted_skills"),
		Registry:   registry,
	}
	a.Range(func(key string, value pcommon.Value) bool {
		if name, ok := strings.CutPrefix(key, "skilltriage.attr."); ok {
			tags.Attributes[name] = value.AsString()
		}
		return true
	})
	tags.fill(base)
	return &tags
}

// resourceTags adds to tags the attributes that the resource conventions have names for.
func (a attributes) resourceTags() *Tags {
	standard := map[string]string{
		"project":     a.text("vcs.repository.name", "service.namespace"),
		"environment": a.text("deployment.environment.name", "deployment.environment"),
	}
	maps.DeleteFunc(standard, func(_, value string) bool { return value == "" })
	if len(standard) == 0 {
		return a.tags(nil, a.registry())
	}
	return a.tags(&Tags{Attributes: standard}, a.registry())
}

// fill takes from other, which may be nil, whatever t does not say. The attributes of t must not be nil.
func (t *Tags) fill(other *Tags) {
	if other == nil {
		return
	}
	for name, value := range other.Attributes {
		t.Attributes[name] = cmp.Or(t.Attributes[name], value)
	}
	t.Source = cmp.Or(t.Source, other.Source)
	if t.Expected == nil {
		t.Expected = other.Expected
	}
	if t.Unwanted == nil {
		t.Unwanted = other.Unwanted
	}
	t.Registry = cmp.Or(t.Registry, other.Registry)
}
