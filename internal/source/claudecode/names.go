package claudecode

import (
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source/skillfile"
)

// skillName cleans a name that a person or a model wrote. It is empty for one that no record could hold.
func skillName(name string) string {
	name = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(name), "/"))
	name = strings.ToValidUTF8(name, "\ufffd")
	if len(name) > run.MaxIDBytes {
		return ""
	}
	return name
}

// nameOf returns a load's name as the listing has it. Its folder tells whether it is a plugin's skill, if that is known.
func (g *listing) nameOf(l *load) string {
	name := g.unalias(l.Name)
	plugin, _ := skillfile.Plugin(l.Dir)
	switch {
	case plugin != "" && !strings.Contains(name, ":") && skillName(plugin+":"+name) != "":
		return g.unalias(skillName(plugin + ":" + name))
	case strings.Contains(skillfile.Slashed(l.Dir), "/.claude/skills/"):
		return name
	}
	return g.fold(name)
}

func lastSegment(path string) string {
	path = strings.TrimRight(skillfile.Slashed(path), "/")
	return path[strings.LastIndexByte(path, '/')+1:]
}
