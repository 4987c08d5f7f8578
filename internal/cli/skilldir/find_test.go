package skilldir

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

func TestFind(t *testing.T) {
	const renamed, plugin = "\ufeff---\r\nname: ship\r\n---\r\nText", `{"name": "ops"}`
	for _, c := range []struct {
		name, dir string
		// A file whose content begins with "->" is a link.
		files map[string]string
		want  []string
	}{
		{"a project skill goes by its folder", "", map[string]string{".claude/skills/deploy/SKILL.md": renamed, "b/skill.md": ""}, []string{"b", "deploy"}},
		{"a plugin's skill goes by its frontmatter", "", map[string]string{
			".claude-plugin/plugin.json": "\ufeff" + plugin, "skills/deploy/SKILL.md": renamed,
			"skills/broken/SKILL.md": "---\ndescription: a: b\n---\n", ".claude/skills/own/SKILL.md": "",
		}, []string{"ops:broken", "ops:ship", "own"}},
		{"a plugin above the folder", "p/skills", map[string]string{"p/.codex-plugin/plugin.json": plugin, "p/skills/a/SKILL.md": ""}, []string{"ops:a"}},
		{"a plugin beyond the repository", "", map[string]string{".claude-plugin/plugin.json": plugin, "r/.git/HEAD": "", "r/a/SKILL.md": ""}, []string{"a"}},
		{"a marketplace", "", map[string]string{
			".claude-plugin/marketplace.json": `{"plugins": [{"name": "far", "source": {"repo": "x/y"}},
				{"name": "docs", "source": "./", "skills": ["./skills/pdf"]}, {"name": "ops", "source": "./plugins/o"}]}`,
			"skills/pdf/SKILL.md": "", "skills/pdf2/SKILL.md": "", "plugins/o/skills/a/SKILL.md": "",
		}, []string{"docs:pdf", "ops:a", "pdf2"}},
		{"the plugin cache", "", map[string]string{"plugins/cache/market/ops/1.2.0/skills/a/SKILL.md": ""}, []string{"ops:a"}},
		{"a clone that is one skill", "workspace", map[string]string{"workspace/.git/HEAD": "", "workspace/SKILL.md": renamed}, []string{"ship"}},
		{"nested projects", "", map[string]string{
			".claude/skills/deploy/SKILL.md": "", "apps/web/.claude/skills/deploy/SKILL.md": "", "apps/web/.claude/skills/lint/SKILL.md": "",
		}, []string{"apps/web:deploy", "deploy", "lint"}},
		{"other people's skills", "", map[string]string{"node_modules/x/SKILL.md": "", ".claude/worktrees/w/a/SKILL.md": "", "a/SKILL.md": ""}, []string{"a"}},
		{"links", "in", map[string]string{
			"in/.agents/skills/a/SKILL.md": "", "in/.claude/skills": "->../.agents/skills", "in/.agents/skills/a/self": "->../a/..",
			"out/b/SKILL.md": "", "in/alias": "->../out/b", "in/all": "->..", "in/dangling": "->nothing",
		}, []string{"a", "alias"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			tree := fstest.MapFS{}
			for path, content := range c.files {
				tree[path] = &fstest.MapFile{Data: []byte(content)}
				if target, ok := strings.CutPrefix(content, "->"); ok {
					tree[path] = &fstest.MapFile{Data: []byte(target), Mode: os.ModeSymlink}
				}
			}
			root := t.TempDir()
			if err := os.CopyFS(root, tree); err != nil {
				t.Fatal(err)
			}
			skills, err := Find(filepath.Join(root, c.dir))
			var got []string
			for _, s := range skills {
				got = append(got, s.Name)
			}
			if diff := cmp.Diff(c.want, got); err != nil || diff != "" {
				t.Error(err, diff)
			}
		})
	}
}
