package web

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"github.com/gofiber/fiber/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// decodeJSON reads the body, as a file is really saved, into dest. An error names the field.
func decodeJSON(c *fiber.Ctx, dest any) error {
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), rawBody(c))
	if err == nil {
		err = json.Unmarshal(text, dest)
	}
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && e.Field != "" {
		return badRequest("%s: a JSON %s does not fit here", e.Field, e.Value)
	} else if ok {
		return badRequest("the body is a JSON %s, which this route does not take", e.Value)
	} else if err != nil {
		return badRequest("the body is not valid JSON: %v", err)
	}
	return nil
}

// looseText is a string that may be sent as a number, such as the version 2 or a Unix time.
type looseText string

func (t *looseText) UnmarshalJSON(data []byte) error {
	if strings.ContainsRune("-0123456789", rune(data[0])) {
		*t = looseText(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(t))
}

// oneOrMany is a list that may be sent as its one element.
type oneOrMany[T any] []T

func (l *oneOrMany[T]) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("[")) || string(data) == "null" {
		return json.Unmarshal(data, (*[]T)(l))
	}
	*l = make([]T, 1)
	return json.Unmarshal(data, &(*l)[0])
}
