package codex

import (
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/go-faster/jx"

	"github.com/skilltriage/skilltriage/internal/core/run"

	"github.com/skilltriage/skilltriage/internal/source"
)

// envelope is one line of a rollout, with its payload not yet decoded.
type envelope struct {
	kind string
	time time.Time
	// ordinal is -1 in a legacy file.
	ordinal int64
	payload []byte
	// subkind is the payload's own type.
	subkind string
}

func parseEnvelope(line []byte) (envelope, error) {
	e := envelope{ordinal: -1}
	decoder := jx.DecodeBytes(line)
	err := decoder.ObjBytes(func(d *jx.Decoder, key []byte) (err error) {
		switch name := string(key); {
		case name == "type":
			e.kind, err = d.Str()
		case name == "timestamp":
			var stamp jx.Raw
			stamp, err = d.Raw()
			e.time, _ = run.ParseTime(strings.Trim(string(stamp), `" `))
		case name == "ordinal" && d.Next() == jx.Number:
			e.ordinal, err = d.Int64()
		case name == "payload":
			e.payload, err = d.Raw()
		default:
			err = d.Skip()
		}
		return err
	})
	if err != nil || decoder.Next() != jx.Invalid {
		return e, source.ErrMalformed
	}
	e.subkind = payloadType(e.payload)
	return e, nil
}

func payloadType(payload []byte) string {
	d := jx.DecodeBytes(payload)
	members, err := d.ObjIter()
	for err == nil && members.Next() {
		if string(members.Key()) == "type" {
			kind, _ := d.Str()
			return kind
		}
		err = d.Skip()
	}
	return ""
}

// decode fills in a T from JSON. Codex changes its fields' types between versions, so one that does not fit stays zero.
func decode[T any](data []byte) (v T) {
	var mismatch *json.UnmarshalTypeError
	if err := json.Unmarshal(data, &v); err != nil && !errors.As(err, &mismatch) {
		return *new(T)
	}
	return v
}

type sessionMeta struct {
	ID          string `json:"id"`
	SessionID   string `json:"session_id"`
	Cwd         string `json:"cwd"`
	HistoryMode string `json:"history_mode"`
	ForkedFrom  string `json:"forked_from_id"`
	OwnStart    *int64 `json:"subagent_history_start_ordinal"`
	AgentRole   string `json:"agent_role"`
	Git         struct {
		Remote string `json:"repository_url"`
	} `json:"git"`
	Source struct {
		Subagent json.RawMessage `json:"subagent"`
	} `json:"source"`
	// HistoryBase is set on a fork that refers to its parent's lines without copying them.
	HistoryBase *struct {
		End int64 `json:"end_ordinal_exclusive"`
	} `json:"history_base"`
}

// parentThread returns the thread that spawned this one as a subagent, if one did.
func (m sessionMeta) parentThread() string {
	return decode[struct {
		Spawn struct {
			Parent string `json:"parent_thread_id"`
		} `json:"thread_spawn"`
	}](m.Source.Subagent).Spawn.Parent
}

type turnContext struct {
	Cwd   string `json:"cwd"`
	Model string `json:"model"`
}

type worldState struct {
	State struct {
		Skills struct {
			Body  string `json:"body"`
			Shown *bool  `json:"includeInstructions"`
		} `json:"host_skills"`
	} `json:"state"`
}

type compaction struct {
	History []responseItem `json:"replacement_history"`
}

// responseItem is something that the model saw or wrote.
type responseItem struct {
	Type      string   `json:"type"`
	Role      string   `json:"role"`
	Phase     string   `json:"phase"`
	Content   parts    `json:"content"`
	CallID    string   `json:"call_id"`
	Name      string   `json:"name"`
	Namespace string   `json:"namespace"`
	Arguments jsonText `json:"arguments"`
	Input     string   `json:"input"`
	Output    parts    `json:"output"`
	Action    jsonText `json:"action"`
	Status    string   `json:"status"`
}

