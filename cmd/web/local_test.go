package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/store/clickhouse/engine"
)

// machine is a made-up computer: a home folder, and beside it the folder for temporary files, in which commands are run.
type machine struct {
	t               testing.TB
	root, home, tmp string
}

func newMachine(t testing.TB) machine {
	root := t.TempDir()
	m := machine{t, root, filepath.Join(root, "home"), filepath.Join(root, "tmp")}
	m.write(".local/share/.keep", "")
	m.write("../tmp/.keep", "")
	return m
}

func (m machine) write(name, text string) {
	m.t.Helper()
	path := filepath.Join(m.home, name)
	err := os.MkdirAll(filepath.Dir(path), 0o755)
	if err == nil {
		err = os.WriteFile(path, []byte(text), 0o644)
	}
	if err != nil {
		m.t.Fatal(err)
	}
}

func (m machine) repository(name string) skillRepo {
	m.write(filepath.Join(name, "README"), "")
	r := skillRepo{m.t, filepath.Join(m.home, name)}
	r.git("", "init", "-q", "--initial-branch=main")
	return r
}

// command runs skilltriage with none of the real machine's variables, so that it cannot find any real logs.
func (m machine) command(args ...string) *exec.Cmd {
	m.t.Helper()
	library, err := engine.Library(m.t.Context(), m.t.Output())
	if err != nil {
		m.t.Fatal(err)
	}
	self, err := os.Executable()
	if err != nil {
		m.t.Fatal(err)
	}
	cmd := exec.Command(self, args...)
	cmd.Dir, cmd.Env = m.tmp, []string{actAsMain + "=1", "HOME=" + m.home, "TMPDIR=" + m.tmp, "PATH=" + os.Getenv("PATH"), "CHDB_LIB_PATH=" + library}
	return cmd
}

// files describes all that lies outside the data folder.
func (m machine) files() map[string]string {
	m.t.Helper()
	files := map[string]string{}
	err := filepath.WalkDir(m.root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if path == filepath.Join(m.home, ".local", "share", "skilltriage") {
			return fs.SkipDir
		}
		info, err := entry.Info()
		files[path] = "folder"
		if err == nil && !entry.IsDir() {
			files[path] = fmt.Sprint(info.Mode(), info.Size(), info.ModTime())
		}
		return err
	})
	if err != nil {
		m.t.Fatal(err)
	}
	return files
}

// running is a server on a machine, with what it has printed on either output.
type running struct {
	process
	lines *bufio.Scanner
	said  string
}

// start runs a command that serves, and returns once it has printed until.
func (m machine) start(until string, args ...string) *running {
	m.t.Helper()
	cmd := m.command(args...)
	out, err := cmd.StdoutPipe()
	if err == nil {
		cmd.Stderr = cmd.Stdout
		err = cmd.Start()
	}
	if err != nil {
		m.t.Fatal(err)
	}
	r := &running{process: process{t: m.t, cmd: cmd}, lines: bufio.NewScanner(out)}
	m.t.Cleanup(func() { _ = r.end(syscall.SIGTERM) })
	r.await(until)
	r.url = regexp.MustCompile(`skilltriage is at (\S+)`).FindStringSubmatch(r.said)[1]
	return r
}

func (m machine) local(args ...string) *running {
	m.t.Helper()
	return m.start("Watching for changes", append([]string{"local", "--listen=127.0.0.1:0", "--interval=20ms"}, args...)...)
}

func (r *running) await(text string) {
	r.t.Helper()
	defer time.AfterFunc(3*time.Minute, func() { _ = r.cmd.Process.Signal(syscall.SIGTERM) }).Stop()
	for r.lines.Scan() {
		r.said += r.lines.Text() + "\n"
		if strings.Contains(r.lines.Text(), text) {
			return
		}
	}
	r.t.Fatalf("it never said %q, only:\n%s", text, r.said)
}

func (r *running) wantSaid(texts ...string) {
	r.t.Helper()
	for _, text := range texts {
		if text, absent := strings.CutPrefix(text, "!"); strings.Contains(r.said, text) == absent {
			r.t.Errorf("want %q present: %t, in:\n%s", text, !absent, r.said)
		}
	}
}

