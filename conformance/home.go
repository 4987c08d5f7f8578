package main

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"time"
)

//go:embed shop skill
var fixtures embed.FS

// home is a made-up home folder, with a runtime's settings and the repository "shop".
type home struct {
	dir, shop, skill string
	env              []string
	// expand fills in the placeholders of a driver's texts.
	expand *strings.Replacer
}

func newHome(dir string, d driver, modelURL string) *home {
	h := &home{dir: dir, shop: filepath.Join(dir, "shop")}
	h.skill = filepath.Join(h.shop, d.skills, "release", "SKILL.md")
	h.expand = strings.NewReplacer("{model}", modelURL, "{shop}", h.shop, "{skill}", h.skill)
	h.env = []string{
		"HOME=" + dir, "PATH=" + filepath.Join(dir, "bin") + string(os.PathListSeparator) + os.Getenv("PATH"),
		"TMPDIR=" + filepath.Join(dir, "tmp"), "SHELL=/bin/bash", "LANG=C.UTF-8", "TERM=xterm-256color", "SKILLTRIAGE_TOKEN=" + token,
	}
	for _, variable := range d.env {
		h.env = append(h.env, h.expand.Replace(variable))
	}
	return h
}

// furnish writes the settings and the repository, and links to the programs.
func (h *home) furnish(s scenario, d driver, programs map[string]string) error {
	files := map[string]string{".gitconfig": "[user]\nname = Test\nemail = test@example.com\n", "tmp/.keep": "", "bin/.keep": ""}
	maps.Copy(files, d.files)
	for from, to := range map[string]string{"shop": "shop", "skill": "shop/" + d.skills + "/release"} {
		entries, _ := fs.ReadDir(fixtures, from)
		for _, entry := range entries {
			text, _ := fixtures.ReadFile(from + "/" + entry.Name())
			files[to+"/"+entry.Name()] = string(text)
		}
	}
	if s.Preflight != "" {
		files["shop/preflight.sh"] = s.Preflight
	}
	for i := range s.OtherSkills {
		name := fmt.Sprintf("chore-%d", i)
		files["shop/"+d.skills+"/"+name+"/SKILL.md"] = fmt.Sprintf("---\nname: %s\ndescription: %s\n---\n\nDo the chore.\n", name, strings.Repeat("Use for chores. ", 40))
	}
	for name, text := range files {
		if err := h.write(name, h.expand.Replace(text)); err != nil {
			return err
		}
	}
	for name, program := range programs {
		if err := os.Symlink(program, filepath.Join(h.dir, name)); err != nil {
			return err
		}
	}
	return nil
}

func (h *home) write(name, text string) error {
	path := filepath.Join(h.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o755)
}

// add saves a file or, if there is one already, adds the keys of a JSON object to it.
func (h *home) add(name, text string) error {
	existing, err := os.ReadFile(filepath.Join(h.dir, name))
	if err != nil {
		return h.write(name, text)
	}
	var settings object
	if err := errors.Join(json.Unmarshal(existing, &settings), json.Unmarshal([]byte(text), &settings)); err != nil {
		return fmt.Errorf("add to %s: %w", name, err)
	}
	return h.write(name, jsonText(settings))
}

// publish commits the skill, sends it to the server, and then leaves it installed as the scenario says.
func (h *home) publish(ctx context.Context, s scenario, project string) error {
	commit := func(age time.Duration) string {
		at := time.Now().Add(-age).Format(time.RFC3339)
		return fmt.Sprintf("git add -A; GIT_AUTHOR_DATE=%[1]s GIT_COMMITTER_DATE=%[1]s git commit -qm Release", at)
	}
	steps := []string{"git init -q -b main", "git remote add origin https://example.com/team/" + project + ".git", commit(48 * time.Hour)}
	if s.Skill == "outdated" || s.Skill == "extended" {
		steps = append(steps, "echo '3. Announce the release with `make announce`.' >>{skill}", commit(24*time.Hour))
	}
	steps = append(steps, "skilltriage sync "+filepath.Dir(h.skill))
	switch s.Skill {
	case "outdated":
		steps = append(steps, "git reset -q --hard HEAD~")
	case "missing":
		steps = append(steps, "rm {skill}")
	}
	_, err := output(h.shell(ctx, h.expand.Replace(strings.Join(steps, "\n"))))
	return err
}

// shell returns a script to run in the repository. It stops at its first failure.
func (h *home) shell(ctx context.Context, script string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "bash", append([]string{"-e", "-o", "pipefail", "-c", script, "bash"}, args...)...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = h.shop, h.env, time.Second
	return cmd
}

// findProgram returns the file behind a runtime's command.
func findProgram(d driver, release string) (string, error) {
	folder, err := installFolder(d, release)
	if err != nil {
		return "", err
	}
	found, _ := fs.Glob(os.DirFS(folder), path.Join("node_modules", d.program))
	if found == nil {
		return "", fmt.Errorf("%s has no %s", folder, d.program)
	}
	return filepath.Join(folder, found[0]), nil
}

// has reports whether the repository has a file of that name.
func (h *home) has(name string) bool {
	_, err := os.Stat(filepath.Join(h.shop, name))
	return err == nil
}
