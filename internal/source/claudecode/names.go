package claudecode

import (
	"regexp"
	"strings"

	"github.com/skilltriage/skilltriage/internal/run"
)

// skillName cleans a name that a person or a model wrote. It is empty for one that no record could hold.
func skillName(name string) string {
	name = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(name), "/"))
	if name = strings.ToValidUTF8(name, "\ufffd"); len(name) > run.MaxIDBytes {
		return ""
	}
	return name
}

// name is the load's name as the listing has it. Its folder tells whether it is a plugin's skill, if that is known.
func (l *load) name(fold func(string) string) string {
	dir := slashed(l.dir)
	plugin, _ := pluginOf(dir)
	switch {
	case plugin != "" && !strings.Contains(l.Name, ":") && skillName(plugin+":"+l.Name) != "":
		return skillName(plugin + ":" + l.Name)
	case strings.Contains(dir, "/.claude/skills/"):
		return l.Name
	}
	return fold(l.Name)
}

var pluginDir = regexp.MustCompile(`/plugins/cache/[^/]+/([^/]+)/([^/]+)/`)

// pluginOf returns the plugin whose installed copy holds a folder. Its version is the only one in a transcript.
func pluginOf(dir string) (name, version string) {
	m := pluginDir.FindStringSubmatch(slashed(dir) + "/")
	switch {
	case m == nil:
		return "", ""
	case m[2] == "unknown":
		return m[1], ""
	}
	return m[1], m[2]
}

// slashed lets paths from Windows be handled anywhere.
func slashed(path string) string { return strings.ReplaceAll(path, `\`, "/") }

func lastSegment(path string) string {
	path = strings.TrimRight(slashed(path), "/")
	return path[strings.LastIndexByte(path, '/')+1:]
}

func isSkillFile(path string) bool { return strings.EqualFold(lastSegment(path), "SKILL.md") }
