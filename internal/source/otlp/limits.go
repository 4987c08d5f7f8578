package otlp

import (
	"errors"
	"fmt"
	"io"

	"github.com/go-faster/jx"
	"google.golang.org/protobuf/encoding/protowire"
)

// pdata makes hundreds of bytes of a span that takes two on the wire, so a request is measured first.
const (
	maxDepth = 128
	// maxParts counts spans, events, attributes and values alike.
	maxParts = 2_000_000
)

var (
	errTooDeep  = fmt.Errorf("an attribute's value is nested more than %d deep", maxDepth)
	errTooLarge = fmt.Errorf("more than %d spans, attributes and values in one request: send smaller batches", maxParts)
	errNotJSON  = errors.New("not a single, whole JSON document")
)

// messageType is a protobuf message of the trace export that can hold others.
type messageType int

const (
	noMessage messageType = iota
	exportRequest
	resourceSpans
	resourceMessage
	scopeSpans
	scopeMessage
	spanMessage
	eventMessage
	linkMessage
	keyValue
	anyValue
	arrayValue
	keyValueList
	leafMessage
)

// child returns the type of a message's field, by the numbers of opentelemetry-proto.
func (m messageType) child(number protowire.Number) messageType {
	type field struct {
		in     messageType
		number protowire.Number
	}
	switch (field{m, number}) {
	case field{exportRequest, 1}:
		return resourceSpans
	case field{resourceSpans, 1}:
		return resourceMessage
	case field{resourceSpans, 2}, field{resourceSpans, 1000}:
		return scopeSpans
	case field{resourceMessage, 3}:
		return leafMessage
	case field{scopeSpans, 1}:
		return scopeMessage
	case field{scopeSpans, 2}:
		return spanMessage
	case field{spanMessage, 11}:
		return eventMessage
	case field{spanMessage, 13}:
		return linkMessage
	case field{resourceMessage, 1}, field{scopeMessage, 3}, field{spanMessage, 9}, field{eventMessage, 3},
		field{linkMessage, 4}, field{keyValueList, 1}:
		return keyValue
	case field{keyValue, 2}, field{arrayValue, 1}:
		return anyValue
	case field{anyValue, 5}:
		return arrayValue
	case field{anyValue, 6}:
		return keyValueList
	}
	return noMessage
}

// gauge counts the parts of one request.
type gauge struct{ parts int }

func (g *gauge) enter(depth int) error {
	if depth > maxDepth {
		return errTooDeep
	}
	g.parts++
	if g.parts > maxParts {
		return errTooLarge
	}
	return nil
}

func (g *gauge) protobuf(data []byte, m messageType, depth int) error {
	err := g.enter(depth)
	for len(data) > 0 && err == nil {
		number, kind, tag := protowire.ConsumeTag(data)
		if tag < 0 {
			return protowire.ParseError(tag)
		}
		length := protowire.ConsumeFieldValue(number, kind, data[tag:])
		if length < 0 {
			return protowire.ParseError(length)
		}
		if child := m.child(number); child != noMessage && kind == protowire.BytesType {
			value, _ := protowire.ConsumeBytes(data[tag:])
			err = g.protobuf(value, child, depth+1)
		}
		data = data[tag+length:]
	}
	return err
}

// json also checks that the document is whole and alone: pdata would drop whatever follows it.
func (g *gauge) json(data []byte) error {
	d := jx.DecodeBytes(data)
	err := g.jsonValue(d, 0)
	switch {
	case errors.Is(err, errTooDeep):
		return errTooDeep
	case errors.Is(err, errTooLarge):
		return errTooLarge
	case err != nil || !errors.Is(d.Skip(), io.EOF):
		return errNotJSON
	}
	return nil
}

func (g *gauge) jsonValue(d *jx.Decoder, depth int) error {
	kind := d.Next()
	if kind == jx.String || kind == jx.Number || kind == jx.Bool {
		return d.Skip()
	}
	if err := g.enter(depth); err != nil {
		return err
	}
	switch kind {
	case jx.Object:
		return d.ObjBytes(func(d *jx.Decoder, _ []byte) error { return g.jsonValue(d, depth+1) })
	case jx.Array:
		return d.Arr(func(d *jx.Decoder) error { return g.jsonValue(d, depth+1) })
	}
	return d.Skip()
}
