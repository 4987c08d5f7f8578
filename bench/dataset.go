package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"iter"
	"os"
	"os/exec"
	"slices"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/demo"
)

// dataset is a file of runs as JSON Lines under `zstd -3`, oldest first. Its size is also the baseline for disk.
type dataset struct {
	path                   string
	bytes, compressedBytes int64
}

// generate pipes the year's runs through zstd, so the JSON itself is never on disk.
func generate(ctx context.Context, year *demo.Year, path string) (dataset, error) {
	file, err := os.Create(path)
	if err != nil {
		return dataset{}, err
	}
	defer file.Close()
	zstd := exec.CommandContext(ctx, "zstd", "-3", "-T0")
	zstd.Stdout, zstd.Stderr = file, os.Stderr
	in, err := zstd.StdinPipe()
	if err == nil {
		err = zstd.Start()
	}
	if err != nil {
		return dataset{}, err
	}
	data := dataset{path: path}
	var lines []byte
	for day := 0; day < demo.YearDays && err == nil; day++ {
		lines = appendLines(lines[:0], year.Day(day))
		data.bytes += int64(len(lines))
		_, err = in.Write(lines)
	}
	// Writing the file back later would slow whatever is being measured then.
	err = errors.Join(err, in.Close(), zstd.Wait(), file.Sync())
	if err != nil {
		return dataset{}, err
	}
	data.compressedBytes, err = file.Seek(0, io.SeekEnd)
	return data, err
}

func appendLines(lines []byte, runs []run.Record) []byte {
	for i := range runs {
		lines = append(runs[i].AppendJSON(lines), '\n')
	}
	return lines
}

// chunks yields whole lines of about size bytes. They are read into what buffer returns, which may be nil.
func (d dataset) chunks(ctx context.Context, size int, buffer func() []byte) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		zstd := exec.CommandContext(ctx, "zstd", "--decompress", "--stdout", "--no-check", d.path)
		out, err := zstd.StdoutPipe()
		if err == nil {
			err = zstd.Start()
		}
		if err != nil {
			yield(nil, err)
			return
		}
		for reader := bufio.NewReader(out); ; {
			lines, err := readLines(reader, size, buffer())
			if errors.Is(err, io.EOF) {
				break
			}
			if !yield(lines, err) {
				cancel()
				_ = zstd.Wait()
				return
			}
		}
		if err := zstd.Wait(); err != nil {
			yield(nil, err)
		}
	}
}

// readLines reads size bytes and the rest of the line that they end in. It returns io.EOF if nothing was left.
func readLines(reader *bufio.Reader, size int, lines []byte) ([]byte, error) {
	const longestLine = 64 << 10
	lines = slices.Grow(lines[:0], size+longestLine)[:size]
	n, err := io.ReadFull(reader, lines)
	if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, err
	}
	rest, err := reader.ReadBytes('\n')
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	return append(lines[:n], rest...), nil
}

// renameRuns makes the lines those of other runs and sessions, by putting letter in place of the first of each id.
func renameRuns(lines []byte, letter byte) {
	idStart := []byte(`_id":"`)
	for {
		_, rest, found := bytes.Cut(lines, idStart)
		if !found {
			return
		}
		rest[0], lines = letter, rest
	}
}
