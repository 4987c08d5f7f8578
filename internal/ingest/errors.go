package ingest

import (
	"errors"
	"fmt"
)

// ErrConflict says that sync would overwrite rules that were changed in the dashboard.
var ErrConflict = errors.New("the rules were also changed on the server since they were last synced")

// Refusal is a change that was not made because of what was asked. Its message is for the sender.
type Refusal struct{ Err error }

func (r *Refusal) Error() string { return r.Err.Error() }
func (r *Refusal) Unwrap() error { return r.Err }

func refuse(format string, args ...any) error { return &Refusal{fmt.Errorf(format, args...)} }
