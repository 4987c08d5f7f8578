package skilldir

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/skilltriage/skilltriage/internal/core/skill"
)

const claudePluginDir = ".claude-plugin"

var (
	manifestFolders = []string{claudePluginDir, ".codex-plugin"}
	// projectSkill matches a skill that belongs to a project or a person, even where the project is a plugin.
	projectSkill = regexp.MustCompile(`/\.(?:claude|agents|codex)/skills/[^/]+$`)
	cachedPlugin = regexp.MustCompile(`/plugins/cache/[^/]+/([^/]+)/[^/]+/skills/`)
)

// Name returns the name under which a runtime loads the skill in dir, whose SKILL.md is text. dir need not exist.
func Name(dir, text string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	folder := strings.ToValidUTF8(filepath.Base(dir), "\ufffd")
	plugin, err := pluginOf(dir)
	switch {
	case err != nil:
		return "", err
	case plugin != "":
		return plugin + ":" + cmp.Or(skill.ReadFrontmatter(text).Name, folder), nil
	case isRepository(dir) && filepath.Base(filepath.Dir(dir)) != "skills":
		// The folder of a clone is named by whoever cloned it.
		return cmp.Or(skill.ReadFrontmatter(text).Name, folder), nil
	}
	return folder, nil
}

// pluginOf returns the name of the plugin that holds a skill, looking upwards as far as the repository's root.
func pluginOf(skillDir string) (string, error) {
	if projectSkill.MatchString(filepath.ToSlash(skillDir)) {
		return "", nil
	}
	for dir := skillDir; ; dir = filepath.Dir(dir) {
		for _, lookup := range []func(dir, skillDir string) (string, error){declaredPlugin, listedPlugin} {
			if name, err := lookup(dir, skillDir); name != "" || err != nil {
				return name, err
			}
		}
		if isRepository(dir) || dir == filepath.Dir(dir) {
			break
		}
	}
	if m := cachedPlugin.FindStringSubmatch(filepath.ToSlash(skillDir)); m != nil {
		return m[1], nil
	}
	return "", nil
}

// declaredPlugin reads dir's own manifest.
func declaredPlugin(dir, _ string) (string, error) {
	for _, folder := range manifestFolders {
		var plugin struct{ Name string }
		if found, err := readJSON(filepath.Join(dir, folder, "plugin.json"), &plugin); found {
			return cmp.Or(plugin.Name, filepath.Base(dir)), err
		}
	}
	return "", nil
}

// Manifest returns the path of the manifest of the plugin that holds the skill in dir, or "" if there is none.
func Manifest(dir string) string {
	if projectSkill.MatchString(filepath.ToSlash(dir)) {
		return ""
	}
	for ; ; dir = filepath.Dir(dir) {
		for _, folder := range manifestFolders {
			path := filepath.Join(dir, folder, "plugin.json")
			if _, err := os.Stat(path); err == nil {
				return path
			}
		}
		if isRepository(dir) || dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// PluginVersion returns the version in the text of a plugin's manifest, or "" if it has none that can be read.
func PluginVersion(manifest string) string {
	var plugin struct{ Version string }
	_ = json.Unmarshal([]byte(Plain(manifest)), &plugin)
	return plugin.Version
}

// listedPlugin reads dir's marketplace, which can define plugins that have no manifest.
func listedPlugin(dir, skillDir string) (string, error) {
	var marketplace struct {
		Metadata struct{ PluginRoot string }
		Plugins  []struct {
			Name string
			// Source is a path, or an object for a plugin kept elsewhere. Skills is a path or a list of them.
			Source, Skills any
		}
	}
	if _, err := readJSON(filepath.Join(dir, claudePluginDir, "marketplace.json"), &marketplace); err != nil {
		return "", err
	}
	for _, plugin := range marketplace.Plugins {
		source, local := plugin.Source.(string)
		folders, listed := plugin.Skills.([]any)
		if !listed {
			folders = []any{cmp.Or[any](plugin.Skills, "skills")}
		}
		if local && slices.ContainsFunc(folders, func(folder any) bool {
			return Within(filepath.Join(dir, marketplace.Metadata.PluginRoot, source, fmt.Sprint(folder)), skillDir)
		}) {
			return plugin.Name, nil
		}
	}
	return "", nil
}

// Within reports whether path is dir or lies under it. Both are absolute.
func Within(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

func readJSON(path string, into any) (found bool, err error) {
	text, err := ReadText(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return false, nil
	}
	if err == nil {
		err = json.Unmarshal([]byte(Plain(text)), into)
	}
	if err != nil {
		return true, fmt.Errorf("read the plugin's name from %s: %w", Printable(path), err)
	}
	return true, nil
}

// qualifyNested names the skill in apps/web/.claude/skills/deploy "apps/web:deploy" if there is another deploy.
func qualifyNested(root string, skills []Skill) {
	named := map[string]int{}
	for _, s := range skills {
		named[s.Name]++
	}
	for i, s := range skills {
		relative, _ := filepath.Rel(root, s.Dir())
		if project, _, nested := strings.Cut(filepath.ToSlash(relative), "/.claude/skills/"); nested && named[s.Name] > 1 {
			skills[i].Name = project + ":" + s.Name
		}
	}
}
