// Package skillfile tells when an agent that reads a SKILL.md with an ordinary tool has loaded the skill, and how much
// of it. The paths are recorded ones, from any system, and nothing here touches the disk.
package skillfile

import (
	"path"
	"regexp"
	"strings"

	"github.com/skilltriage/skilltriage/internal/source/project"
)

// Name is what every skill's file is called.
const Name = "SKILL.md"

// unknownPart stands in a path for what a variable or "~" expands to.
const unknownPart = "\x00"

// Is reports whether a path is that of a skill's file.
func Is(file string) bool { return strings.EqualFold(path.Base(Slashed(file)), Name) }

// Slashed spells a Windows path with slashes.
func Slashed(file string) string { return strings.ReplaceAll(file, `\`, "/") }

// Folder returns the name of the folder that holds a file.
func Folder(file string) string { return path.Base(path.Dir(Slashed(file))) }

// Dir returns the folder that holds a file. A part of it that is not known is spelled "~".
func Dir(file string) string {
	dir := path.Dir(Slashed(file))
	if rest, loose := strings.CutPrefix(dir, unknownPart); loose {
		_, rest, _ = strings.Cut(rest, "/")
		return "~/" + rest
	}
	return dir
}

// Resolve returns the path of file as seen from dir, with slashes.
func Resolve(dir, file string) string {
	file = Slashed(file)
	if rest, found := strings.CutPrefix(file, "~/"); found {
		file = unknownPart + "/" + rest
	}
	if at := strings.LastIndex(file, unknownPart); at >= 0 {
		return path.Clean(file[at:])
	}
	if path.IsAbs(file) || IsDrivePath(file) {
		return path.Clean(file)
	}
	if dir == "" {
		dir = unknownPart
	}
	return path.Join(Slashed(dir), file)
}

// IsDrivePath reports whether a path with slashes begins with a drive of Windows.
func IsDrivePath(file string) bool { return len(file) > 2 && file[1:3] == ":/" }

// Same reports whether a resolved path, whose start may be unknown, is that of a known file.
func Same(file, known string) bool {
	suffix, loose := strings.CutPrefix(file, unknownPart)
	return file == known || loose && strings.Count(suffix, "/") >= 2 && strings.HasSuffix(known, suffix)
}

// Under reports whether a file is in the skills folder of a runtime's own folder, such as ".claude". With near, that
// is the user's or applies in cwd, and is not another project's or an example's.
func Under(file, own, cwd string) (found, near bool) {
	base, _, found := strings.Cut(file, "/"+own+"/skills/")
	near = cwd == "" || project.Within(cwd, base+"/") || project.IsHome(base) ||
		strings.HasPrefix(base, unknownPart) && !strings.Contains(base, "/")
	return found, found && near
}

var pluginDir = regexp.MustCompile(`/plugins/cache/[^/]+/([^/]+)/([^/]+)/`)

// Plugin returns the plugin whose installed copy holds a folder or a file. Its version is the only one that
// Claude Code and Codex record.
func Plugin(file string) (name, version string) {
	m := pluginDir.FindStringSubmatch(Slashed(file) + "/")
	switch {
	case m == nil:
		return "", ""
	case m[2] == "unknown" || m[2] == "local":
		return m[1], ""
	}
	return m[1], m[2]
}
