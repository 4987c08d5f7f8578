// Package schema holds the numbered migrations. They are only ever appended to, and each can run twice.
package schema

import "embed"

// Migrations are the SQL files, in goose's format.
//
//go:embed *.sql
var Migrations embed.FS
