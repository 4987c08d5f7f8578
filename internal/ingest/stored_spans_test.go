package ingest

import (
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/source/otlp"
)

// Each field is set by reflection, so one that is added to the parser's span and not to the stored one fails the test.
func TestEveryFieldOfASpanIsStored(t *testing.T) {
	for field := range reflect.TypeFor[otlp.Span]().Fields() {
		want := make([]otlp.Span, 1)
		switch v := reflect.ValueOf(&want[0]).Elem().FieldByIndex(field.Index); v.Kind() {
		case reflect.String:
			v.SetString("a")
		case reflect.Bool:
			v.SetBool(true)
		case reflect.Pointer:
			v.Set(reflect.New(v.Type().Elem()))
		case reflect.Slice:
			v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		default:
			v.Set(reflect.ValueOf(1).Convert(v.Type()))
		}
		if diff := cmp.Diff(want, spansFromStore(spansToStore(want))); diff != "" {
			t.Errorf("%s:\n%s", field.Name, diff)
		}
	}
}
