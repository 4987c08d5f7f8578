package store

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// No verdict depends on the tables of this file, so their writes may run beside any other.

// DatabaseID tells this database from any other, also from one into which its backup was restored.
func (s *Store) DatabaseID(ctx context.Context) (id string, err error) {
	err = s.db.Get(ctx, `SELECT toString(uuid) FROM system.databases WHERE name = currentDatabase()`, nil, &id)
	return id, err
}

// PutSignOut records that a browser's session has ended.
func (s *Store) PutSignOut(ctx context.Context, session string) error {
	type row struct {
		Session string `ch:"session"`
	}
	return clickhouse.Insert(ctx, s.db, "sign_outs", []row{{session}})
}

// SignedOut reports whether a browser's session has ended.
func (s *Store) SignedOut(ctx context.Context, session string) (ended bool, err error) {
	err = s.db.Get(ctx, `SELECT toBool(count()) FROM sign_outs WHERE session = {session:String}`, clickhouse.Params{"session": session}, &ended)
	if err != nil {
		return false, fmt.Errorf("look for a sign-out: %w", err)
	}
	return ended, nil
}

// RefusedSenders returns the list that was stored last.
func (s *Store) RefusedSenders(ctx context.Context) (senders []api.RefusedSender, err error) {
	lists, err := clickhouse.Column[string](ctx, s.db, `SELECT senders FROM refused_senders ORDER BY seq DESC LIMIT 1`, nil)
	if err == nil && len(lists) > 0 {
		err = json.Unmarshal([]byte(lists[0]), &senders)
	}
	if err != nil {
		return nil, fmt.Errorf("read the refused senders: %w", err)
	}
	return senders, nil
}

// PutRefusedSenders replaces the list, on disk too.
func (s *Store) PutRefusedSenders(ctx context.Context, senders []api.RefusedSender) error {
	type row struct {
		Seq     Seq    `ch:"seq"`
		Senders string `ch:"senders"`
	}
	text, err := json.Marshal(senders)
	if err != nil {
		return err
	}
	err = clickhouse.Insert(ctx, s.db, "refused_senders", []row{{Seq(time.Now().UnixNano()), string(text)}})
	if err != nil {
		return err
	}
	return s.db.ExecLocal(ctx, `OPTIMIZE TABLE refused_senders FINAL`, nil)
}
