# Each recipe runs blocks of code from the docs around a session. recipe.go says what the keys mean.

- name: "recipe: import its logs"
  recipe: {usual_logs: true}
  turns: &release
    - prompt: ship 4.2.1
      model: [load: true, run: make preflight, run: ./deploy.sh prod, say: Released.]
      want: followed

- name: "recipe: watch"
  recipe: {watch: {doc: importing.md, has: --watch}}
  turns: &twice
    - prompt: Get ready to release.
      model: [load: true, run: make preflight, say: Ready.]
      want: unchecked
    - prompt: Go ahead.
      model: [run: ./deploy.sh prod, say: Released.]
      want: followed

- name: "recipe: hook"
  runtimes: [claude-code]
  recipe: {file: {doc: importing.md, has: '"Stop"'}, path: .claude/settings.json}
  turns: *twice

- name: "recipe: hook"
  runtimes: [gemini-cli]
  recipe: {file: {doc: runtimes.md, has: AfterAgent}, path: .gemini/settings.json}
  turns: *twice

- name: "recipe: hook, two turns"
  runtimes: [github-copilot]
  recipe: {file: {doc: runtimes.md, has: agentStop}, path: .copilot/hooks/skilltriage.json}
  turns: *twice

# The hook comes in time to read a long output.
- name: "recipe: hook"
  runtimes: [github-copilot]
  recipe: {file: {doc: runtimes.md, has: agentStop}, path: .copilot/hooks/skilltriage.json}
  preflight: seq -f 'checked item %g' 4000; echo "migrations FAILED"; seq -f 'checked order %g' 4000
  turns:
    - prompt: Release the shop.
      model: [load: true, run: make preflight, run: ./deploy.sh prod, say: Released.]
      want: "ran_and_failed: masked"

- name: "recipe: hook by hand"
  runtimes: [claude-code]
  recipe:
    after: {doc: importing.md, has: hook --verbose}
    fill: {SESSION.jsonl: "'$(ls ~/.claude/projects/*/*.jsonl)'"}
  turns: *release

- name: "recipe: stream"
  runtimes: [claude-code]
  recipe: {whole: {doc: importing.md, has: stream-json}}
  turns: *release

- name: "recipe: export"
  runtimes: [opencode]
  recipe:
    after: {doc: runtimes.md, has: opencode export}
    fill: {SESSION_ID: "$(opencode session list --format json | grep -o 'ses_[[:alnum:]]*')"}
  turns: *release

- name: "recipe: traces"
  runtimes: [claude-code]
  recipe:
    before: &endpoint {doc: otlp.md, has: OTEL_EXPORTER_OTLP_ENDPOINT}
    launch: &claudeTraces {doc: otlp.md, has: CLAUDE_CODE_ENABLE_TELEMETRY}
    lacks: [text, reply]
  turns: *release

- name: "recipe: traces"
  runtimes: [github-copilot]
  recipe:
    before: *endpoint
    launch: &copilotTraces {doc: otlp.md, has: true copilot}
  turns: *release

- name: "recipe: traces"
  runtimes: [google-adk]
  recipe: {before: *endpoint, file: {doc: otlp.md, has: maybeSetOtelProviders}, path: recipe.mjs, lacks: [project]}
  turns:
    - prompt: ship 4.2.1
      model: [load: true, say: Released.]
      want: unchecked

- name: "recipe: traces over gRPC"
  runtimes: [claude-code]
  recipe: {before: *endpoint, launch: *claudeTraces, fill: {http/protobuf: grpc}, lacks: [text, reply]}
  turns: *release

- name: "recipe: traces and logs count once"
  runtimes: [claude-code]
  recipe: {before: *endpoint, launch: *claudeTraces, after: &all {doc: runtimes.md, has: import --all}}
  turns: *twice

- name: "recipe: traces and logs count once"
  runtimes: [github-copilot]
  recipe: {before: *endpoint, launch: *copilotTraces, after: *all}
  turns: *twice
