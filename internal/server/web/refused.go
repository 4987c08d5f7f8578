package web

import (
	"context"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/redact"
	"github.com/skilltriage/skilltriage/internal/ingest"
	"github.com/skilltriage/skilltriage/internal/query"
)

// Anyone can be refused, so what is kept of it is bounded.
const (
	maxRefusedSenders = 100
	maxClientBytes    = 100
)

var routeParam = regexp.MustCompile(`:(\w+)`)

// refusedSenders counts the programs that were turned away for their token. A hook cannot tell its user, so the Sources page does.
type refusedSenders struct {
	query  *query.Service
	writer *ingest.Writer

	mu sync.Mutex
	// senders has the latest first.
	senders []api.RefusedSender
	unsaved bool
}

func (r *refusedSenders) add(sender api.Sender) {
	r.mu.Lock()
	defer r.mu.Unlock()
	entry := api.RefusedSender{Sender: sender, Count: 1, LastSeen: r.query.Now().Truncate(time.Second)}
	i := slices.IndexFunc(r.senders, func(other api.RefusedSender) bool { return other.Sender == sender })
	if i >= 0 {
		entry.Count += r.senders[i].Count
		r.senders = slices.Delete(r.senders, i, i+1)
	}
	r.senders = slices.Insert(r.senders[:min(len(r.senders), maxRefusedSenders-1)], 0, entry)
	r.unsaved = true
}

// list returns the senders, latest first.
func (r *refusedSenders) list() []api.RefusedSender {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.expire()
	return slices.Clone(r.senders)
}

// expire drops senders as a run's text is dropped, since an address may identify a person. The caller holds the lock.
func (r *refusedSenders) expire() {
	before, cutoff := len(r.senders), r.query.TextCutoff()
	r.senders = slices.DeleteFunc(r.senders, func(s api.RefusedSender) bool { return s.LastSeen.Before(cutoff) })
	r.unsaved = r.unsaved || len(r.senders) < before
}

func (r *refusedSenders) save(ctx context.Context) error {
	r.mu.Lock()
	r.expire()
	senders, unsaved := slices.Clone(r.senders), r.unsaved
	r.unsaved = false
	r.mu.Unlock()
	if !unsaved {
		return nil
	}
	err := r.writer.SaveRefusedSenders(ctx, senders)
	if err != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.unsaved = true
	}
	return err
}

// noteRefusal counts a request to the API or to OTLP. It keeps nothing of the path or the headers that could hold a token.
func (s *Server) noteRefusal(c *fiber.Ctx, reason api.RefusalReason) {
	route := s.routeOf(c)
	if route != "" {
		s.refused.add(api.Sender{
			Address: s.senderAddress(remoteAddr(c), c.Get(fiber.HeaderXForwardedFor)).String(),
			Client:  s.clientName(c.Get(fiber.HeaderUserAgent), c.Get(fiber.HeaderAuthorization)), Route: route, Reason: reason,
		})
	}
}

// routeOf spells the request's route as the manual does. It is empty for a page and for a path that has no route.
func (s *Server) routeOf(c *fiber.Ctx) string {
	if isPage(c) {
		return ""
	}
	path := strings.TrimSuffix(c.Path(), "/")
	for _, route := range s.allRoutes {
		if route.Method == c.Method() && fiber.RoutePatternMatch(path, route.Path) {
			return route.Method + " " + routeParam.ReplaceAllString(route.Path, "{$1}")
		}
	}
	return ""
}

// senderAddress follows X-Forwarded-For back through the trusted proxies. What lies beyond them is the sender's own claim.
func (s *Server) senderAddress(address netip.Addr, forwardedFor string) netip.Addr {
	for _, hop := range slices.Backward(strings.Split(forwardedFor, ",")) {
		next, err := netip.ParseAddr(strings.TrimSpace(hop))
		if err != nil || !s.access.trusts(address) {
			break
		}
		address = next.WithZone("")
	}
	return address
}

// clientName cuts a User-Agent to size, and takes every token out of it.
func (s *Server) clientName(name, credential string) string {
	credential = strings.TrimSpace(credential)
	sent := credential[strings.LastIndex(credential, " ")+1:]
	for _, token := range []string{sent, s.access.Token, s.access.ReadToken, s.access.IngestToken} {
		if token != "" {
			name = strings.ReplaceAll(name, token, "[redacted]")
		}
	}
	name = redact.Text(name)
	return strings.ToValidUTF8(name[:min(len(name), maxClientBytes)], "")
}