func (r *running) stop() {
	r.t.Helper()
	if err := r.end(syscall.SIGINT); err != nil {
		r.t.Errorf("Ctrl-C ended it with %v", err)
	}
}

// transcript writes a session as Claude Code does.
type transcript struct {
	strings.Builder
	id, cwd string
	lines   int
}

const madeUpListing = "- protos: Use when editing .proto files.\n- ship: Ships a release.\n- idle: Draws a map of the office."

func (s *transcript) line(fields string, args ...any) {
	for i, arg := range args {
		args[i], _ = json.Marshal(arg)
	}
	parent := "null"
	if s.lines > 0 {
		parent = fmt.Sprintf(`"%s-%d"`, s.id, s.lines)
	}
	s.lines++
	at := time.Date(2024, time.June, 20, 10, 0, s.lines, 0, time.UTC).Format(time.RFC3339)
	fmt.Fprintf(s, `{"parentUuid":%[2]s,"uuid":"%[1]s-%[3]d","sessionId":%[1]q,"cwd":%[4]q,"timestamp":%[5]q,"version":"2.1.217",%[6]s}`+"\n",
		s.id, parent, s.lines, s.cwd, at, fmt.Sprintf(fields, args...))
}

// turn adds a request, what work adds, and a reply.
func (s *transcript) turn(work func()) *transcript {
	s.line(`"type":"user","message":{"role":"user","content":"change the API"}`)
	if s.lines == 1 {
		s.line(`"type":"attachment","attachment":{"type":"skill_listing","isInitial":true,"content":%s}`, madeUpListing)
	}
	work()
	s.line(`"type":"assistant","message":{"model":"m1","role":"assistant","stop_reason":"end_turn","content":[{"type":"text","text":"Done."}]}`)
	return s
}

func (s *transcript) call(tool, key, value, output string) (id string) {
	id = fmt.Sprint("t", s.lines)
	s.line(`"type":"assistant","message":{"model":"m1","role":"assistant","content":[{"type":"tool_use","id":%s,"name":%s,"input":{%s:%s}}]}`, id, tool, key, value)
	s.line(`"type":"user","message":{"role":"user","content":[{"type":"tool_result","tool_use_id":%s,"content":%s,"is_error":false}]}`, id, output)
	return id
}

func (s *transcript) editProto() { s.call("Edit", "file_path", s.cwd+"/api.proto", "ok") }

func (s *transcript) load(name, body string) {
	id := s.call("Skill", "skill", name, "Launching skill: "+name)
	s.line(`"type":"user","isMeta":true,"sourceToolUseID":%s,"message":{"role":"user","content":[{"type":"text","text":%s}]}`,
		id, "Base directory for this skill: "+s.cwd+"/.claude/skills/"+name+"\n\n"+body)
}

// session saves one turn of work in a folder of the home folder.
func (m machine) session(id, dir string, work func(*transcript)) *transcript {
	s := &transcript{id: id, cwd: filepath.Join(m.home, dir)}
	m.save(s.turn(func() { work(s) }))
	return s
}

func (m machine) save(s *transcript) { m.write(".claude/projects/p/"+s.id+".jsonl", s.String()) }

func loadsShip(body string) func(*transcript) { return func(s *transcript) { s.load("ship", body) } }

const shipFile = ".claude/skills/ship/SKILL.md"

func TestLocalNamesTheRulesThatWereBroken(t *testing.T) {
	const text = "Always run `make preflight` before `./deploy.sh prod`."
	m := newMachine(t)
	m.repository("src/shop").commit(1, shipFile, text)
	m.session("hasty", "src/shop", func(s *transcript) {
		s.load("ship", text)
		s.call("Bash", "command", "./deploy.sh prod", "Deployed.")
	})
	m.local().wantSaid("Broken rules, worst first:", "skipped, in 1 of 1 run.", "/problems/", "!No findings")
}

