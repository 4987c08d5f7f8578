package engine

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

const logName = "engine.log"

var errAway = errors.New("the engine is not running")

// process is one start of the engine.
type process struct {
	// The engine runs until its standard input closes, which also happens when this process dies.
	stdin   io.Closer
	handoff *net.UnixConn
	// ready is closed when the engine takes connections, and exited when it has ended.
	ready, exited chan struct{}
	// exit is how it ended, once exited is closed.
	exit error
}

func spawn(config Config) (*process, error) {
	binary, err := os.Executable()
	if err != nil {
		return nil, err
	}
	log, err := os.OpenFile(filepath.Join(config.Dir, logName), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	handoff, childEnd, err := newHandoff()
	if err != nil {
		return nil, err
	}
	defer childEnd.Close()
	fate := keepData
	if config.Throwaway {
		fate = discardData
	}
	cmd := exec.Command(binary, childCommand, config.Library, fate)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = config.Dir, log, log, []*os.File{childEnd}
	cmd.Env = append(cmd.Environ(),
		// Each name of a time zone costs the engine 5 MB, and each of its threads would hoard half a megabyte of freed blocks.
		"TZ=UTC", "JE_MALLOC_CONF=tcache_max:4096",
		fmt.Sprintf("%s=%d", portVariable, config.Port),
		fmt.Sprintf("ENGINE_PASSWORD_SHA256=%x", sha256.Sum256([]byte(config.Password))))
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, errors.Join(err, handoff.Close())
	}
	p := &process{stdin: stdin, handoff: handoff, ready: make(chan struct{}), exited: make(chan struct{})}
	go func() {
		defer close(p.exited)
		defer handoff.Close()
		_, err := handoff.Read(make([]byte, 1))
		if err == nil {
			close(p.ready)
		}
		p.exit = cmd.Wait()
	}()
	return p, nil
}

// take gives the engine a connection. The caller still closes its own copy.
func (p *process) take(conn *net.TCPConn) error {
	select {
	case <-p.ready:
		return sendConnection(p.handoff, conn)
	default:
		return errAway
	}
}

func (p *process) stop() {
	_ = p.stdin.Close()
	<-p.exited
}

// logTail returns the end of what the engine in dir printed.
func logTail(dir string) string {
	log, _ := os.ReadFile(filepath.Join(dir, logName))
	return cmp.Or(strings.TrimSpace(string(log[max(0, len(log)-2000):])), "it printed nothing")
}
