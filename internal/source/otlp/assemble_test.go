package otlp_test

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/source"
	"github.com/skilltriage/skilltriage/internal/source/otlp"
)

func TestATraceHasARunForEachRequest(t *testing.T) {
	asked := func(id uint64, name, request string) span { return agent(id, 1, name, input, said("user", request)) }
	var got []string
	for _, r := range assemble(span{id: 1}, asked(2, "a", "one"), asked(3, "b", "one"), tool(9, 3, "late"), asked(5, "a", "two"), tool(6, 99, "orphan")) {
		got = append(got, strings.Join([]string{r.ID, r.SessionID, r.Request, r.Calls[0].Name, r.Calls[0].Agent}, " "))
	}
	if diff := cmp.Diff([]string{traceID + " " + traceID + " one late b", traceID + "-2 " + traceID + " two orphan "}, got); diff != "" {
		t.Error(diff)
	}
	if records := assemble(span{id: 1}, operation("chat", 2, 1, nil)); records != nil {
		t.Errorf("a trace with no agent and no tool gave %d runs", len(records))
	}
}

// randomTrace has any shape: several roots, missing parents, loops, and spans that start together.
func randomTrace(random *rand.Rand) []otlp.Span {
	n := 1 + random.Uint64N(14)
	var spans []span
	for id := uint64(1); id <= n; id++ {
		parent, word := random.Uint64N(id+2)*random.Uint64N(2), strconv.Itoa(random.IntN(3))
		spans = append(spans, []span{
			{id: id, parent: parent},
			agent(id, parent, strconv.Itoa(random.IntN(2)), input, said("user", word), "gen_ai.conversation.id", word),
			agent(id, parent, "a", skillName, word, "gen_ai.skill.version", strconv.Itoa(int(id))),
			operation("invoke_workflow", id, parent, nil),
			operation("chat", id, parent, []any{"gen_ai.request.model", word, "gen_ai.system_instructions", offer}),
			tool(id, parent, "skill", skillName, word, result, body),
			tool(id, parent, "bash", arguments, word, "process.exit.code", 1),
		}[random.IntN(7)])
	}
	extracted := otlp.Extract(export(nil, spans...)).Traces[0].Spans
	for i := range extracted {
		extracted[i].Start = 1 + random.Int64N(5)
	}
	return extracted
}

func TestOrderRepetitionAndStorageChangeNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		spans := randomTrace(random)
		want := otlp.Assemble(otlp.Trace{ID: traceID, Spans: spans})

		var sent []otlp.Span
		stored, _ := json.Marshal(slices.Concat(spans, spans[random.IntN(len(spans)):]))
		must(json.Unmarshal(stored, &sent))
		random.Shuffle(len(sent), func(i, j int) { sent[i], sent[j] = sent[j], sent[i] })

		// The runs are kept as the server keeps them while the spans come one by one.
		var kept []*run.Record
		for n := range sent {
			for i, r := range otlp.Assemble(otlp.Trace{ID: traceID, Spans: sent[:n+1]}) {
				if i == len(kept) {
					kept = append(kept, r)
				} else if r.Revision > kept[i].Revision {
					kept[i] = r
				}
			}
		}
		if diff := cmp.Diff(want, kept); diff != "" {
			t.Fatalf("%s\n%s", stored, diff)
		}
	}
}

func readFile(t *testing.T, text string) ([]*run.Record, []source.Skip, error) {
	var records []*run.Record
	out := &source.Output{Emit: func(r *run.Record, _ int) error {
		records = append(records, r)
		return nil
	}}
	err := otlp.Format().Read(t.Context(), source.Input{Reader: strings.NewReader(text)}, out)
	return records, out.Skipped, err
}

func TestFiles(t *testing.T) {
	child, root := tool(2, 1, "bash", arguments, `echo "}" \`), agent(1, 0, "main")
	first, second := exportJSON(child), exportJSON(root)
	pretty, _ := json.MarshalIndent([]json.RawMessage{[]byte(first), []byte(second)}, "", " ")
	for text, skips := range map[string]int{
		first + "\r\n\r\n" + second: 0,
		first + second:              0,
		string(pretty):              0,
		`{"resourceMetrics":[]}` + "\n" + first + "\n" + second:                 1,
		first[:20] + "\n" + first + "\n" + second + "\n" + first[:len(first)-9]: 1,
	} {
		got, skipped, err := readFile(t, text)
		if diff := cmp.Diff(assemble(child, root), got); diff != "" || err != nil || len(skipped) != skips || !otlp.Format().Detect([]byte(text)) {
			t.Errorf("%s: %v, skipped %v\n%s", text, err, skipped, diff)
		}
	}
	for text, want := range map[string]string{
		strings.Replace(first, traceID, "AQAAAAAAAAAAAAAAAAAAAA==", 1): "base64",
		`{"batches":[{"resource":{}}]}`:                                "Tempo",
		exportJSON(span{id: 1}):                                        "gen_ai.operation.name",
		exportJSON(span{}):                                             "no span id",
		first[:50]:                                                     "cut short",
	} {
		if _, _, err := readFile(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func FuzzFile(f *testing.F) {
	f.Add(exportJSON(agent(1, 0, "main", input, said("user", "go")), tool(2, 1, "skill", skillName, "deploy")))
	f.Fuzz(func(t *testing.T, text string) {
		first, _, _ := readFile(t, text)
		if again, _, _ := readFile(t, text); !cmp.Equal(first, again) {
			t.Error("the same file gave other runs")
		}
	})
}

// FuzzContent reaches the parsers of messages, listings and tools' arguments without having to get through OTLP.
func FuzzContent(f *testing.F) {
	f.Add("load_skill", `{"name":"deploy","args":["a",1]}`, offer)
	f.Add("bash", `[{"role":"user","parts":[{"content":"a"}],"content":{"parts":null}}]`, `{"contents":[{"parts":"a"}]}`)
	f.Fuzz(func(t *testing.T, name, a, b string) {
		r := onlyRun(t, agent(1, 0, "main", input, a, "gen_ai.system_instructions", b, "gen_ai.skill.definitions", a),
			span{id: 2, parent: 1, attrs: attrs{"gcp.vertex.agent.llm_request": b}}, tool(3, 1, name, arguments, a, result, b))
		if len(r.Calls) > 1 || (len(r.Calls) == 1 && len(r.Calls[0].Output) > run.MaxOutputBytes) {
			t.Errorf("got %s", r.AppendJSON(nil))
		}
	})
}
