package otlp

import (
	"context"
	"errors"
	"regexp"
	"slices"

	"github.com/skilltriage/skilltriage/internal/source"
)

var (
	exportStart = regexp.MustCompile(`\A[\s\[]*\{\s*"resource_?(?i:spans|logs|metrics)"\s*:`)
	traceStart  = regexp.MustCompile(`\A\{\s*"resource_?[sS]pans"`)
	tempoStart  = regexp.MustCompile(`\A\s*\{\s*"batches"\s*:\s*\[\s*\{\s*"resource"`)
)

// Format reads export requests in OTLP JSON: one to a line as the collector's file exporter writes them, or
// pretty-printed, or in an array. A trace may be spread over the file, so its runs are emitted at the end.
// If a later file has more of it, the same Format emits them again, with all the spans and so a higher revision.
func Format() source.Format {
	earlier := archive{}
	return source.Format{
		Name:   "OTLP traces",
		Detect: func(head []byte) bool { return exportStart.Match(head) || tempoStart.Match(head) },
		Read: func(ctx context.Context, in source.Input, out *source.Output) error {
			f := file{out: out, earlier: earlier, byID: map[string]*placedTrace{}}
			documents := splitter{emit: f.add, cut: func(line int) { f.skip("documents that are cut short", line) }}
			if err := source.EachLine(ctx, in, out, documents.feed); err != nil {
				return err
			}
			documents.abandon()
			return f.emit()
		},
	}
}

type file struct {
	out     *source.Output
	earlier archive
	traces  []*placedTrace
	byID    map[string]*placedTrace
	// fault is the first reason for which something was skipped.
	fault string
}

type placedTrace struct {
	Trace
	line int
}

func (f *file) add(document []byte, line int) {
	batch, err := DecodeJSON(document)
	switch {
	case err != nil:
		f.skip("documents that cannot be used ("+err.Error()+")", line)
	case len(batch.Rejected) > 0:
		f.skip("documents in which "+BadSpan, line)
	case len(batch.Traces) == 0:
		f.skip("documents with no spans, such as logs and metrics", line)
	}
	for _, part := range batch.Traces {
		if known := f.byID[part.ID]; known != nil {
			known.Spans = append(known.Spans, part.Spans...)
			continue
		}
		f.byID[part.ID] = &placedTrace{part, line}
		f.traces = append(f.traces, f.byID[part.ID])
	}
}

func (f *file) skip(reason string, line int) {
	if f.fault == "" {
		f.fault = reason
	}
	f.out.Skip(reason, line)
}

func (f *file) emit() error {
	usable := false
	for _, trace := range f.traces {
		whole, err := f.earlier.complete(trace.Trace)
		if err != nil {
			return err
		}
		// The agent's span comes last, so a model's alone may be the start of a run that is in the next file.
		usable = usable || slices.ContainsFunc(whole.Spans, func(s Span) bool { return s.Kind == Model }) && whole.Root() == nil
		records := Assemble(whole)
		// Claude Code sends traces of its built-in commands too.
		expected := slices.ContainsFunc(whole.Spans, func(s Span) bool { return s.Runtime == claudeRuntime })
		if len(records) == 0 && !expected {
			f.skip("traces with no invoke_agent or execute_tool span (attribute gen_ai.operation.name)", trace.line)
		}
		for _, record := range records {
			if err := f.out.Emit(record, trace.line); err != nil {
				return err
			}
		}
		usable = usable || len(records) > 0 || expected
	}
	if !usable && f.fault != "" {
		return errors.New("no runs, only " + f.fault)
	}
	return nil
}

// splitter finds the outermost JSON objects in a series of lines. Unlike a decoder it goes on after a broken one.
type splitter struct {
	emit func(document []byte, line int)
	cut  func(line int)

	pending     []byte
	depth, line int
}

func (s *splitter) feed(line []byte, number int) error {
	if traceStart.Match(line) {
		s.abandon()
	}
	start, quoted := 0, false
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case !quoted && c == '{':
			s.depth++
			if s.depth == 1 {
				start, s.line = i, number
			}
		case !quoted && c == '}' && s.depth > 0:
			s.depth--
			if s.depth == 0 {
				s.pending = append(s.pending, line[start:i+1]...)
				s.emit(s.pending, s.line)
				s.pending = s.pending[:0]
			}
		}
	}
	if quoted {
		s.abandon()
	}
	if s.depth > 0 {
		s.pending = append(s.pending, line[start:]...)
	}
	return nil
}

// abandon gives up the document that has begun, if any.
func (s *splitter) abandon() {
	if s.depth > 0 {
		s.cut(s.line)
	}
	s.pending, s.depth = s.pending[:0], 0
}
