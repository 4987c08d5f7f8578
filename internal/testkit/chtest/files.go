package chtest

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/ClickHouse/ch-go/compress"
)

// A compressed block begins with a checksum, then a byte that names the method, and then two sizes.
const (
	checksumBytes = 16
	headerBytes   = checksumBytes + 9
)

// FilesHolding returns, for each of the texts that is anywhere under dir, a file that holds it: in its name, in its bytes,
// or in what ClickHouse has compressed in it.
func FilesHolding(t testing.TB, dir string, texts ...string) map[string]string {
	t.Helper()
	found := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		var data []byte
		if err == nil && entry.Type().IsRegular() {
			data, err = os.ReadFile(path)
		}
		// The engine removes files as it goes.
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		all := bytes.Join([][]byte{[]byte(path), data, decompress(data)}, nil)
		for _, text := range texts {
			if bytes.Contains(all, []byte(text)) {
				found[text] = path
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

// decompress returns the contents of all LZ4 and zstd blocks, wherever in data they begin.
func decompress(data []byte) []byte {
	const lz4, zstd = 0x82, 0x90
	var out bytes.Buffer
	for at := 0; at+headerBytes < len(data); at++ {
		method, end := data[at+checksumBytes], at+checksumBytes+int(binary.LittleEndian.Uint32(data[at+checksumBytes+1:]))
		if method != lz4 && method != zstd || end > len(data) || end <= at+headerBytes {
			continue
		}
		n, _ := io.Copy(&out, compress.NewReader(bytes.NewReader(data[at:end])))
		if n > 0 {
			at = end - 1
		}
	}
	return out.Bytes()
}
