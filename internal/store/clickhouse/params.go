package clickhouse

import (
	"context"
	"reflect"
	"strings"
	"time"

	ch "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/ext"
	"github.com/ClickHouse/clickhouse-go/v2/lib/column"
)

// Params are the values of a statement's {name:Type} placeholders.
type Params map[string]any

// Set is a parameter of many values. It travels as a table, so it may be large, and is used by its bare name: x IN name.
type Set[T string | uint64] []T

type tabler interface {
	table(name string) (*ext.Table, error)
}

func (s Set[T]) table(name string) (*ext.Table, error) {
	kind := column.Type("UInt64")
	if reflect.TypeFor[T]().Kind() == reflect.String {
		kind = "String"
	}
	table, err := ext.NewTable(name, ext.Column("value", kind))
	if err != nil {
		return nil, err
	}
	_, err = table.Block().Columns[0].Append([]T(s))
	return table, err
}

// bind turns params into the driver's arguments. One that sql does not use is left out, because the driver
// falls back to splicing values into a statement that has arguments but no placeholders.
func (p Params) bind(ctx context.Context, sql string) (context.Context, []any, error) {
	var args []any
	var tables []*ext.Table
	for name, value := range p {
		if set, ok := value.(tabler); ok {
			table, err := set.table(name)
			if err != nil {
				return nil, nil, err
			}
			tables = append(tables, table)
		} else if strings.Contains(sql, "{"+name+":") {
			args = append(args, ch.Named(name, plain(value)))
		}
	}
	if tables != nil {
		ctx = ch.Context(ctx, ch.WithExternalTable(tables...))
	}
	return ctx, args, nil
}

// plain converts a defined string type, which the driver would send with quotes around it, and a time, which it would send
// as a Unix time that ClickHouse cannot read if that is small or negative. Every time parameter is declared in UTC.
func plain(value any) any {
	if t, ok := value.(time.Time); ok {
		return t.UTC().Format("2006-01-02 15:04:05.999")
	}
	if v := reflect.ValueOf(value); v.Kind() == reflect.String {
		return v.String()
	}
	return value
}
