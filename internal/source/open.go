package source

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	gzipMagic = "\x1f\x8b"
	zstdMagic = "\x28\xb5\x2f\xfd"
)

// File is the text of a file or stream: decompressed, and in UTF-8 without a byte order mark.
type File struct {
	text    *bufio.Reader
	closers []io.Closer
}

// Open opens the file at path, which may be compressed with gzip or zstd.
func Open(path string) (*File, error) {
	raw, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	file, err := Decode(raw)
	if err != nil {
		return nil, errors.Join(err, raw.Close())
	}
	file.closers = append(file.closers, raw)
	return file, nil
}

// Decode is Open for a stream. Closing the result leaves r open.
func Decode(r io.Reader) (*File, error) {
	raw := bufio.NewReaderSize(r, 64<<10)
	magic, err := raw.Peek(len(zstdMagic))
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	plain, err := decompress(raw, magic)
	if err != nil {
		return nil, fmt.Errorf("decompress: %w", err)
	}
	text := transform.NewReader(plain, unicode.BOMOverride(transform.Nop))
	return &File{text: bufio.NewReaderSize(text, HeadSize), closers: []io.Closer{plain}}, nil
}

func decompress(r io.Reader, magic []byte) (io.ReadCloser, error) {
	switch {
	case bytes.HasPrefix(magic, []byte(gzipMagic)):
		return gzip.NewReader(r)
	case bytes.HasPrefix(magic, []byte(zstdMagic)):
		decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	}
	return io.NopCloser(r), nil
}

// Head returns the next HeadSize bytes, or as many as there are, without consuming them.
// They are valid until the next Read.
func (f *File) Head() ([]byte, error) {
	head, err := f.text.Peek(HeadSize)
	if errors.Is(err, io.EOF) {
		return head, nil
	}
	return head, err
}

func (f *File) Read(p []byte) (int, error) { return f.text.Read(p) }

// Close releases the decompressor and the file.
func (f *File) Close() error {
	var err error
	for _, closer := range f.closers {
		err = errors.Join(err, closer.Close())
	}
	return err
}
