package api_test

import (
	"encoding"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/api/postmortem"
	"github.com/skilltriage/skilltriage/internal/core/problem"
)

var update = flag.Bool("update", false, "rewrite the files in testdata")

// A line of either file may be added. One that goes or changes breaks users' programs, or the postmortems that they saved.
func TestJSONKeepsItsShape(t *testing.T) {
	for file, roots := range map[string][]any{
		"testdata/stored.txt": {postmortem.Snapshot{}, problem.Record{}},
		"testdata/public.txt": {
			api.ErrorReply{}, api.Accepted{}, api.Status{}, api.RunsReply{}, api.SentRejection{}, api.Erasure{}, api.SourcesReply{},
			api.RunList{}, api.RunReply{}, api.BucketsReply{}, api.FindingsReply{}, api.Series{}, api.VersionRatesReply{}, api.Misses{},
			api.ChangesReply{}, api.Contrast{}, api.Comparison{}, api.VersionHistory{}, api.Holdouts{},
			api.ProblemsReply{}, api.ProblemReport{}, problem.Edit{},
			api.RulesReply{}, api.RulesSaved{}, api.Backtest{}, api.Audit{}, api.RegistrySnapshot{}, api.RegistryChecksReply{},
		},
	} {
		s := shapes{}
		for _, root := range roots {
			s.name(reflect.TypeOf(root))
		}
		got := s.String()
		if *update {
			if err := os.WriteFile(file, []byte(got), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		want, err := os.ReadFile(file)
		if diff := cmp.Diff(string(want), got); err != nil || diff != "" {
			t.Errorf("%s is out of date (%v). If only lines were added, run this test with -update:\n%s", file, err, diff)
		}
	}
}

// shapes holds the JSON fields of each struct, a line each.
type shapes map[reflect.Type][]string

// name says what a type is in JSON, and notes the fields of the structs in it.
func (s shapes) name(t reflect.Type) string {
	pointer := reflect.PointerTo(t)
	switch {
	case pointer.Implements(reflect.TypeFor[json.Marshaler]()), pointer.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		if t.Kind() != reflect.Struct || t.PkgPath() == "time" {
			return t.Name()
		}
	case t.Kind() == reflect.Pointer:
		return s.name(t.Elem())
	case t.Kind() == reflect.Slice:
		return "list of " + s.name(t.Elem())
	case t.Kind() == reflect.Map:
		return "map of " + s.name(t.Elem())
	case t.Kind() != reflect.Struct:
		return t.Kind().String()
	}
	if _, seen := s[t]; !seen {
		s[t] = nil
		s[t] = s.fields(t, map[string]bool{})
	}
	return t.String()
}

// fields leaves out the names that are taken, as an outer struct's field hides an embedded one.
func (s shapes) fields(t reflect.Type, taken map[string]bool) (lines []string) {
	var embedded []reflect.Type
	for field := range t.Fields() {
		tag := field.Tag.Get("json")
		name, _, _ := strings.Cut(tag, ",")
		switch {
		case field.Anonymous && tag == "" && field.Type.Kind() == reflect.Pointer:
			embedded = append(embedded, field.Type.Elem())
		case field.Anonymous && tag == "":
			embedded = append(embedded, field.Type)
		case field.IsExported() && tag != "-" && !taken[name]:
			if name == "" {
				name, tag = field.Name, field.Name+tag
			}
			taken[name], lines = true, append(lines, tag+": "+s.name(field.Type))
		}
	}
	for _, inner := range embedded {
		lines = append(lines, s.fields(inner, taken)...)
	}
	return lines
}

func (s shapes) String() string {
	var lines []string
	for t, fields := range s {
		for _, field := range fields {
			lines = append(lines, fmt.Sprintf("%s %s\n", t, field))
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}