// arguments are those that matter of any tool.
type arguments struct {
	Cmd        commandLine `json:"cmd"`
	Command    commandLine `json:"command"`
	Workdir    string      `json:"workdir"`
	WorkingDir string      `json:"working_directory"`
	Path       string      `json:"path"`
	FilePath   string      `json:"file_path"`
	Input      string      `json:"input"`
	SessionID  identifier  `json:"session_id"`
	CellID     identifier  `json:"cell_id"`
	Chars      string      `json:"chars"`
	AgentType  string      `json:"agent_type"`
	TaskName   string      `json:"task_name"`
}

// event is a step in the life of a turn. A legacy event has on itself what a paginated one has on its item.
type event struct {
	item
	TurnID    string   `json:"turn_id"`
	Message   string   `json:"message"`
	LastReply *string  `json:"last_agent_message"`
	Error     jsonText `json:"error"`
	Turns     int      `json:"num_turns"`
	StartedAt int64    `json:"started_at_ms"`
	Item      item     `json:"item"`
}

type item struct {
	Type    string `json:"type"`
	ID      string `json:"id"`
	CallID  string `json:"call_id"`
	Content parts  `json:"content"`
	Status  string `json:"status"`
	Success *bool  `json:"success"`

	Command  commandLine `json:"command"`
	Cwd      string      `json:"cwd"`
	Source   string      `json:"source"`
	Output   string      `json:"aggregated_output"`
	Exit     *int        `json:"exit_code"`
	Duration *struct {
		Secs  int `json:"secs"`
		Nanos int `json:"nanos"`
	} `json:"duration"`

	Changes map[string]struct {
		Type    string `json:"type"`
		Content string `json:"content"`
		Diff    string `json:"unified_diff"`
	} `json:"changes"`

	mcpTool
	Invocation mcpTool `json:"invocation"`
	Result     struct {
		Ok *struct {
			IsError bool `json:"isError"`
		} `json:"Ok"`
		Err *string `json:"Err"`
	} `json:"result"`
}

type mcpTool struct {
	Server    string   `json:"server"`
	Tool      string   `json:"tool"`
	Arguments jsonText `json:"arguments"`
}

// parts are the texts of a list of content parts, or a string by itself.
type parts []string

func (p *parts) UnmarshalJSON(data []byte) error {
	d := jx.DecodeBytes(data)
	switch d.Next() {
	case jx.String:
		text, err := d.Str()
		*p = append(*p, text)
		return err
	case jx.Array:
		return d.Arr(p.addPart)
	case jx.Object:
		return p.addPart(d)
	}
	return nil
}

func (p *parts) addPart(d *jx.Decoder) error {
	if d.Next() != jx.Object {
		return d.Skip()
	}
	return d.ObjBytes(func(d *jx.Decoder, key []byte) error {
		if name := string(key); (name != "text" && name != "content") || d.Next() != jx.String {
			return d.Skip()
		}
		text, err := d.Str()
		*p = append(*p, text)
		return err
	})
}

func (p parts) joined() string { return strings.Join(p, "\n") }

// commandLine is a shell line, given as one or as an argument vector.
type commandLine string

func (c *commandLine) UnmarshalJSON(data []byte) error {
	switch argv := decode[[]string](data); {
	case len(argv) == 2 && argv[0] == patchTool:
		*c = commandLine(argv[1])
	case len(argv) > 0:
		*c = commandLine(source.ShellLine(argv))
	default:
		*c = commandLine(decode[string](data))
	}
	return nil
}

// identifier is a number that is sometimes in quotes.
type identifier string

func (i *identifier) UnmarshalJSON(data []byte) error {
	if text := string(data); text != "null" {
		*i = identifier(strings.Trim(text, `"`))
	}
	return nil
}

// jsonText is a JSON value, given as itself or inside a string.
type jsonText string

func (t *jsonText) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case 'n':
	case '"':
		*t = jsonText(decode[string](data))
	default:
		*t = jsonText(data)
	}
	return nil
}
