package run

import (
	"cmp"
	"slices"
	"strings"
)

const (
	globalNamespace = "global"
	rawCompliance   = "x-astron-compliance"
)

type registryField struct {
	key, astronKey string
	value          *string
}

func (g *Registry) fields() [10]registryField {
	return [...]registryField{
		{"registryUrl", "x-astron-registry-url", &g.URL},
		{"namespace", "x-astron-namespace", &g.Namespace},
		{"skillSlug", "x-astron-skill-slug", &g.Slug},
		{"requestedVersion", "x-astron-requested-version", &g.RequestedVersion},
		{"resolvedVersion", "x-astron-resolved-version", &g.ResolvedVersion},
		{"skillVersionId", "x-astron-skill-version-id", &g.VersionID},
		{"complianceSnapshotDigest", "x-astron-compliance-snapshot-digest", &g.ComplianceDigest},
		{"packageDigest", "x-astron-package-digest", &g.PackageDigest},
		{"runtimeTraceId", "x-astron-runtime-trace-id", &g.TraceID},
		{"installedAs", "x-astron-installed-as", &g.InstalledAs},
	}
}

// Field returns the field that key names, in either spelling (skillSlug or x-astron-skill-slug), or nil.
func (g *Registry) Field(key string) *string {
	for _, field := range g.fields() {
		if key == field.key || key == field.astronKey {
			return field.value
		}
	}
	return nil
}

// describesSkill is false for a trace id alone, which is about the run.
func (g *Registry) describesSkill() bool { return *g != Registry{TraceID: g.TraceID} }

func (g *Registry) normalize(w *warnings) {
	if *g == (Registry{}) {
		return
	}
	for _, field := range g.fields() {
		w.label(field.key, field.value)
	}
	if namespace, slug, ok := splitCoordinate(g.Slug); ok {
		g.Namespace, g.Slug = cmp.Or(g.Namespace, namespace), slug
	}
	g.Namespace = strings.TrimLeft(g.Namespace, "@ ")
}

// splitCoordinate reads a slug that was written with its namespace, as "@ns/slug" or "ns/slug".
func splitCoordinate(s string) (namespace, slug string, ok bool) {
	namespace, slug, ok = strings.Cut(s, "/")
	return strings.TrimSpace(namespace), strings.TrimSpace(slug), ok && !strings.Contains(slug, "/")
}

// skillName returns the name of the skill that g describes, given the name that came with it, if any.
func (g *Registry) skillName(given string) string {
	if g.InstalledAs != "" {
		return g.InstalledAs
	}
	if g.Namespace == "" || g.Namespace == globalNamespace {
		return cmp.Or(given, g.Slug)
	}
	slug := cmp.Or(g.Slug, strings.TrimPrefix(strings.TrimPrefix(given, "@"), g.Namespace+"/"))
	if slug == "" {
		return ""
	}
	return g.Namespace + "/" + slug
}

// spellings returns the ways in which a record may write the name of g's skill.
func (g *Registry) spellings() []string {
	switch {
	case g.InstalledAs != "":
		// In that runtime the slug may be the name of another skill.
		return []string{g.InstalledAs}
	case g.Slug == "":
		return nil
	}
	namespace := cmp.Or(g.Namespace, globalNamespace)
	return []string{g.Slug, namespace + "/" + g.Slug, "@" + namespace + "/" + g.Slug, namespace + "--" + g.Slug}
}

// attachRegistry copies the top-level registry fields to the skill that they describe.
func (r *Record) attachRegistry(w *warnings) {
	if !r.describesSkill() {
		return
	}
	if r.Injected == nil {
		r.injectSelected()
	}
	spellings, attached := r.spellings(), false
	named := func(in Injection) bool { return slices.Contains(spellings, cmp.Or(in.Slug, in.Name)) }
	several := slices.ContainsFunc(r.Injected, func(in Injection) bool { return in.Name != r.Injected[0].Name })
	for i := range r.Injected {
		if in := &r.Injected[i]; (!several || named(*in)) && in.agreesWith(&r.Registry) {
			in.fillFrom(&r.Registry)
			attached = true
		}
	}
	switch {
	case attached:
	case len(r.Injected) > 0:
		w.add("the top-level registry fields fit none of the injected skills: put them on the skill that they describe")
	default:
		r.checkPin(w, r.skillName(""))
	}
}

// injectSelected makes the injection that top-level registry fields imply. Where skills_injected is absent
// every selected skill counts as loaded, so the others get one too, or they would turn into failed loads.
func (r *Record) injectSelected() {
	var selected []string
	if r.Selection != nil {
		selected = r.Selection.Selected
	}
	if r.Slug == "" && len(selected) != 1 {
		return
	}
	spellings, listed := r.spellings(), r.Slug == ""
	for _, name := range selected {
		r.Injected = append(r.Injected, Injection{Name: name})
		listed = listed || slices.Contains(spellings, name)
	}
	if !listed {
		r.Injected = append(r.Injected, Injection{Name: r.Slug})
	}
}

func (g *Registry) agreesWith(other *Registry) bool {
	differ := func(a, b string) bool { return a != "" && b != "" && a != b }
	return !differ(g.Slug, other.Slug) && !differ(g.Namespace, other.Namespace)
}

func (g *Registry) fillFrom(other *Registry) {
	from := other.fields()
	for i, field := range g.fields() {
		*field.value = cmp.Or(*field.value, *from[i].value)
	}
}

// checkPin warns of registry fields that do not lead to one immutable version.
func (g *Registry) checkPin(w *warnings, name string) {
	if g.VersionID != "" {
		return
	}
	name = excerpt(cmp.Or(name, "the run"))
	if g.Slug != "" {
		w.add("%s has a skillSlug but no skillVersionId: a slug names the skill, not the version that ran", name)
	}
	if g.ComplianceDigest != "" || g.PackageDigest != "" {
		w.add("%s has a digest but no skillVersionId: a digest alone does not locate the version in the registry", name)
	}
}

// qualifyNames gives each registry skill its one name, all over the record.
// A spelling that could mean two of the record's skills is left as it is.
func (r *Record) qualifyNames() {
	var names map[string]string
	learn := func(g *Registry, given string) string {
		name := g.skillName(given)
		if names == nil {
			names = map[string]string{}
		}
		for _, spelling := range append(g.spellings(), given) {
			if known, ok := names[spelling]; ok && known != name {
				names[spelling] = spelling
			} else {
				names[spelling] = name
			}
		}
		return name
	}
	for i := range r.Injected {
		if in := &r.Injected[i]; in.hasCoordinate() {
			in.Name = learn(&in.Registry, in.Name)
		}
	}
	if r.Slug != "" && len(r.Injected) == 0 {
		learn(&r.Registry, "")
	}
	if names == nil {
		return
	}
	delete(names, "")
	rename := func(name *string) { *name = cmp.Or(names[*name], *name) }
	for i := range r.Injected {
		if in := &r.Injected[i]; !in.hasCoordinate() {
			rename(&in.Name)
		}
	}
	for i := range r.Calls {
		rename(&r.Calls[i].Skill)
	}
	for _, name := range r.mentions() {
		rename(name)
	}
}

func (g *Registry) hasCoordinate() bool { return g.Slug != "" || g.Namespace != "" }
