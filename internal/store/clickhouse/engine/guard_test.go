package engine_test

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/ClickHouse/ch-go/proto"
	ch "github.com/ClickHouse/clickhouse-go/v2"

	"github.com/skilltriage/skilltriage/internal/store/clickhouse/engine"
	_ "github.com/skilltriage/skilltriage/internal/testkit/chtest" // It lets the test binary be the engine.
)

// start runs an engine in a folder that everyone may read, and returns the folder and the options of its DSN file.
func start(t *testing.T) (string, ch.Options) {
	_, dir, options := startEngine(t)
	return dir, options
}

func startEngine(t *testing.T) (*engine.Engine, string, ch.Options) {
	library, err := engine.Library(t.Context(), t.Output())
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	err = os.MkdirAll(filepath.Join(dir, "tables"), 0o755)
	if err != nil {
		t.Fatal(err)
	}
	e, err := engine.Start(t.Context(), engine.Config{Dir: dir, Library: library, Log: slog.Default()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { e.Close() })
	options, err := ch.ParseDSN(strings.TrimSpace(readFile(t, dir, engine.DSNFile)))
	if err != nil {
		t.Fatal(err)
	}
	options.Auth.Database = "system"
	return e, dir, *options
}

func readFile(t *testing.T, path ...string) string {
	text, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func pidOf(t *testing.T, dir string) string {
	return regexp.MustCompile(`PID: (\d+)`).FindStringSubmatch(readFile(t, dir, "tables", "status"))[1]
}

func ping(t *testing.T, options ch.Options) error {
	conn, err := ch.Open(&options)
	if err != nil {
		return err
	}
	defer conn.Close()
	return conn.Ping(t.Context())
}

func helloOf(auth ch.Auth) []byte {
	var packet proto.Buffer
	proto.ClientHello{Name: "test", ProtocolVersion: 54400, Database: auth.Database, User: auth.Username, Password: auth.Password}.Encode(&packet)
	return packet.Buf
}

func TestFailedSignInsLeaveTheEngineRunning(t *testing.T) {
	dir, options := start(t)
	pid, owner := pidOf(t, dir), options.Auth
	for _, c := range []struct {
		auth ch.Auth
		want proto.Error
	}{
		{ch.Auth{Username: owner.Username, Password: "wrong"}, proto.ErrAuthenticationFailed},
		{ch.Auth{Username: owner.Username}, proto.ErrAuthenticationFailed},
		{ch.Auth{Username: "default"}, proto.ErrAuthenticationFailed},
		{ch.Auth{Username: "nobody", Password: owner.Password}, proto.ErrAuthenticationFailed},
		{ch.Auth{Username: owner.Username, Password: owner.Password, Database: "misspelt"}, proto.ErrUnknownDatabase},
	} {
		attempt := options
		attempt.Auth = c.auth
		err := ping(t, attempt)
		exception, ok := errors.AsType[*ch.Exception](err)
		if !ok || exception.Code != int32(c.want) {
			t.Errorf("%+v: got %v, want %v", c.auth, err, c.want)
		}
	}
	for _, sent := range []string{"", "GET / HTTP/1.1\r\n\r\n", "\x00\xff\xff\xff\xff\xff\x7f", strings.Repeat("\xff", 9000), string(helloOf(owner)[:20])} {
		conn, err := net.Dial("tcp", options.Addr[0])
		if err != nil {
			t.Fatal(err)
		}
		_, _ = io.WriteString(conn, sent)
		_ = conn.(*net.TCPConn).SetLinger(0)
		conn.Close()
	}

	// More clients at once than may wait for the engine.
	var clients sync.WaitGroup
	for range 100 {
		clients.Go(func() {
			err := ping(t, options)
			if err != nil {
				t.Error(err)
			}
		})
	}
	clients.Wait()
	if now := pidOf(t, dir); now != pid {
		t.Errorf("the engine was process %s, and is now %s", pid, now)
	}
}

func TestHelloMayArriveByteByByte(t *testing.T) {
	_, options := start(t)
	conn, err := net.Dial("tcp", options.Addr[0])
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	for _, b := range helloOf(options.Auth) {
		_, _ = conn.Write([]byte{b})
		runtime.Gosched()
	}
	kind, err := proto.NewReader(conn).UVarInt()
	if err != nil || proto.ServerCode(kind) != proto.ServerCodeHello {
		t.Errorf("got packet %d (%v), want the server's hello", kind, err)
	}
}

func TestEngineHasNoPortAndNoReadableFiles(t *testing.T) {
	dir, _ := start(t)
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s: %v, %v", entry.Name(), info.Mode(), err)
		}
	}
	if runtime.GOOS != "linux" {
		return
	}
	pid := pidOf(t, dir)
	files, _ := filepath.Glob(filepath.Join("/proc", pid, "fd", "*"))
	open := map[string]bool{}
	for _, file := range files {
		target, _ := os.Readlink(file)
		open[target] = true
	}
	const state, inode, listening = 3, 9, "0A"
	for line := range strings.Lines(readFile(t, "/proc", pid, "net", "tcp")) {
		fields := strings.Fields(line)
		if fields[state] == listening && open[fmt.Sprintf("socket:[%s]", fields[inode])] {
			t.Errorf("the engine listens on %s", fields[1])
		}
	}
}

func TestARestingEngineLetsGoOfItsCodeAndStillAnswers(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only on Linux does it let go")
	}
	e, dir, options := startEngine(t)
	mapped := func() int {
		kilobytes, _ := strconv.Atoi(regexp.MustCompile(`RssFile:\s*(\d+)`).FindStringSubmatch(readFile(t, "/proc", pidOf(t, dir), "status"))[1])
		return kilobytes
	}
	before := mapped()
	e.Rest()
	// The process takes a connection only after the signal that was sent before it.
	if err := ping(t, options); err != nil || mapped() >= before {
		t.Errorf("got %v, with %d kB mapped where it had %d", err, mapped(), before)
	}
}