func TestLocalGoesFromLogsToFindings(t *testing.T) {
	m := newMachine(t)
	shop := m.repository("src/shop")
	shop.commit(1, shipFile, "Ship it.")
	shop.commit(2, shipFile, "Ship it with care.", "examples/ship/SKILL.md", "Another copy.", "broken/SKILL.md", "x", "broken/triage.yaml", "rules: 3")
	// A branch that is never merged must not make the text of main look old.
	shop.git("", "checkout", "-qb", "experiment")
	shop.commit(3, shipFile, "Ship it at once.")
	m.write("notes/.claude/skills/tidy/SKILL.md", "Tidy.")
	m.write("notes/downloads/x/SKILL.md", "This is no skill of the folder.")
	m.write("src/damaged/.git", "gitdir: nowhere")
	m.write("src/damaged/"+shipFile, "Ship.")
	m.write(".claude/skills/mine/SKILL.md", "One text.")
	m.write(".codex/skills/mine/SKILL.md", "Another text.")
	m.write("Downloads/y/SKILL.md", "This is nobody's skill.")

	m.session("missed", "src/shop", (*transcript).editProto)
	m.session("old", "src/shop/.claude/worktrees/deleted", loadsShip("Ship it."))
	growing := m.session("current", "src/shop", loadsShip("Ship it with care."))
	for _, dir := range []string{"notes", "src/gone", "src/damaged", "."} {
		m.session("in-"+filepath.Base(dir), dir, func(*transcript) {})
	}
	before := m.files()

	first := m.local()
	findings := []string{
		"1. protos did not load in the one run that needed it", "/runs?activation=miss&range=all&skill=protos",
		"2. ship was an old version in 1 of the 2 runs", "3. 1 of 3 listed skills was never used",
	}
	first.wantSaid(findings...)
	first.wantSaid("Claude Code: ~/.claude/projects", "!Codex", "Imported 7 runs", "Your own (~/.claude/skills, ~/.codex/skills): 2 skills",
		"shop (~/src/shop): 3 skills", "broken/triage.yaml:1:", "notes (~/notes/.claude/skills): 1 skill", "logs alone: 1 project", "damaged (~/src/damaged/.claude/skills): failed")
	for _, link := range regexp.MustCompile(regexp.QuoteMeta(first.url)+`(/[^\s#]*)`).FindAllStringSubmatch(first.said, -1) {
		if page := first.insist(http.MethodGet, link[1], ""); strings.Contains(page, "No runs") {
			t.Errorf("%s shows no runs", link[1])
		}
	}
	state := func(r *running) (replies string) {
		for _, path := range []string{"status", "buckets", "skills/ship/versions", "skills/mine/versions"} {
			replies += r.insist(http.MethodGet, "/api/v1/"+path, "")
		}
		return replies
	}
	stored := state(first)
	if out, err := m.command("local", "--listen=127.0.0.1:0").CombinedOutput(); err == nil || !strings.Contains(string(out), "another skilltriage is using") {
		t.Errorf("a second one at the same time gave %s, %v", out, err)
	}
	first.stop()

	second := m.local()
	second.wantSaid(append(findings, "Imported 0 runs", "read before, and unchanged: 7 files", "shop (~/src/shop): 3 skills")...)
	if diff := cmp.Diff(stored, state(second)); diff != "" {
		t.Errorf("the second start changed what is stored: %s", diff)
	}
	if diff := cmp.Diff(before, m.files()); diff != "" {
		t.Errorf("files outside the data folder changed: %s", diff)
	}

	shop.git("", "checkout", "-q", "main")
	label := shop.commit(4, shipFile, "Ship it on Mondays.")
	m.save(growing.turn(growing.editProto))
	second.await("Read new versions or rules of the skills in ~/src/shop")
	second.wantSaid("from 1 file.")
	stored = state(second)
	if !strings.Contains(stored, `"runs":8`) || !strings.Contains(stored, label) {
		t.Errorf("after a turn and a commit the server has %s", stored)
	}
	second.stop()

	m.write(".local/share/skilltriage/local.json", "{")
	third := m.local()
	third.wantSaid("Imported 8 runs")
	if diff := cmp.Diff(stored, state(third)); diff != "" {
		t.Errorf("reading everything again changed what is stored: %s", diff)
	}
}

