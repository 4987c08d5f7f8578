package web

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/gofiber/fiber/v2"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/redact"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/ingest"
)

// maxRemarks bounds the reply to a body that is wrong throughout.
const maxRemarks = 10_000

// Tiny records swell a hundredfold in memory, so each list item counts as itemBytes of body, and a run as runItems items.
const (
	maxItems  = 2_000_000
	itemBytes = maxBodyBytes / maxItems
	runItems  = 10
)

var errTooManyItems = fiber.NewError(http.StatusRequestEntityTooLarge,
	fmt.Sprintf("The body has over %d tool calls and other list items, counting a run as %d. Send it in smaller parts.", maxItems, runItems))

func (s *Server) mountIngest(r router) {
	r.Post(api.RunsRoute, s.postRuns, "replace")
	r.Post(api.RejectionsRoute, s.postRejections)
	r.Post(api.ReportsRoute, s.postReport)
	r.Delete(api.ReportRoute, s.deleteReport)
	r.Get(api.StatusRoute, s.status)
}

// runsReply is a reply in the making.
type runsReply struct {
	api.RunsReply
	// lines holds the line of each good record.
	lines []int
}

func (s *Server) postRuns(c *fiber.Ctx) error {
	add := s.writer.AddRuns
	replace, err := strconv.ParseBool(c.Query("replace", "false"))
	switch {
	case err != nil:
		return badRequest("parameter replace: want true or false")
	case replace && visitorOf(c).role != roleAdmin:
		return fiber.NewError(http.StatusForbidden, "Replacing runs whatever their revision needs the token that allows everything.")
	case replace:
		add = s.writer.ReplaceRuns
	}
	reply := runsReply{RunsReply: api.RunsReply{Rejected: []api.RejectedLine{}, Warnings: []string{}}}
	records, rejections, err := reply.read(rawBody(c), shareOf(c))
	if err != nil {
		return err
	}
	result, err := add(c.UserContext(), records)
	if err != nil {
		return fmt.Errorf("store runs: %w", err)
	}
	for _, place := range result.Failed {
		rejections = append(rejections, rejectionOf(records[place].Attributes["runtime"], ingest.FailedReason))
	}
	s.reject(c.UserContext(), rejections)
	reply.note(result)
	if reply.Accepted == 0 {
		c.Status(http.StatusBadRequest)
		reply.Error = "the body holds no record"
		if len(reply.Rejected) > 0 {
			reply.Error = fmt.Sprintf("no record is good; line %d: %s", reply.Rejected[0].Line, reply.Rejected[0].Error)
		}
	}
	return c.JSON(reply)
}

// note says what became of the good records.
func (reply *runsReply) note(result ingest.Result) {
	reply.Accepted = len(reply.lines) - len(result.Failed)
	reply.SampledOut, reply.Deleted = len(result.SampledOut), len(result.Deleted)
	for _, place := range result.Failed {
		reply.Rejected = append(reply.Rejected, api.RejectedLine{Line: reply.lines[place], Error: ingest.FailedReason})
	}
	for _, o := range result.Outdated {
		reply.Outdated = append(reply.Outdated, api.OutdatedLine{Line: reply.lines[o.Place], RunID: o.ID, Revision: o.Revision, Stored: o.Kept})
	}
	for _, id := range result.Deleted {
		reply.Warnings = append(reply.Warnings, fmt.Sprintf("run %q was deleted, and is not stored again", id))
	}
}

// read returns the body's good records, and notes in the reply what was wrong with the others.
func (reply *runsReply) read(body []byte, room *share) (records []run.Record, rejections []ingest.Rejection, err error) {
	reader := run.NewReader(bytes.NewReader(body))
	// Most bodies have a record on each line. The bound keeps a body of empty lines from taking room.
	records = make([]run.Record, 0, min(bytes.Count(body, []byte("\n"))+1, len(body)>>10))
	for items := 0; ; {
		entry, err := reader.Next()
		switch {
		case errors.Is(err, io.EOF):
			return records, rejections, nil
		case err != nil:
			return nil, nil, badRequest("read the body: %v", err)
		case entry.Err != nil && len(reply.Rejected) == maxRemarks:
			return nil, nil, badRequest("over %d records are bad, so none was stored; line %d: %s", maxRemarks, reply.Rejected[0].Line, reply.Rejected[0].Error)
		case entry.Err != nil:
			reply.Rejected = append(reply.Rejected, api.RejectedLine{Line: entry.Line, Error: entry.Err.Error()})
			rejections = append(rejections, rejectionOf(entry.Runtime, entry.Err.Error()))
			continue
		}
		items += runItems + entry.Record.Items()
		if items > maxItems {
			return nil, nil, errTooManyItems
		} else if !room.growTo(items * itemBytes) {
			return nil, nil, errBusy
		}
		records, reply.lines = append(records, entry.Record), append(reply.lines, entry.Line)
		for _, warning := range entry.Warnings[:min(len(entry.Warnings), maxRemarks-len(reply.Warnings))] {
			reply.Warnings = append(reply.Warnings, fmt.Sprintf("line %d: %s", entry.Line, warning))
		}
	}
}

// rejectionOf cuts and redacts the runtime's name, which comes from a record that passed no check.
func rejectionOf(runtime, reason string) ingest.Rejection {
	runtime = redact.Text(runtime)
	return ingest.Rejection{Runtime: strings.ToValidUTF8(runtime[:min(len(runtime), maxNameBytes)], ""), Reason: reason}
}

// postRejections counts the records that a client turned away itself, so that the sources page shows them too.
func (s *Server) postRejections(c *fiber.Ctx) error {
	var sent oneOrMany[api.SentRejection]
	if err := decodeJSON(c, &sent); err != nil {
		return err
	}
	if len(sent) > maxRemarks {
		return badRequest("send up to %d rejections at a time", maxRemarks)
	}
	rejections := make([]ingest.Rejection, len(sent))
	for i, r := range sent {
		if r.Reason == "" {
			return badRequest("rejection %d: reason is missing", i+1)
		}
		rejections[i] = rejectionOf(r.Runtime, r.Reason)
	}
	if err := s.writer.Reject(c.UserContext(), rejections); err != nil {
		return fmt.Errorf("store rejections: %w", err)
	}
	return c.JSON(api.Accepted{Accepted: len(rejections)})
}

func (s *Server) postReport(c *fiber.Ctx) error {
	var sent struct {
		RunID looseText       `json:"run_id"`
		Skill string          `json:"skill"`
		Note  string          `json:"note"`
		Kind  triage.MarkKind `json:"kind"`
	}
	if err := decodeJSON(c, &sent); err != nil {
		return err
	}
	mark, err := s.addMark(c, triage.Mark{
		RunID: string(sent.RunID), Kind: cmp.Or(sent.Kind, triage.MarkReport), Skill: sent.Skill, Note: sent.Note,
	})
	if err != nil {
		return err
	}
	return c.JSON(mark)
}

func (s *Server) deleteReport(c *fiber.Ctx) error {
	id, err := pathParam(c, "id")
	if err != nil {
		return err
	}
	if err := s.writer.RemoveMark(c.UserContext(), id, c.Params("report")); err != nil {
		return err
	}
	return c.SendStatus(http.StatusNoContent)
}

func (s *Server) status(c *fiber.Ctx) error {
	var reply api.Status
	var err error
	reply.Runs, err = s.query.StoredRuns(c.UserContext())
	if err != nil {
		return fmt.Errorf("count runs: %w", err)
	}
	reply.Rejudging, reply.Erasing = s.writer.Progress().Left(), s.writer.Erasing()
	return c.JSON(reply)
}
