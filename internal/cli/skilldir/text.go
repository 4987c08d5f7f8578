package skilldir

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxTextBytes is the size of the largest text file that is read.
const MaxTextBytes = 10 << 20

// ReadText reads a file as Text does.
func ReadText(path string) (string, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > MaxTextBytes {
		return "", fmt.Errorf("%s is larger than %d MiB", Printable(path), MaxTextBytes>>20)
	}
	data, err := os.ReadFile(path)
	return Text(data), err
}

// Text returns a file's content in UTF-8. What is UTF-8 already stays as it is, so that it keeps its hash.
func Text(data []byte) string {
	if utf8.Valid(data) {
		return string(data)
	}
	// The decoder replaces what it cannot read, and never fails.
	text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	return string(text)
}

// Plain returns text without what a checkout or an editor on Windows adds: a BOM, and CR before LF.
func Plain(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
}

// Printable returns a name as it is or, if a terminal would act on some of it, quoted.
func Printable(name string) string {
	if utf8.ValidString(name) && !strings.ContainsFunc(name, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return name
	}
	return strconv.Quote(name)
}
