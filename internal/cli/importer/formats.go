package importer

import (
	"bytes"
	"context"
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source"
	"github.com/skilltriage/skilltriage/internal/source/runtimes"
)

// formatOf returns the first format that claims a file, or an source.UnknownFormat.
func (p *pass) formatOf(f file, head []byte) (source.Format, error) {
	formats := []source.Format{p.traces}
	for _, r := range runtimes.All() {
		formats = append(formats, r.Formats...)
	}
	for _, format := range append(formats, p.records(f)) {
		if format.Detect(head) {
			return format, nil
		}
	}
	return source.Format{}, explain(head)
}

var (
	startsAsJSON = regexp.MustCompile(`\A[\s\[]*\{`)
	recordKey    = regexp.MustCompile(`"(?:run_id|runtimeTraceId|x-astron-runtime-trace-id|skill_selection|skills_injected|rendered_prompt)"\s*:`)
	likelyKey    = regexp.MustCompile(`"(?:ts|request)"\s*:`)
)

// records is the format of our own run records. A file that the user named gets the benefit of the doubt,
// so that what is wrong with it is told line by line.
func (p *pass) records(f file) source.Format {
	return source.Format{
		Name: "run records",
		Detect: func(head []byte) bool {
			if f.named {
				return bytes.IndexByte(head, 0) < 0 && (recordKey.Match(head) || startsAsJSON.Match(head) && likelyKey.Match(head))
			}
			return startsAsJSON.Match(head) && recordKey.Match(head)
		},
		Read: func(ctx context.Context, in source.Input, out *source.Output) error {
			return p.readRecords(ctx, f, in, out)
		},
	}
}

func (p *pass) readRecords(ctx context.Context, f file, in io.Reader, out *source.Output) error {
	reader := run.NewReader(in)
	for ctx.Err() == nil {
		entry, err := reader.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case p.watching && entry.Err != nil && strings.HasSuffix(entry.Err.Error(), "cut off"):
			out.Skip("half-written records", entry.Line)
			continue
		case entry.Err != nil:
			p.reject(entry.Runtime, f.at(entry.Line), entry.Err)
			if p.failure != nil {
				return p.failure
			}
			continue
		}
		for _, warning := range entry.Warnings {
			p.summary.warnings.add(f.at(entry.Line), warning)
		}
		if err := out.Emit(&entry.Record, entry.Line); err != nil {
			return err
		}
	}
	return ctx.Err()
}

var (
	claudeResult = regexp.MustCompile(`"type"\s*:\s*"result"`)
	prettyClaude = regexp.MustCompile(`"(?:parentUuid|parent_tool_use_id)"\s*:`)
)

func explain(head []byte) source.UnknownFormat {
	formats := source.UnknownFormat("import reads OTLP JSON, run records and the logs of " + english.OxfordWordSeries(titles(), "and"))
	text := bytes.TrimSpace(head)
	switch {
	case len(bytes.Trim(text, "[] \t\r\n")) == 0:
		return "the file is empty"
	case bytes.HasPrefix(head, []byte("PK\x03\x04")), len(head) > 262 && string(head[257:262]) == "ustar":
		return "this is an archive; unpack it and import the folder"
	case bytes.ContainsAny(head[:min(len(head), 1024)], "\x00\x01\x02\x12"):
		return "this is not text in UTF-8, or in UTF-16 with a byte order mark; OTLP protobuf goes to the server's /v1/traces"
	case bytes.HasPrefix(text, []byte("---")):
		return "this looks like a SKILL.md or YAML; `skilltriage sync` sends skills and their rules"
	case !startsAsJSON.Match(text):
		return "this is not JSON; " + formats
	case prettyClaude.Match(text):
		return "this is Claude Code's JSON, but not one object a line as it is written; `jq -c .` restores that, or `jq -c '.[]'` for an array"
	case claudeResult.Match(text):
		return "this is the output of `claude -p --output-format json`, which has no tool calls; " +
			"import the session's transcript from ~/.claude/projects, or use --output-format stream-json --verbose"
	case text[0] == '[':
		return "this JSON array is in no known format, and has no run_id; if it holds the lines of a runtime's log, `jq -c '.[]'` restores those"
	}
	return "this JSON is in no known format, and has no run_id; " + formats
}

// titles names the runtimes whose files can be read.
func titles() (titles []string) {
	for _, r := range runtimes.All() {
		if r.Formats != nil {
			titles = append(titles, r.Title)
		}
	}
	return titles
}
