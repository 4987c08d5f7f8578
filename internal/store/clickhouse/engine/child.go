package engine

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"

	"github.com/ebitengine/purego"
	"github.com/gofrs/flock"
)

// ChildFlag is the name of the flag with which a program is started as the engine.
const ChildFlag = "embedded-engine"

const (
	childCommand = "-" + ChildFlag
	portVariable = "ENGINE_PORT"
	keepData     = "keep"
	discardData  = "discard"
)

// RunIfChild becomes the engine, and never returns, if this process was started as one.
// A program that calls Start must call it first thing in main. From an init function the engine would hang: its threads
// cannot call Go code until initialization has ended.
func RunIfChild() {
	if len(os.Args) != 4 || os.Args[1] != childCommand {
		return
	}
	if err := runChild(os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	if dir, err := os.Getwd(); err == nil && os.Args[3] == discardData {
		_ = os.RemoveAll(dir)
	}
	os.Exit(0)
}

// runChild runs `clickhouse local` as a server in the working directory, until standard input closes.
func runChild(library string) error {
	// A signal sent to the whole service must not stop the engine before its parent has drained.
	signal.Ignore(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)

	// The engine of a server that was killed needs a moment to let go of the folder.
	lock := flock.New("engine.lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()

	handle, err := purego.Dlopen(library, purego.RTLD_NOW|purego.RTLD_GLOBAL)
	if err != nil {
		return fmt.Errorf("load %s: %w", library, err)
	}
	var (
		setSignalHandlers func(enabled int32)
		queryCmdline      func(argc int32, argv **byte) uintptr
		resultError       func(result uintptr) string
	)
	purego.RegisterLibFunc(&setSignalHandlers, handle, "chdb_set_signal_handlers_enabled")
	purego.RegisterLibFunc(&queryCmdline, handle, "chdb_query_cmdline")
	purego.RegisterLibFunc(&resultError, handle, "chdb_result_error")

	handoff, err := openHandoff(handoffFD)
	if err != nil {
		return err
	}
	guardPort, err := strconv.Atoi(os.Getenv(portVariable))
	if err != nil {
		return err
	}
	port, err := takeConnections(handoff, guardPort, library, handle)
	if err != nil {
		return err
	}

	// With a relative path the engine cannot find the folders that it has to fsync.
	tables, err := filepath.Abs(tablesName)
	if err != nil {
		return err
	}
	args := []string{
		"clickhouse", "--path=" + tables, "--config-file=config.xml", "--listen_host=127.0.0.1", fmt.Sprint("--tcp_port=", port),
		"--queries-file", "start.sql", "/dev/stdin",
	}
	argv, err := syscall.SlicePtrFromStrings(args)
	if err != nil {
		return err
	}
	setSignalHandlers(0)
	result := queryCmdline(int32(len(args)), &argv[0])
	runtime.KeepAlive(argv)
	if message := resultError(result); message != "" {
		return errors.New(message)
	}
	return nil
}
