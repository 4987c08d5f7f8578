package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// dialect writes an answer as one maker's API does.
type dialect func(w http.ResponseWriter, a answer)

// object is JSON on its way out.
type object = map[string]any

func dialectOf(path string) (d dialect, known bool) {
	for suffix, d := range map[string]dialect{
		"/v1/messages": anthropicMessages, "/v1/responses": openAIResponses, "/v1/chat/completions": openAIChat,
		":streamGenerateContent": geminiStream, ":generateContent": geminiWhole,
	} {
		if strings.HasSuffix(path, suffix) {
			return d, true
		}
	}
	return nil, false
}

func jsonText(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// stream writes server-sent events. One that has a type is named for it.
func stream(w http.ResponseWriter, events ...object) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if name, named := event["type"]; named {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n\n", jsonText(event))
	}
}

func anthropicMessages(w http.ResponseWriter, a answer) {
	block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": a.text}, "end_turn"
	if a.call.name != "" {
		block = object{"type": "tool_use", "id": a.id, "name": a.call.name, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": jsonText(a.call.args)}, "tool_use"
	}
	usage := object{"input_tokens": a.tokens, "output_tokens": 5}
	stream(w,
		object{"type": "message_start", "message": object{
			"id": "msg_" + a.id[len("call_"):], "type": "message", "role": "assistant", "model": "scripted", "content": []any{}, "usage": usage,
		}},
		object{"type": "content_block_start", "index": 0, "content_block": block},
		object{"type": "content_block_delta", "index": 0, "delta": delta},
		object{"type": "content_block_stop", "index": 0},
		object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage},
		object{"type": "message_stop"},
	)
}

func openAIResponses(w http.ResponseWriter, a answer) {
	item := object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": a.text}}}
	if a.call.name != "" {
		item = object{"type": "function_call", "call_id": a.id, "name": a.call.name, "arguments": jsonText(a.call.args)}
	}
	if a.call.namespace != "" {
		item["namespace"] = a.call.namespace
	}
	usage := object{"input_tokens": a.tokens, "output_tokens": 5, "total_tokens": a.tokens + 5}
	stream(w,
		object{"type": "response.created", "response": object{"id": "response"}},
		object{"type": "response.output_item.done", "item": item},
		object{"type": "response.completed", "response": object{"id": "response", "usage": usage}},
	)
}

func openAIChat(w http.ResponseWriter, a answer) {
	delta, finish := object{"role": "assistant", "content": a.text}, "stop"
	if a.call.name != "" {
		function := object{"name": a.call.name, "arguments": jsonText(a.call.args)}
		delta["tool_calls"], finish = []object{{"index": 0, "id": a.id, "type": "function", "function": function}}, "tool_calls"
	}
	chunk := func(choice, usage object) object {
		return object{"id": "chat", "object": "chat.completion.chunk", "created": 1, "model": "scripted", "choices": []object{choice}, "usage": usage}
	}
	stream(w,
		chunk(object{"index": 0, "delta": delta}, nil),
		chunk(object{"index": 0, "delta": object{}, "finish_reason": finish},
			object{"prompt_tokens": a.tokens, "completion_tokens": 5, "total_tokens": a.tokens + 5}),
	)
	fmt.Fprint(w, "data: [DONE]\n\n")
}

func geminiStream(w http.ResponseWriter, a answer) { stream(w, geminiResponse(a)) }

func geminiWhole(w http.ResponseWriter, a answer) {
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprint(w, jsonText(geminiResponse(a)))
}

func geminiResponse(a answer) object {
	part := object{"text": a.text}
	if a.call.name != "" {
		part = object{"functionCall": object{"id": a.id, "name": a.call.name, "args": a.call.args}}
	}
	return object{
		"candidates":    []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": a.tokens, "candidatesTokenCount": 5, "totalTokenCount": a.tokens + 5},
	}
}
