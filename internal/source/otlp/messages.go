package otlp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// timeStamp is what Copilot CLI puts before a request.
var timeStamp = regexp.MustCompile(`\A\s*<current_datetime>[^<]*</current_datetime>`)

// conversation is the messages that went into a model or an agent, and those that came out.
type conversation struct{ in, out []message }

// message has the shape of the GenAI conventions, of Google's API, or of a chat completion.
type message struct {
	Role    string  `json:"role"`
	Parts   content `json:"parts"`
	Content content `json:"content"`
}

func (m message) text() string { return string(cmp.Or(m.Parts, m.Content)) }

// content is the text of a string, of a list of parts, or of an object that has parts.
type content string

// UnmarshalJSON leaves out parts that are not text, and shapes that it does not know.
func (c *content) UnmarshalJSON(data []byte) error {
	type part struct {
		Type    string `json:"type"`
		Content string `json:"content"`
		Text    string `json:"text"`
		Thought bool   `json:"thought"`
	}
	var holder struct {
		Parts []part `json:"parts"`
	}
	switch data[0] {
	case '"':
		return json.Unmarshal(data, (*string)(c))
	case '[':
		decodeLoosely(string(data), &holder.Parts)
	case '{':
		decodeLoosely(string(data), &holder)
	}
	var texts []string
	for _, p := range holder.Parts {
		if text := cmp.Or(p.Content, p.Text); text != "" && !p.Thought && (p.Type == "" || p.Type == "text") {
			texts = append(texts, text)
		}
	}
	*c = content(strings.Join(texts, "\n"))
	return nil
}

// decodeLoosely fills in what fits of v. Content may be cut short or of another shape, and is then unknown.
func decodeLoosely(text string, v any) {
	if text != "" {
		_ = json.Unmarshal([]byte(text), v)
	}
}

// partsText returns the text of a JSON list of parts. Anything else is text already.
func partsText(text string) string {
	var c content
	decodeLoosely(text, &c)
	return cmp.Or(string(c), text)
}

func readMessages(attrs attributes, kind Kind) conversation {
	var talk conversation
	decodeLoosely(attrs.text("gen_ai.input.messages"), &talk.in)
	decodeLoosely(attrs.text("gen_ai.output.messages"), &talk.out)
	switch {
	case len(talk.in)+len(talk.out) > 0:
		return talk
	case attrs.text("gcp.vertex.agent.llm_request") != "":
		return adkMessages(attrs)
	case kind == Model:
		return conversation{flatMessages(attrs, "llm.input_messages"), flatMessages(attrs, "llm.output_messages")}
	}
	return conversation{plainValue(attrs, "input", "user"), plainValue(attrs, "output", "assistant")}
}

func adkMessages(attrs attributes) conversation {
	var request struct {
		Contents []message `json:"contents"`
		Config   struct {
			JS     content `json:"systemInstruction"`
			Python content `json:"system_instruction"`
		} `json:"config"`
	}
	var response struct {
		Content message `json:"content"`
	}
	decodeLoosely(attrs.text("gcp.vertex.agent.llm_request"), &request)
	decodeLoosely(attrs.text("gcp.vertex.agent.llm_response"), &response)
	system := message{Role: "system", Content: cmp.Or(request.Config.JS, request.Config.Python)}
	return conversation{append(request.Contents, system), []message{response.Content}}
}

// flatMessages reads OpenInference's messages, which have an attribute for each field.
func flatMessages(attrs attributes, prefix string) []message {
	var messages []message
	for i := 0; ; i++ {
		key := fmt.Sprintf("%s.%d.message.", prefix, i)
		role := attrs.text(key + "role")
		if role == "" {
			return messages
		}
		text := attrs.text(key+"content", key+"contents.0.message_content.text")
		messages = append(messages, message{Role: role, Content: content(text)})
	}
}

// plainValue reads OpenInference's input or output of an agent, unless it is a dump of the agent's state.
func plainValue(attrs attributes, side, role string) []message {
	if attrs.text(side+".mime_type") == "application/json" {
		return nil
	}
	return []message{{Role: role, Content: content(attrs.text(side + ".value"))}}
}

// request returns the last thing that the user said. What comes before it is the history of earlier turns.
func (c conversation) request() string {
	for _, m := range slices.Backward(c.in) {
		if text := m.text(); m.Role == "user" && text != "" {
			return strings.TrimSpace(text[len(timeStamp.FindString(text)):])
		}
	}
	return ""
}

func (c conversation) reply() string {
	for _, m := range slices.Backward(c.out) {
		if text := m.text(); m.Role != "user" && m.Role != "tool" && text != "" {
			return text
		}
	}
	return ""
}

func (c conversation) system() string {
	var text strings.Builder
	for _, m := range c.in {
		if m.Role == "system" || m.Role == "developer" {
			text.WriteString(m.text())
		}
	}
	return text.String()
}
