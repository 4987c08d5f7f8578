package codex

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

var (
	exitLine    = regexp.MustCompile(`(?m)^(?:Exit code: |Process exited with code )(-?\d+)$`)
	runningLine = regexp.MustCompile(`(?m)^Process running with session ID (\d+)$`)
	timeLine    = regexp.MustCompile(`(?m)^Wall time: ([\d.]+) seconds$`)
	headerStart = regexp.MustCompile(`\A(?:Exit code: |Chunk ID: |Wall time: |Process (?:exited|running) )`)
	refusal     = regexp.MustCompile(`\A(?:(?:exec command |patch )?rejected|exec_command failed for (?s:.*)(?:Rejected\(|rejected by user))`)
	failure     = regexp.MustCompile(`\A(?:apply_patch verification failed:|exec_command failed|write_stdin failed:|unsupported (?:custom tool )?call:|failed to parse function arguments|collab \w+ failed|resources/\w+ failed)`)
	noStart     = regexp.MustCompile(`\A(?:unsupported call:|failed to parse function arguments|exec_command failed[^\n]*Failed to create unified exec process)`)
	// sandboxExit finds the exit code of a command that ran, and whose failure Codex put down to its sandbox.
	sandboxExit = regexp.MustCompile(`(?s)\Aexec_command failed for .*Sandbox\(?Denied.*?ExecToolCallOutput \{ exit_code: (\d{1,9})`)
	abortion    = regexp.MustCompile(`\A(?:Wall time: [\d.]+ seconds\n)?aborted(?: by user|\z)`)
	cutMark     = regexp.MustCompile(`…\d+ (?:tokens|chars) truncated…|Warning: truncated output|Total output lines: \d|` +
		`command output truncated for persistence|\[\.\.\. (?:omitted \d+ of|output truncated)`)
)

// parseOutput reads a tool's output in any of the shapes that Codex has had.
func parseOutput(text string) result {
	if res, ok := parseHeader(text); ok {
		return res
	}
	if strings.HasPrefix(text, `{"output"`) || strings.HasPrefix(text, `{"metadata"`) {
		if res, ok := parseShellJSON(text); ok {
			return res
		}
	}
	res := result{text: text}
	switch {
	case refusal.MatchString(text):
		res.status = run.Denied
	case abortion.MatchString(text):
		res.status = run.Interrupted
	case strings.HasPrefix(text, "command timed out"):
		res.status = run.Timeout
	default:
		res.failed, res.unstarted = failure.MatchString(text), noStart.MatchString(text)
		if match := sandboxExit.FindStringSubmatch(text); match != nil {
			res.exit = decode[*int]([]byte(match[1]))
		}
	}
	return res
}

// parseHeader reads only the lines before the output, and after any echo of the command: both can imitate them.
func parseHeader(text string) (res result, ok bool) {
	if strings.HasPrefix(text, "Command: ") {
		if at := strings.Index(text, "\nChunk ID: "); at >= 0 {
			text = text[at+1:]
		}
	}
	header, output, ok := strings.Cut(text, "\nOutput:")
	if !ok || !headerStart.MatchString(header) {
		return res, false
	}
	res.text = strings.TrimPrefix(output, "\n")
	if at := strings.Index(header, "Total output lines: "); at >= 0 {
		res.text = header[at:] + "\n" + res.text
	}
	if match := exitLine.FindStringSubmatch(header); match != nil {
		if code, err := strconv.Atoi(match[1]); err == nil {
			res.exit = &code
		}
	}
	if match := timeLine.FindStringSubmatch(header); match != nil {
		if seconds, err := strconv.ParseFloat(match[1], 64); err == nil {
			res.ms = milliseconds(&seconds)
		}
	}
	res.status = timeoutStatus(res)
	if match := runningLine.FindStringSubmatch(header); match != nil {
		res.process, res.status = strings.Clone(match[1]), run.Running
	}
	return res, true
}

func parseShellJSON(text string) (result, bool) {
	shell := decode[struct {
		Output   string `json:"output"`
		Metadata struct {
			Exit    *int     `json:"exit_code"`
			Seconds *float64 `json:"duration_seconds"`
		} `json:"metadata"`
	}]([]byte(text))
	res := result{text: shell.Output, exit: shell.Metadata.Exit, ms: milliseconds(shell.Metadata.Seconds)}
	res.status = timeoutStatus(res)
	return res, res.exit != nil
}

// timeoutStatus tells Codex's own timeout from a program that exits with the same code.
func timeoutStatus(res result) run.Status {
	if res.exit != nil && *res.exit == 124 && strings.Contains(res.text, "command timed out") {
		return run.Timeout
	}
	return ""
}

func milliseconds(seconds *float64) *int {
	if seconds == nil {
		return nil
	}
	return new(int(*seconds*1000 + 0.5))
}

func isTruncated(text string) bool {
	return (strings.Contains(text, "truncated") || strings.Contains(text, "Total output lines") || strings.Contains(text, "omitted")) &&
		cutMark.MatchString(text)
}