func TestLocalWaitsForLogsOnAFreePort(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	m := newMachine(t)
	r := m.local("--listen="+taken.Addr().String(), "--data=elsewhere", "--token=a-token-for-the-test")
	r.wantSaid(taken.Addr().String()+" is taken", "Found no logs", "Codex: ~/.codex/sessions", "There are no runs yet", "!Imported")
	m.session("first", "src/shop", (*transcript).editProto)
	r.await("Imported 1 run")
	if status, _, _ := r.call(http.MethodGet, "/api/v1/status", ""); status != http.StatusUnauthorized {
		t.Errorf("without the token, %s answers %d", r.url, status)
	}
	// Browsers open connections in advance. Waiting for one would end in an error.
	silent, err := net.Dial("tcp", strings.TrimPrefix(r.url, "http://"))
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	r.insist(http.MethodGet, "/healthz", "")
	r.stop()
	if _, err := os.Stat(filepath.Join(m.tmp, "elsewhere", "local.json")); err != nil {
		t.Error(err)
	}
}

// BenchmarkLocal sets a first and a second start beside an import into a server that is already up. Its 200 sessions are of the size of
// real ones: 6 turns, 100 calls and 0.9 MB each, in 4 repositories with 10 skills of 3 versions.
func BenchmarkLocal(b *testing.B) {
	m := newMachine(b)
	body := func(skill, version int) string {
		return fmt.Sprintf("Run `make check%d` before committing.\n\n", skill) + strings.Repeat(fmt.Sprintf("Keep part %d small and plain.\n", version), 200)
	}
	for project := range 4 {
		repo := m.repository(fmt.Sprint("src/p", project))
		for version := range 3 {
			for skill := range 10 {
				m.write(fmt.Sprintf("src/p%d/.claude/skills/p%ds%d/SKILL.md", project, project, skill), body(skill, version))
			}
			repo.commit(1 + version)
		}
	}
	for i := range 200 {
		s := &transcript{id: fmt.Sprint("s", i), cwd: filepath.Join(m.home, fmt.Sprint("src/p", i%4))}
		for turn := range 6 {
			s.turn(func() {
				if turn%4 == 0 {
					s.load(fmt.Sprintf("p%ds%d", i%4, i/4%10), body(i/4%10, 2))
				}
				for call := range 5 {
					s.call("Read", "file_path", fmt.Sprint(s.cwd, "/f", call, ".go"), strings.Repeat(fmt.Sprintf("\treturn total(%d, %d)\n", i, call), 1000))
					s.call("Bash", "command", fmt.Sprintf("go test ./p%d/... 2>&1 | tail", i), strings.Repeat(fmt.Sprintf("ok  \tshop/p%d\t0.%d1s\n", i, turn), 100))
					s.editProto()
				}
				s.call("Bash", "command", "git commit -m 'Change the API'", "")
			})
		}
		m.save(s)
	}
	var importing, first, second time.Duration
	timeLocal := func(data string) time.Duration {
		start := time.Now()
		r := m.start("The dashboard is at", "local", "--listen=127.0.0.1:0", "--data", data)
		defer r.stop()
		r.wantSaid("protos did not load in each of the 1,200 runs", "p3 (~/src/p3): 10 skills")
		return time.Since(start)
	}
	for b.Loop() {
		server := m.start("skilltriage is at", "serve", "--listen=127.0.0.1:0", "--data", b.TempDir())
		start := time.Now()
		if out, err := m.command("import", "--all", "--server", server.url).CombinedOutput(); err != nil {
			b.Fatalf("%v: %s", err, out)
		}
		importing += time.Since(start)
		server.stop()
		data := b.TempDir()
		first += timeLocal(data)
		second += timeLocal(data)
	}
	b.ReportMetric(importing.Seconds()/float64(b.N), "import-s")
	b.ReportMetric(float64(first)/float64(importing), "first/import")
	b.ReportMetric(float64(second)/float64(importing), "second/import")
}
