package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/skilltriage/skilltriage/internal/api"
)

// A batch stays far below the server's 64 MB, so that a retry is cheap. One larger record goes alone.
const (
	maxBatchBytes = 8 << 20
	maxBatchRuns  = 5000
)

// Batch gathers run records for one request. The zero value is empty.
type Batch struct {
	// Replace has the records replace the stored runs whatever revisions those have.
	Replace bool

	body    bytes.Buffer
	zip     *gzip.Writer
	size    int
	origins []string
}

// Fits reports whether a record may be added without sending the batch first.
func (b *Batch) Fits(record []byte) bool {
	return len(b.origins) == 0 || len(b.origins) < maxBatchRuns && b.size+len(record) <= maxBatchBytes
}

// Add adds a record, which is one line of JSON with its line end. Remarks about it will carry its origin.
func (b *Batch) Add(record []byte, origin string) {
	// The level is valid and the destination is memory, so neither call fails.
	if b.zip == nil {
		b.zip, _ = gzip.NewWriterLevel(&b.body, gzip.BestSpeed)
	}
	_, _ = b.zip.Write(record)
	b.size += len(record)
	b.origins = append(b.origins, origin)
}

// Remark is something that the server said about a record. Origin is empty if it did not say which.
type Remark struct {
	Origin, Text string
}

// Receipt is the server's answer to a batch.
type Receipt struct {
	// SampledOut and Deleted count the accepted records that the server did not store: its sampling left them out, or
	// their runs had been deleted.
	SampledOut, Deleted int
	Rejected, Warnings  []Remark
	// Outdated are the records that the server dropped for their lower revision. Each text is the run's id.
	Outdated []Remark
}

// SendRuns sends the batch, if it holds anything, and empties it. Rejected records are no error, even if all are.
func (c *Client) SendRuns(ctx context.Context, b *Batch) (Receipt, error) {
	if len(b.origins) == 0 {
		return Receipt{}, nil
	}
	defer func() { *b = Batch{Replace: b.Replace} }()
	if err := b.zip.Close(); err != nil {
		return Receipt{}, err
	}
	// A reply that does not say how many it accepted is another program's.
	reply := api.RunsReply{Accepted: -1}
	path := api.RunsRoute.Path()
	if b.Replace {
		path += "?replace=true"
	}
	err := c.Call(ctx, http.MethodPost, path, Raw{"application/x-ndjson", "gzip", b.body.Bytes()}, &reply)
	if refused, ok := errors.AsType[*Error](err); ok && refused.Status == http.StatusBadRequest &&
		json.Unmarshal(refused.Body, &reply) == nil && len(reply.Rejected) > 0 {
		return b.receipt(reply), nil
	}
	if err == nil && reply.Accepted < 0 {
		err = fmt.Errorf("%s does not answer like a skilltriage server", c.base.Redacted())
	}
	return b.receipt(reply), err
}

// receipt turns the reply's line numbers, which are those of the request, into the records' origins.
func (b *Batch) receipt(reply api.RunsReply) Receipt {
	origin := func(line int) string {
		if line < 1 || line > len(b.origins) {
			return ""
		}
		return b.origins[line-1]
	}
	receipt := Receipt{SampledOut: reply.SampledOut, Deleted: reply.Deleted}
	for _, rejected := range reply.Rejected {
		receipt.Rejected = append(receipt.Rejected, Remark{origin(rejected.Line), rejected.Error})
	}
	for _, outdated := range reply.Outdated {
		receipt.Outdated = append(receipt.Outdated, Remark{origin(outdated.Line), outdated.RunID})
	}
	for _, warning := range reply.Warnings {
		remark := Remark{Text: warning}
		number, text, _ := strings.Cut(strings.TrimPrefix(warning, "line "), ": ")
		if line, err := strconv.Atoi(number); err == nil {
			remark = Remark{origin(line), text}
		}
		receipt.Warnings = append(receipt.Warnings, remark)
	}
	return receipt
}

// SendRejections has the server count records that never reached it.
func (c *Client) SendRejections(ctx context.Context, rejections []api.SentRejection) error {
	if len(rejections) == 0 {
		return nil
	}
	return c.Call(ctx, http.MethodPost, api.RejectionsRoute.Path(), rejections, nil)
}
