package main

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"runtime"
	"slices"
	"sync"

	"github.com/skilltriage/skilltriage/internal/demo"
)

// dataset is a file of runs as JSON Lines, oldest first.
type dataset struct {
	path  string
	bytes int64
}

// generate writes the year's runs, making as many days at a time as there are cores.
func generate(ctx context.Context, year *demo.Year, path string) (dataset, error) {
	file, err := os.Create(path)
	if err != nil {
		return dataset{}, err
	}
	defer file.Close()
	data, days := dataset{path: path}, make([][]byte, runtime.GOMAXPROCS(0))
	for first := 0; first < demo.YearDays && ctx.Err() == nil; first += len(days) {
		days = days[:min(len(days), demo.YearDays-first)]
		var making sync.WaitGroup
		for i := range days {
			making.Go(func() {
				days[i] = days[i][:0]
				for _, r := range year.Day(first + i) {
					days[i] = append(r.AppendJSON(days[i]), '\n')
				}
			})
		}
		making.Wait()
		for _, lines := range days {
			if _, err := file.Write(lines); err != nil {
				return dataset{}, err
			}
			data.bytes += int64(len(lines))
		}
	}
	// Writing it back later would slow whatever is being measured then.
	return data, errors.Join(ctx.Err(), file.Sync())
}

// chunks calls use with whole lines of about size bytes, which are its to keep, until it returns false.
func (d dataset) chunks(size int, use func(lines []byte) bool) error {
	file, err := os.Open(d.path)
	if err != nil {
		return err
	}
	defer file.Close()
	const longestLine = 64 << 10
	for reader := bufio.NewReader(file); ; {
		lines := slices.Grow([]byte(nil), size+longestLine)[:size]
		n, err := io.ReadFull(reader, lines)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil && !errors.Is(err, io.ErrUnexpectedEOF):
			return err
		}
		rest, err := reader.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if !use(append(lines[:n], rest...)) {
			return nil
		}
	}
}
