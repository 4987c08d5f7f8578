package web

import (
	"context"
	"fmt"
	"mime"
	"net/http"
	"slices"
	"strings"

	"github.com/gofiber/fiber/v2"
	"go.opentelemetry.io/collector/pdata/ptrace/ptraceotlp"
	statuspb "google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/ingest"
	"github.com/skilltriage/skilltriage/internal/source/otlp"
)

const (
	protobufType = "application/x-protobuf"
	// maxOTLPRemarks bounds the message of a partial success, which senders write to their logs.
	maxOTLPRemarks = 5
	// maxOTLPDecoders bounds memory, since a request can swell a hundredfold while it is decoded.
	maxOTLPDecoders = 4
)

func (s *Server) mountOTLP(r router) {
	r.app.Post(api.TracesRoute.Path(), checkOTLPType, s.postTraces)
	// One setting points all three signals here, and a sender that is refused fills its log with errors.
	for _, path := range []api.Route{api.OTLPPrefix + "metrics", api.OTLPPrefix + "logs"} {
		r.app.Post(path.Path(), checkOTLPType, func(c *fiber.Ctx) error { return sendOTLPSuccess(c, nil) })
	}
}

func mediaType(c *fiber.Ctx) string {
	kind, _, _ := mime.ParseMediaType(c.Get(fiber.HeaderContentType))
	return kind
}

func checkOTLPType(c *fiber.Ctx) error {
	if kind := mediaType(c); kind != protobufType && kind != fiber.MIMEApplicationJSON {
		return fiber.NewError(http.StatusUnsupportedMediaType, "OTLP/HTTP has the Content-Type application/x-protobuf or application/json.")
	}
	return c.Next()
}

func (s *Server) postTraces(c *fiber.Ctx) error {
	decode := otlp.DecodeJSON
	if mediaType(c) == protobufType {
		decode = otlp.DecodeProtobuf
	}
	partial, err := s.takeTraces(c.UserContext(), rawBody(c), decode)
	if err != nil {
		return err
	}
	return sendOTLPSuccess(c, partial)
}

// takeTraces stores the spans of an export request. It returns a partial success, or nil if there is nothing to remark.
func (s *Server) takeTraces(ctx context.Context, body []byte, decode func([]byte) (otlp.Batch, error)) (*ptraceotlp.ExportResponse, error) {
	err := s.decoders.Acquire(ctx, 1)
	if err != nil {
		return nil, err
	}
	batch, err := func() (otlp.Batch, error) {
		defer s.decoders.Release(1)
		return decode(body)
	}()
	if err != nil {
		s.reject(ctx, []ingest.Rejection{{Runtime: otlp.UnnamedRuntime, Reason: err.Error()}})
		return nil, badRequest("%v", err)
	}
	result, err := s.writer.Traces.Add(ctx, batch.Traces)
	if err != nil {
		return nil, fmt.Errorf("store spans: %w", err)
	}
	for runtime, n := range batch.Rejected {
		result.RejectedSpans += n
		result.Rejections = append(result.Rejections, ingest.Rejection{Runtime: runtime, Reason: otlp.BadSpan})
	}
	s.reject(ctx, result.Rejections)
	return partialSuccess(result), nil
}

// partialSuccess puts the reasons for rejections ahead of the warnings. With neither it returns nil.
func partialSuccess(result ingest.TraceResult) *ptraceotlp.ExportResponse {
	var remarks []string
	add := func(remark string) {
		if len(remarks) < maxOTLPRemarks && !slices.Contains(remarks, remark) {
			remarks = append(remarks, remark)
		}
	}
	for _, rejection := range result.Rejections {
		add(rejection.Reason)
	}
	for _, warning := range result.Warnings {
		add(warning)
	}
	if remarks == nil {
		return nil
	}
	reply := ptraceotlp.NewExportResponse()
	reply.PartialSuccess().SetRejectedSpans(int64(result.RejectedSpans))
	reply.PartialSuccess().SetErrorMessage(protobufText(strings.Join(remarks, "; ")))
	return &reply
}

// protobufText makes a message that may quote a sender fit for a protobuf string, which must be UTF-8.
func protobufText(message string) string { return strings.ToValidUTF8(message, "\ufffd") }

// reject does not fail the request, whose answer tells the sender the same.
func (s *Server) reject(ctx context.Context, rejections []ingest.Rejection) {
	err := s.writer.Reject(ctx, rejections)
	if err != nil {
		s.log.Warn("could not record rejections", "error", err)
	}
}

// successProtobuf encodes the reply to an export. A full success is the empty message: pdata cannot leave
// partial_success unset, as the protocol wants it then.
func successProtobuf(partial *ptraceotlp.ExportResponse) ([]byte, error) {
	if partial == nil {
		return nil, nil
	}
	return partial.MarshalProto()
}

// sendOTLPSuccess answers in the request's encoding.
func sendOTLPSuccess(c *fiber.Ctx, partial *ptraceotlp.ExportResponse) error {
	switch {
	case mediaType(c) == protobufType:
		body, err := successProtobuf(partial)
		return sendProtobuf(c, body, err)
	case partial == nil:
		return c.JSON(struct{}{})
	}
	return c.JSON(partial)
}

// sendOTLPError answers a failed request under /v1 with a google.rpc.Status.
func sendOTLPError(c *fiber.Ctx, status int, message string) error {
	if mayRetry(status) {
		// This is the one status after which every SDK sends again. Python's drops its spans at a 429, and others at a 500.
		status = http.StatusServiceUnavailable
		c.Set(fiber.HeaderRetryAfter, retryAfterSeconds)
	}
	c.Status(status)
	reply := &statuspb.Status{Message: protobufText(message)}
	if mediaType(c) != protobufType {
		return c.JSON(reply)
	}
	body, err := proto.Marshal(reply)
	return sendProtobuf(c, body, err)
}

// mayRetry reports whether a request that was answered with the status may succeed if it is sent again.
func mayRetry(status int) bool {
	return status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
}

func sendProtobuf(c *fiber.Ctx, body []byte, encodingErr error) error {
	if encodingErr != nil {
		return encodingErr
	}
	c.Set(fiber.HeaderContentType, protobufType)
	return c.Send(body)
}
