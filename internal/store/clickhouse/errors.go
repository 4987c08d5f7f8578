package clickhouse

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"

	ch "github.com/ClickHouse/clickhouse-go/v2"
)

// ErrUnavailable marks a failure that says nothing about the statement: the same one may work in a moment.
var ErrUnavailable = errors.New("ClickHouse is unavailable")

// ErrDiskFull marks a write that failed for lack of space. Reads still work, and so will the write once there is room.
var ErrDiskFull = errors.New("ClickHouse's disk is full")

// ClickHouse's error codes.
const (
	codeReadAfterEOF        = 32
	codeTableExists         = 57
	codeTooManyQueries      = 202
	codeSocketTimeout       = 209
	codeNetworkError        = 210
	codeAborted             = 236
	codeMemoryLimit         = 241
	codeTableReadOnly       = 242
	codeNotEnoughSpace      = 243
	codeTooManyParts        = 252
	codeAllConnectionsFail  = 279
	codeQueryWasCancelled   = 394
	codeNoRemoteShardsFound = 519
)

func hasCode(err error, codes ...int32) bool {
	exception, ok := errors.AsType[*ch.Exception](err)
	return ok && slices.Contains(codes, exception.Code)
}

// lacksSpace also knows the system's own refusal, which ClickHouse passes on under the code of whatever call met it.
func lacksSpace(err error) bool {
	exception, ok := errors.AsType[*ch.Exception](err)
	return ok && (exception.Code == codeNotEnoughSpace ||
		strings.Contains(exception.Message, "No space left on device") || strings.Contains(exception.Message, "quota exceeded"))
}

func classify(err error) error {
	if err == nil || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	if lacksSpace(err) {
		return fmt.Errorf("%w: %w", ErrDiskFull, err)
	}
	_, network := errors.AsType[net.Error](err)
	if network || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, driver.ErrBadConn) || errors.Is(err, ch.ErrAcquireConnTimeout) ||
		hasCode(err, codeReadAfterEOF, codeTooManyQueries, codeSocketTimeout, codeNetworkError, codeAborted, codeMemoryLimit,
			codeTableReadOnly, codeTooManyParts, codeAllConnectionsFail, codeQueryWasCancelled, codeNoRemoteShardsFound) {
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return err
}
