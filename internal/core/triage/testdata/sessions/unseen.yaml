# What was not seen decides nothing.
- name: cut output cannot show that a regexp did not match
  rules: &fails "require: {command: check}, before: {command: act}, fails_if: 'BROKEN'"
  turns: [{calls: [{command: check, exit: 0, output: ok, output_cut: true, failures_kept: true}, act], want: unknown output_not_seen}]
- name: unless it could match only the failure lines, which were kept
  rules: "require: {command: check}, before: {command: act}, fails_if: 'FAIL|[Ee]rror [0-9]+|FATAL'"
  turns: [{calls: [{command: check, exit: 0, output: ok, output_cut: true, failures_kept: true}, act], want: followed}]
- name: redacted output
  rules: *fails
  turns: [{calls: [{command: check, exit: 0, output: "token=[redacted]"}, act], want: unknown output_not_seen}]
- name: output that the agent sent to a file
  rules: *fails
  turns: [{calls: [check > log, act], want: unknown output_not_seen}]
- name: a subagent may have run the check
  rules: &guard "require: {command: check}, before: {command: act}"
  turns: [{calls: [{name: Agent, calls_missing: true}, act], want: unknown subagent_missing, says: call 1}]
- name: but not one that started afterwards
  rules: *guard
  turns: [{calls: [act, {name: Agent, calls_missing: true}], want: loaded_disregarded skipped}]
- name: nor one whose pass would be void
  rules: &since "require: {command: check}, before: {command: act}, since: {write: src/**}"
  turns: [{calls: [{name: Agent, calls_missing: true}, {name: Edit, path: src/a}, act], want: loaded_disregarded skipped}]
- name: a subagent may have voided the pass
  rules: *since
  turns: [{calls: [check, {name: Agent, calls_missing: true}, act], want: unknown subagent_missing}]
- name: a session whose start is missing
  rules: *guard
  turns: [{calls: [act], record: {starts_midway: true}, want: unknown start_missing}]
- name: a record that leaves some loads out
  rules: *guard
  turns: [{calls: [act], record: {skills_injected: [], skill_selection: {selected: []}, loads_missing: true}, want: unknown loads_missing}]
- name: does not show that a load came late
  rules: *guard
  turns: [{calls: [act, {name: Skill}], record: {skills_injected: [{name: deploy-release, at: 2}], loads_missing: true}, want: unknown loads_missing}]
- name: but is judged by the loads that it has
  rules: *guard
  turns: [{calls: [act], record: {loads_missing: true}, want: loaded_disregarded skipped}]
- name: an open turn
  rules: &owed "require: {command: check}"
  turns: [{calls: [{command: build, status: running}], record: {response: null}, want: unknown turn_open}]
- name: a refusal
  rules: *owed
  turns: [{calls: [{command: build, status: denied}], record: {response: ""}, want: unknown interrupted}]
- name: a failed check in an interrupted turn
  rules: *owed
  turns: [{calls: [{command: check, exit: 1}], record: {ended: interrupted}, want: unknown interrupted}]
- name: an open turn still answers for its guarded action
  rules: *guard
  turns: [{calls: [act], record: {ended: open}, want: loaded_disregarded skipped}]
- name: a background check that ended too late
  rules: *guard
  turns: [{calls: [{command: check, exit: 0, overlaps: 1}, act], want: ran_and_failed unfinished}]
- name: a background check that ended in time
  rules: *guard
  turns: [{calls: [{command: check, exit: 0, overlaps: 1}, ls, act], want: followed}]
- name: a background check overlaps into the next turn
  rules: *guard
  turns: [{calls: [{command: check, exit: 0, overlaps: 2}, ls], want: unchecked}, {calls: [act], want: ran_and_failed unfinished}]
- name: a second run in the background leaves the pass standing
  rules: *guard
  turns: [{calls: [check, {command: check, exit: 0, overlaps: 1}, act], want: followed}]
- name: a timeout belongs to the line
  rules: *guard
  turns: [{calls: [{command: "check; sleep 999", status: timeout}, act], want: unknown exit_masked}]
- name: written text that was not recorded
  rules: &skip "forbid: {write: '*.ts', with: 'skip'}"
  turns: [{calls: [{name: Edit, path: a.ts}], want: unknown no_input}]
- name: written text that was cut
  rules: *skip
  turns: [{calls: [{name: Edit, path: a.ts, input: it(), input_cut: true}], want: unknown no_input}]
- name: a message from a file
  rules: "forbid: {command: git commit, without: 'fix: '}"
  turns: [{calls: [git commit -F msg], want: unknown no_input}]
