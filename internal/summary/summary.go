// Package summary reads in a line's output how a well-known test runner, linter or compiler ended.
package summary

import "github.com/skilltriage/skilltriage/internal/shell"

// Result is what an output says of a command.
type Result int

// The results.
const (
	Unsettled Result = iota
	Passed
	Failed
)

// Read says what a line's output shows of the command line[at].
func Read(_ []shell.Command, _ int, _ string, _ bool) Result { return Unsettled }

// SilentPass reports whether line[at] passed if the line is known to have printed nothing.
func SilentPass(_ []shell.Command, _ int) bool { return false }

// Shows reports whether output holds the summary of the well-known tool that words run.
func Shows(_ []string, _ string) bool { return false }
