package web

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/skilltriage/skilltriage/internal/ingest"
	"github.com/skilltriage/skilltriage/internal/query"
)

// sessionLength must stay below the time for which the table sign_outs keeps a row.
const sessionLength = 30 * 24 * time.Hour

// browserSession is what a cookie says.
type browserSession struct {
	role    role
	expires int64
	id      string
}

// browserSessions signs and checks cookies. Only a sign-out is stored, so people can sign in while nothing can be written.
type browserSessions struct {
	query  *query.Service
	writer *ingest.Writer
	access Access
	// databaseID is signed too: a backup has no sign-outs, so a cookie must not count on the server that restores it.
	databaseID string
	// unsaved holds the ids of the sign-outs that are not stored yet.
	unsaved sync.Map
}

// begin returns the cookie of a new session.
func (b *browserSessions) begin(r role) string {
	return b.cookieFor(browserSession{r, b.query.Now().Add(sessionLength).Unix(), rand.Text()})
}

// cookieFor signs a session with its role's token. The cookie does not give the token away, outlives a restart, and ends
// when the token is changed.
func (b *browserSessions) cookieFor(session browserSession) string {
	claim := fmt.Sprintf("%s.%d.%s", session.role, session.expires, session.id)
	mac := hmac.New(sha256.New, []byte(b.access.tokenOf(session.role)))
	mac.Write([]byte(b.databaseID + "." + claim))
	return fmt.Sprintf("%s.%x", claim, mac.Sum(nil))
}

// parse reports false unless the cookie is one of ours and has not expired.
func (b *browserSessions) parse(cookie string) (browserSession, bool) {
	parts := strings.Split(cookie, ".")
	if len(parts) != 4 {
		return browserSession{}, false
	}
	expires, err := strconv.ParseInt(parts[1], 10, 64)
	session := browserSession{role(parts[0]), expires, parts[2]}
	return session, err == nil && expires >= b.query.Now().Unix() && b.access.tokenOf(session.role) != "" &&
		hmac.Equal([]byte(cookie), []byte(b.cookieFor(session)))
}

func (b *browserSessions) roleOf(ctx context.Context, cookie string) (role, error) {
	session, valid := b.parse(cookie)
	_, ended := b.unsaved.Load(session.id)
	if !valid || ended {
		return roleNone, nil
	}
	ended, err := b.query.SignedOut(ctx, session.id)
	if err != nil || ended {
		return roleNone, err
	}
	return session.role, nil
}

// end ends the cookie's session at once. If that cannot be stored, a later save does it.
func (b *browserSessions) end(ctx context.Context, cookie string) error {
	session, valid := b.parse(cookie)
	if !valid {
		return nil
	}
	b.unsaved.Store(session.id, nil)
	return b.save(ctx)
}

func (b *browserSessions) save(ctx context.Context) error {
	for id := range b.unsaved.Range {
		err := b.writer.SaveSignOut(ctx, id.(string))
		if err != nil {
			return err
		}
		b.unsaved.Delete(id)
	}
	return nil
}
