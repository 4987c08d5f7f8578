package api

import (
	"github.com/skilltriage/skilltriage/internal/core/cause"
)

// Choices are the values that the filter bar offers.
type Choices struct {
	Skills []string
	// Versions are those of the filter's skill, newest first.
	Versions   []string
	Causes     []cause.Cause
	Attributes []AttributeChoice
}

// AttributeChoice is an attribute with its most common values.
type AttributeChoice struct {
	Name   string
	Values []string
	// More is set when it has other values too.
	More bool
}
