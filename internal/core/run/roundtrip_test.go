package run_test

import (
	"bytes"
	"encoding/json"
	"reflect"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

// anyRecord fills every field by reflection, so that a field added to Record and not to its codec fails the test.
var anyRecord = rapid.Custom(func(t *rapid.T) run.Record {
	var r run.Record
	fill(t, reflect.ValueOf(&r).Elem())
	r.RequestKey = 0
	if r.Reported.All {
		r.Reported.Skills = nil
	}
	return r
})

var anyText = rapid.OneOf(rapid.SampledFrom([]string{"", "d", "@t", "t/d", "global", "true", "read", "\"\\\n"}), rapid.String())

func fill(t *rapid.T, v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		if v.Type() == reflect.TypeFor[time.Time]() {
			v.Set(reflect.ValueOf(time.UnixMilli(rapid.Int64Range(0, 7e12).Draw(t, "ms")).UTC()))
			return
		}
		for _, field := range v.Fields() {
			fill(t, field)
		}
	case reflect.Pointer:
		if rapid.Bool().Draw(t, "known") {
			v.Set(reflect.New(v.Type().Elem()))
			fill(t, v.Elem())
		}
	case reflect.Slice:
		if n := rapid.IntRange(-1, 2).Draw(t, "items"); n >= 0 {
			v.Set(reflect.MakeSlice(v.Type(), n, n))
			for i := range n {
				fill(t, v.Index(i))
			}
		}
	case reflect.Map:
		if rapid.Bool().Draw(t, "known") {
			v.Set(reflect.ValueOf(rapid.MapOfN(anyText, anyText, 0, 3).Draw(t, "map")))
		}
	case reflect.String:
		v.SetString(anyText.Draw(t, "text"))
	case reflect.Bool:
		v.SetBool(rapid.Bool().Draw(t, "flag"))
	case reflect.Int, reflect.Int64:
		v.SetInt(rapid.Int64().Draw(t, "number"))
	case reflect.Float64:
		v.SetFloat(rapid.Float64().Draw(t, "number"))
	}
}

func TestStoredRecordsReadBackExactly(t *testing.T) {
	for seed := range 300 {
		want := anyRecord.Example(seed)
		data, err := json.Marshal(want)
		if err != nil {
			t.Fatal(err)
		}
		var got run.Record
		if err := json.Unmarshal(data, &got); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("seed %d: %s", seed, diff)
		}
	}
}

// FuzzReader checks that any input ends, and that whatever is accepted is already in its final form.
func FuzzReader(f *testing.F) {
	f.Add([]byte("[" + example + "," + example[:200] + "\n" + example))
	f.Add(withFields(`"skill_selection":{"selected":["d","e"]},"namespace":"@t","skillSlug":"d","tool_calls":[{"i":3,"skill":"d"},{},{"i":1}]`))
	f.Add(withFields(`"skills_injected":[{"skillSlug":"t/d","body":"x"},{"name":"d"},{"name":"e","namespace":"u"}],"reported_failure":"d"`))
	f.Fuzz(func(t *testing.T, data []byte) {
		reader := run.NewReader(bytes.NewReader(data))
		for entry, err := reader.Next(); err == nil; entry, err = reader.Next() {
			if entry.Err != nil {
				continue
			}
			written := entry.Record.AppendJSON(nil)
			again, err := run.DecodeStored(written)
			if err != nil || !json.Valid(written) {
				t.Fatalf("%s: %v", written, err)
			}
			if _, err := again.Normalize(); err != nil {
				t.Fatalf("%s: %v", written, err)
			}
			if diff := cmp.Diff(entry.Record, again); diff != "" {
				t.Fatal(diff)
			}
		}
	})
}
