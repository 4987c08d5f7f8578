package store

import (
	"context"
	"fmt"
	"strings"

	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// trimNames files under its trimmed name whatever was stored under a name with spaces around it, which data and backups of
// schema 8 may hold. A row keeps its seq, so the later of two changes stands. It can run again after a crash.
// The verdicts follow, because every run of such data is judged again.
func (s *Store) trimNames(ctx context.Context) error {
	for _, at := range []struct{ table, column string }{
		{"versions", "skill"}, {"versions", "label"}, {"rule_sets", "skill"}, {"labels", "skill"}, {"marks", "skill"},
	} {
		err := s.trimColumn(ctx, at.table, at.column)
		if err != nil {
			return fmt.Errorf("trim the names in %s.%s: %w", at.table, at.column, err)
		}
	}
	return nil
}

func (s *Store) trimColumn(ctx context.Context, table, column string) error {
	names, err := clickhouse.Column[string](ctx, s.db, `SELECT DISTINCT `+column+` FROM `+table, nil)
	if err != nil {
		return err
	}
	for _, name := range names {
		trimmed := strings.TrimSpace(name)
		if trimmed == name {
			continue
		}
		padded, params := column+` = {padded:String}`, clickhouse.Params{"padded": name, "trimmed": trimmed}
		err := s.db.ExecLocal(ctx, fmt.Sprintf(`INSERT INTO %[1]s SELECT * REPLACE ({trimmed:String} AS %[2]s)
			FROM (SELECT * FROM %[1]s FINAL WHERE %[3]s)`, table, column, padded), params)
		if err == nil {
			err = s.remove(ctx, params, removal{table, padded})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
