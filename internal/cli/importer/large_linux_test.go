package importer

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

const (
	largeSize   = 1 << 30
	longLine    = 15 << 20
	memoryLimit = 300e6
)

// BenchmarkLargeTranscript pipes 1 GB with a 15 MB line through the real binary to a server that drops it,
// and fails if the process ever holds 300 MB.
func BenchmarkLargeTranscript(b *testing.B) {
	binary := filepath.Join(b.TempDir(), "skilltriage")
	if out, err := exec.Command("go", "build", "-o", binary, "../../../cmd/web").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		fmt.Fprint(w, `{"accepted":1}`)
	}))
	defer server.Close()
	for _, shape := range []transcriptShape{
		{name: "many runs", callsPerRun: 30, command: 100, output: 2000},
		{name: "one run of large outputs", command: 100, output: 6000},
		{name: "one run of small calls", command: 250, output: 100},
		{name: "one run of long commands", command: 20_000, output: 100},
	} {
		b.Run(shape.name, func(b *testing.B) {
			b.SetBytes(largeSize)
			for b.Loop() {
				shape.measure(b, exec.Command(binary, "import", "--server", server.URL))
			}
		})
	}
}

type transcriptShape struct {
	name string
	// callsPerRun is 0 for a transcript that is one run. command and output are each call's bytes.
	callsPerRun, command, output int
}

func (shape transcriptShape) measure(b *testing.B, cmd *exec.Cmd) {
	in, out := io.Pipe()
	defer in.Close()
	written := make(chan int, 1)
	go func() {
		calls, err := shape.write(out)
		written <- calls
		out.CloseWithError(err)
	}()
	cmd.Stdin = in
	summary, err := cmd.CombinedOutput()
	if err != nil {
		b.Fatalf("%v: %s", err, summary)
	}
	if calls := countOf(<-written, "tool call"); !strings.Contains(string(summary), " "+calls) {
		b.Errorf("want %s, got %s", calls, summary)
	}
	peak := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) * 1024
	b.Log(strings.SplitN(string(summary), "\n", 2)[0])
	b.ReportMetric(peak/1e6, "peak-MB")
	b.ReportMetric((cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), "cpu-s")
	if peak >= memoryLimit {
		b.Errorf("the import held %.0f MB", peak/1e6)
	}
}

func (shape transcriptShape) write(to io.Writer) (calls int, err error) {
	w := bufio.NewWriterSize(to, 1<<20)
	var written, lines int
	line := func(kind, rest string, args ...any) {
		lines++
		n, _ := fmt.Fprintf(w, `{"type":%q,"uuid":"%036d","sessionId":"s1","timestamp":"2026-07-01T10:00:00.000Z","cwd":"/shop",`, kind, lines)
		m, _ := fmt.Fprintf(w, rest+"}\n", args...)
		written += n + m
	}
	text := func(size int) string { return strings.Repeat(`ok  shop/cart 0.1s\n`, size/20) }
	command, long := text(shape.command), true
	for ; written < largeSize; calls++ {
		if calls == 0 || shape.callsPerRun > 0 && calls%shape.callsPerRun == 0 {
			line("user", `"message":{"content":"run the tests"}`)
		}
		line("assistant", `"message":{"model":"m1","content":[{"type":"tool_use","id":"toolu_%024d","name":"Bash","input":{"command":"%s"}}]}`, calls, command)
		output := text(shape.output)
		echo := output
		if long && written > largeSize/2 {
			output, echo, long = text(longLine), "", false
		}
		line("user", `"message":{"content":[{"type":"tool_result","tool_use_id":"toolu_%024d","content":"%s"}]},"toolUseResult":{"stdout":"%s"}`, calls, output, echo)
	}
	return calls, w.Flush()
}
