package redact

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
)

func keyTriggers() []trigger {
	return []trigger{
		{literal: "PRIVATE KEY", find: privateKey},
		{literal: "Private-Lines: ", find: func(s string, at int) []span { return keyAfter(s, at+len(lineAfter(s, at))) }},
		{literal: base64.RawStdEncoding.EncodeToString([]byte("-----BEGI")), find: encodedKey},
	}
}

var keyFence = regexp.MustCompile(`---- ?(BEGIN|END) [A-Z0-9 ]*\z`)

// privateKey finds the lines of a PEM block. Either fence may be missing, since runtimes cut long output.
func privateKey(s string, at int) []span {
	fence := keyFence.FindStringSubmatch(s[max(0, at-32):at])
	switch {
	case fence == nil:
		return nil
	case fence[1] == "END":
		return keyBefore(s, at-len(fence[0]))
	}
	rest := strings.TrimPrefix(s[at+len("PRIVATE KEY"):], " BLOCK")
	return keyAfter(s, skip(s, len(s)-len(rest), "-"))
}

func isBase64(c byte) bool { return isAlnum(c) || c == '+' || c == '/' || c == '=' }

const (
	// A line of a key has at least minKeyLine bytes, and minDecoratedLine if it is to be told from other text on its line.
	minKeyLine, minDecoratedLine = 16, 40
	// maxKeyGap is how much may stand between two lines of a key: headers, quotes, or the prefix of a log or of grep.
	maxKeyGap = 160
)

// keyAfter finds the lines of the key that follows a fence.
func keyAfter(s string, fence int) []span {
	var lines []span
	// previous is where the last line or the fence ended, and short is the first short run that has ended a line since.
	previous, short := fence, span{}
	for at := fence; at < len(s) && at-previous < maxKeyGap; {
		if strings.HasPrefix(s[at:], "----") {
			if strings.HasPrefix(s[skip(s, at, "- "):], "END") && (len(lines) > 0 || byteAt(s, short.start-1) == '\n') {
				lines = addLine(s, lines, short)
			}
			break
		}
		if s[at] == '\\' {
			_, size := escapeAt(s[at:])
			at += max(size, 1)
			continue
		}
		run := span{at, at + runOf(s[at:], isBase64)}
		at = max(run.end, at+1)
		switch {
		case run.start == run.end:
		case isKeyLine(s, run):
			lines, previous, short = addLine(s, lines, run), run.end, span{}
		case short.end == 0 && (endsKeyLine(s, run.end) || strings.HasPrefix(s[run.end:], " ----")):
			short = run
			if len(lines) > 0 && s[run.end-1] == '=' {
				lines, previous, short = addLine(s, lines, run), run.end, span{}
			}
		}
	}
	return lines
}

func endsKeyLine(s string, at int) bool {
	return isLineEnd(byteAt(s, at)) || isOneOf(s[at], `\"'`)
}

func isKeyLine(s string, run span) bool {
	text := run.of(s)
	alone := len(text) >= minKeyLine && strings.TrimSpace(lineBefore(s, run.start)) == "" && endsKeyLine(s, run.end)
	return (alone || len(text) >= minDecoratedLine) && text != strings.ToLower(text) && (alone || !isWordy(text))
}

// addLine lets one mark stand for lines that have only white space between them.
func addLine(s string, lines []span, line span) []span {
	last := len(lines) - 1
	switch {
	case line.end == 0:
		return lines
	case last >= 0 && strings.TrimSpace(s[lines[last].end:line.start]) == "":
		lines[last].end = line.end
		return lines
	}
	return append(lines, line)
}

// keyBefore finds the lines of the key that ends at a fence.
func keyBefore(s string, fence int) []span {
	var found []span
	end := fence - len(lineBefore(s, fence))
	for end > 0 && s[end-1] == '\n' && fence-end < maxValueBytes {
		lineEnd := runStart(s, end, 4, func(c byte) bool { return c <= ' ' })
		run := span{runStart(s, lineEnd, windowBytes, isBase64), lineEnd}
		end = run.start - len(lineBefore(s, run.start))
		// The last line may be short, and so may the first of a text that was cut.
		if run.start == run.end || len(found) > 0 && run.start > 0 && !isKeyLine(s, run) {
			break
		}
		found = append(found, run)
	}
	if !slices.ContainsFunc(found, func(run span) bool { return isKeyLine(s, run) }) {
		return nil
	}
	var lines []span
	for _, run := range slices.Backward(found) {
		lines = addLine(s, lines, run)
	}
	return lines
}

// encodedKey finds a PEM block that was encoded once more, as in a kubeconfig. A certificate is no secret.
func encodedKey(s string, at int) []span {
	const headBytes = 48
	head, _ := base64.StdEncoding.DecodeString(s[at:min(len(s), at+headBytes)])
	if !strings.Contains(string(head), "PRIVATE") {
		return nil
	}
	first := span{at, at + runOf(s[at:], isBase64)}
	if byteAt(s, first.end) != '\n' || s[first.end-1] == '=' || first.end-at > windowBytes {
		return one(first)
	}
	return keyAfter(s, at)
}
