package web

import (
	"context"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/safe"
	"github.com/skilltriage/skilltriage/internal/ingest"
)

const maxStall = 5 * time.Minute

// mountBackup adds the two routes that stream, and so have neither a size limit nor a deadline.
func (s *Server) mountBackup(r router) {
	r.Get(api.BackupRoute, s.backup)
	r.Post(api.RestoreRoute, s.restore)
}

func (s *Server) backup(c *fiber.Ctx) error {
	if visitorOf(c).role != roleAdmin {
		return fiber.NewError(http.StatusForbidden, "A backup needs the token that allows everything.")
	}
	if err := s.query.Ping(c.UserContext()); err != nil {
		return err
	}
	// A failure after the status was sent breaks the connection, so that no one keeps half a backup.
	reader, writer := io.Pipe()
	ctx := context.WithoutCancel(c.UserContext())
	dest := impatientWriter{writer, c.Context().Conn()}
	go func() {
		err := safe.Call(func() error { return s.writer.Backup(ctx, dest) })
		if err != nil {
			s.log.Error("backup failed", "error", err)
		}
		writer.CloseWithError(err)
	}()
	c.Set(fiber.HeaderContentType, "application/zstd")
	return c.SendStream(reader)
}

// impatientWriter ends a download that has stalled, since no run is removed from disk while a backup is under way.
type impatientWriter struct {
	pipe io.Writer
	conn net.Conn
}

func (w impatientWriter) Write(p []byte) (int, error) {
	stalled := time.AfterFunc(maxStall, func() { w.conn.Close() })
	defer stalled.Stop()
	return w.pipe.Write(p)
}

func (s *Server) restore(c *fiber.Ctx) error {
	body, err := decodedBody(c)
	if err != nil {
		return err
	}
	if err := s.writer.Restore(c.UserContext(), impatientReader{body, c.Context().Conn()}); err != nil {
		return err
	}
	return s.status(c)
}

// impatientReader ends an upload that has stalled, since the server does nothing else during a restore.
type impatientReader struct {
	body io.Reader
	conn net.Conn
}

func (r impatientReader) Read(p []byte) (int, error) {
	if err := r.conn.SetReadDeadline(time.Now().Add(maxStall)); err != nil {
		return 0, err
	}
	return r.body.Read(p)
}

// refuseWhileRestoring keeps half a backup from being seen or added to. Another restore may begin, and undoes a failed one.
func (s *Server) refuseWhileRestoring(c *fiber.Ctx) error {
	if s.writer.Restoring() && c.Path() != api.RestoreRoute.Path() {
		return ingest.ErrRestoring
	}
	return c.Next()
}
