package skill

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Frontmatter is what a SKILL.md says about itself.
type Frontmatter struct {
	Name, Description string
	// Sentinel is metadata.sentinel, the marker that the body asks an agent to echo.
	Sentinel string
	// Arguments are the names that the body may use as $name.
	Arguments []string
	// Paths are the globs of the files that the skill is for.
	Paths []string
	// UserOnly is disable-model-invocation: only a person may start the skill.
	UserOnly bool
}

// ReadFrontmatter returns the frontmatter of a SKILL.md, which is empty if the file has none.
// Runtimes load files whose frontmatter is not valid YAML, most often for a colon in the description,
// so each key is read on its own and one that is not YAML is taken as plain text.
func ReadFrontmatter(file string) Frontmatter {
	var f Frontmatter
	for _, entry := range entries(frontmatter.FindString(withLF(file))) {
		key, text, _ := strings.Cut(entry, ":")
		switch strings.Trim(key, `"' `) {
		case "name":
			f.Name = strings.TrimSpace(valueOf(entry, text))
		case "description":
			f.Description = strings.TrimSpace(valueOf(entry, text))
		case "metadata":
			f.Sentinel = valueOf(entry, struct{ Sentinel string }{}).Sentinel
		case "disable-model-invocation":
			f.UserOnly = valueOf(entry, false)
		case "paths":
			f.Paths = valueOf(entry, splitGlobs(valueOf(entry, text)))
		case "arguments":
			f.Arguments = valueOf(entry, strings.Fields(valueOf(entry, "")))
		}
	}
	return f
}

var glob = regexp.MustCompile(`(?:\{[^}]*\}|[^\s,])+`)

// splitGlobs splits at commas and white space outside braces.
func splitGlobs(text string) []string { return glob.FindAllString(text, -1) }

// entries splits a frontmatter block into its top-level keys, each with the lines that belong to it.
func entries(block string) []string {
	var found []string
	start, at := 0, 0
	for line := range strings.Lines(block) {
		if strings.HasPrefix(line, "---") || !strings.ContainsAny(line[:1], " \t\n#-") {
			found, start = append(found, block[start:at]), at
		}
		at += len(line)
	}
	return found
}

// valueOf decodes the value of a one-key YAML mapping, or returns otherwise if that is not a T.
func valueOf[T any](entry string, otherwise T) T {
	var decoded map[string]T
	if yaml.Unmarshal([]byte(entry), &decoded) == nil {
		for _, value := range decoded {
			return value
		}
	}
	return otherwise
}
