package source

import (
	"bytes"
	"cmp"
	"encoding/json"
	"regexp"
	"strings"
)

var patchHeader = regexp.MustCompile(`(?m)^\*\*\* (?:Add File|Update File|Delete File|Move to): [^\r\n]+`)

// PatchHeaders returns the lines of an apply_patch input that name files, which stand as the call's command.
func PatchHeaders(patch string) string {
	return strings.Join(patchHeader.FindAllString(patch, -1), "\n")
}

// PatchText returns what a patch writes: each file's header, and then the lines that it adds, without their signs.
func PatchText(patch string) string {
	var text strings.Builder
	for line := range strings.Lines(patch) {
		added, adds := strings.CutPrefix(line, "+")
		if adds || strings.HasPrefix(line, "*** ") && patchHeader.MatchString(line) {
			text.WriteString(added)
		}
	}
	return text.String()
}

// WrittenText returns the input of a call that writes texts. It is never empty, which would say that it is unknown.
func WrittenText(texts ...string) string { return cmp.Or(strings.Join(texts, "\n"), "\n") }

// SubagentInput returns the input of a call that starts a subagent.
func SubagentInput(kind, description string) string {
	return strings.TrimSpace(kind + "\n" + description)
}

// CompactJSON returns a tool's arguments without space between the tokens, or as they are if they are not JSON.
func CompactJSON(arguments []byte) string {
	var compact bytes.Buffer
	if err := json.Compact(&compact, arguments); err != nil {
		return string(arguments)
	}
	return compact.String()
}
