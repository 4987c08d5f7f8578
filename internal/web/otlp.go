package web

import (
	"encoding/binary"
	"fmt"
	"mime"
	"net/http"
	"slices"
	"strings"

	"github.com/gofiber/fiber/v2"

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

func (s *Server) mountOTLP(pages fiber.Router, _ apiRouter) {
	pages.Post("/v1/traces", checkOTLPType, s.postTraces)
	// One setting points all three signals here, and a sender that is refused fills its log with errors.
	for _, path := range []string{"/v1/metrics", "/v1/logs"} {
		pages.Post(path, checkOTLPType, func(c *fiber.Ctx) error { return sendOTLPSuccess(c, 0, "") })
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
	if err := s.decoders.Acquire(c.UserContext(), 1); err != nil {
		return err
	}
	batch, err := func() (otlp.Batch, error) {
		defer s.decoders.Release(1)
		return decode(rawBody(c))
	}()
	if err != nil {
		s.reject(c, []ingest.Rejection{{Runtime: otlp.UnnamedRuntime, Reason: err.Error()}})
		return badRequest("%v", err)
	}
	result, err := s.writer.Traces.Add(c.UserContext(), batch.Traces)
	if err != nil {
		return fmt.Errorf("store spans: %w", err)
	}
	for runtime, n := range batch.Rejected {
		result.RejectedSpans += n
		result.Rejections = append(result.Rejections, ingest.Rejection{Runtime: runtime, Reason: otlp.BadSpan})
	}
	s.reject(c, result.Rejections)
	return sendOTLPSuccess(c, result.RejectedSpans, otlpRemarks(result))
}

// otlpRemarks puts the reasons for rejections ahead of the warnings.
func otlpRemarks(result ingest.TraceResult) string {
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
	return strings.Join(remarks, "; ")
}

// reject does not fail the request, whose answer tells the sender the same.
func (s *Server) reject(c *fiber.Ctx, rejections []ingest.Rejection) {
	if err := s.writer.Reject(c.UserContext(), rejections); err != nil {
		s.log.Warn("could not record rejections", "error", err)
	}
}

// sendOTLPSuccess answers in the request's encoding. With no message, partial_success is left unset.
func sendOTLPSuccess(c *fiber.Ctx, rejected int, message string) error {
	if mediaType(c) == protobufType {
		const partialSuccess, rejectedSpans, errorMessage = 1, 1, 2
		var body []byte
		if message != "" {
			count := binary.AppendUvarint([]byte{rejectedSpans << 3}, uint64(rejected))
			body = appendProtobufField(nil, partialSuccess, string(appendProtobufField(count, errorMessage, message)))
		}
		c.Set(fiber.HeaderContentType, protobufType)
		return c.Send(body)
	}
	var reply struct {
		PartialSuccess struct {
			Rejected int    `json:"rejectedSpans,string"`
			Message  string `json:"errorMessage"`
		} `json:"partialSuccess,omitzero"`
	}
	reply.PartialSuccess.Rejected, reply.PartialSuccess.Message = rejected, message
	return c.JSON(reply)
}

// sendOTLPError answers a failed request under /v1 with a google.rpc.Status.
func sendOTLPError(c *fiber.Ctx, status int, message string) error {
	// Senders drop their data after a 500, and try again after a 503.
	if status == http.StatusInternalServerError {
		status = http.StatusServiceUnavailable
		c.Set(fiber.HeaderRetryAfter, retryAfterSeconds)
	}
	if c.Status(status); mediaType(c) == protobufType {
		const messageField = 2
		c.Set(fiber.HeaderContentType, protobufType)
		return c.Send(appendProtobufField(nil, messageField, message))
	}
	return c.JSON(struct {
		Message string `json:"message"`
	}{message})
}

// appendProtobufField writes a string or a message. The generated types for these replies would link in gRPC.
func appendProtobufField(dst []byte, number byte, value string) []byte {
	const lengthDelimited = 2
	dst = binary.AppendUvarint(append(dst, number<<3|lengthDelimited), uint64(len(value)))
	return append(dst, value...)
}
