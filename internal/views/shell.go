package views

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// shellQuote makes s one word of a command that a user will paste into a shell.
func shellQuote(s string) string {
	// A null byte is the only thing that bash cannot quote.
	quoted, _ := syntax.Quote(strings.ReplaceAll(s, "\x00", ""), syntax.LangBash)
	return quoted
}

// command writes a call of the program that reaches this server.
func (p Page) command(args string) string {
	return "skilltriage " + args + " --server " + shellQuote(p.Origin)
}
