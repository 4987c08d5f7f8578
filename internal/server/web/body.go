package web

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/gofiber/fiber/v2"
	"github.com/klauspost/compress/gzip"
	"golang.org/x/sync/semaphore"
)

// Limits on request bodies, after decompression.
const (
	maxBodyBytes = 64 << 20
	// A sign-in may carry a form that was sent after its session had ended.
	maxSignInBytes   = 1 << 20
	maxBytesInFlight = 2 * maxBodyBytes
	readStep         = 256 << 10
)

var errBusy = fiber.NewError(http.StatusTooManyRequests, "The server is busy with other senders. Send this again in a moment.")

// share is one request's part of maxBytesInFlight.
type share struct {
	of   *semaphore.Weighted
	held int64
}

type shareKey struct{}

// shareOf returns the share of a request whose body was read.
func shareOf(c *fiber.Ctx) *share {
	room, _ := c.Locals(shareKey{}).(*share)
	return room
}

func (s *share) growTo(total int) bool {
	if more := int64(total) - s.held; more > 0 {
		if !s.of.TryAcquire(more) {
			return false
		}
		s.held += more
	}
	return true
}

func (s *share) release() { s.of.Release(s.held) }

// readBody puts the request's body in memory for next, decompressed, where it counts against maxBytesInFlight until the request
// is answered. Past that the answer is 429, so overload does not grow the heap.
func (s *Server) readBody(limit int, next fiber.Handler) fiber.Handler {
	tooLarge := fiber.NewError(http.StatusRequestEntityTooLarge,
		fmt.Sprintf("The body is over %s after decompression. Send it in smaller parts.", humanize.IBytes(uint64(limit))))
	return func(c *fiber.Ctx) error {
		if isRead(c) {
			return next(c)
		}
		length := c.Request().Header.ContentLength()
		if length > limit {
			return tooLarge
		}
		src, err := decodedBody(c)
		if err != nil {
			return err
		}
		room := &share{of: s.inFlight}
		defer room.release()
		c.Locals(shareKey{}, room)
		// Room for a stated length is taken at once, so that large senders do not each get halfway.
		if !room.growTo(length) {
			return errBusy
		}
		body := bytes.NewBuffer(make([]byte, 0, max(length, 0)+bytes.MinRead))
		for err == nil {
			_, err = io.CopyN(body, src, readStep)
			if body.Len() > limit {
				return tooLarge
			} else if !room.growTo(body.Len()) {
				return errBusy
			}
		}
		if !errors.Is(err, io.EOF) {
			return badRequest("read the body: %v", err)
		}
		c.Request().Header.Del(fiber.HeaderContentEncoding)
		c.Request().SetBodyRaw(body.Bytes())
		return next(c)
	}
}

func decodedBody(c *fiber.Ctx) (io.Reader, error) {
	src := c.Context().RequestBodyStream()
	if src == nil {
		return http.NoBody, nil
	}
	switch encoding := strings.ToLower(c.Get(fiber.HeaderContentEncoding)); encoding {
	case "", "identity":
		return src, nil
	case "gzip":
		unzipped, err := gzip.NewReader(src)
		if err != nil {
			return nil, badRequest("the body is not gzip, as Content-Encoding says: %v", err)
		}
		return unzipped, nil
	default:
		return nil, fiber.NewError(http.StatusUnsupportedMediaType, fmt.Sprintf("Content-Encoding is %q: send gzip or none.", encoding))
	}
}

// drainBody reads away what a refused request was still sending. Otherwise the sender would see a broken connection and
// not the answer. The connection then closes, since anything left on it would be taken for the next request.
func drainBody(c *fiber.Ctx) error {
	err := c.Next()
	length := c.Request().Header.ContentLength()
	if rest := c.Context().RequestBodyStream(); rest != nil && (length > 0 || length == -1) {
		c.Context().SetConnectionClose()
		if conn, ok := c.Context().Conn().(*lingeringConn); ok {
			conn.unread.Store(true)
		}
		// The end of a chunked body can be read only once, and may have been.
		if length > 0 && length <= maxBytesInFlight {
			_, _ = io.Copy(io.Discard, rest)
		}
	}
	return err
}

// rawBody returns what readBody read, without the copy that Fiber would make.
func rawBody(c *fiber.Ctx) []byte { return c.Request().Body() }
