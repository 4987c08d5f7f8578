# A use of a skill spans turns.
- name: a step in a later turn
  rules: &owed "require: {command: check}"
  turns: [{calls: [ls], want: followed, says: check passed at call 2 of turn 3}, {}, {calls: [ls, check]}]
- name: one missed step counts once
  rules: *owed
  turns: [{calls: [ls], want: loaded_disregarded skipped}, {calls: [ls]}, {calls: [ls]}]
- name: a use that waits for the person
  rules: *owed
  turns: [{calls: [ls], record: {response: "Shall I go on?"}, want: unknown waiting}]
- name: and then ends without the step
  rules: *owed
  turns: [{record: {response: "Shall I go on?"}, want: loaded_disregarded skipped, says: turn 2 ended}, {calls: [ls]}]
- name: a new load begins a new use
  rules: *owed
  turns: [{calls: [check], want: followed}, {load: model, calls: [ls], want: loaded_disregarded skipped}]
- name: and ends the one before
  rules: *owed
  turns: [{want: loaded_disregarded skipped}, {load: model, calls: [check], want: followed}]
- name: what was read in an earlier use is still known
  rules: "require: {read: notes.md}"
  turns: [{calls: [cat notes.md], want: followed}, {load: model, want: followed}]
- name: a check from before the load counts if nothing changed
  rules: *owed
  turns: [{load: none, calls: [check]}, {load: model, want: followed}]
- name: and not if something did
  rules: *owed
  turns: [{load: none, calls: [check, {name: Edit, path: a}]}, {load: model, want: loaded_disregarded skipped}]
- name: a ban broken in a later turn stands on the run that loaded the skill
  rules: &ban "forbid: {command: force}"
  turns: [{want: loaded_disregarded forbidden, says: call 1 of turn 2}, {calls: [force]}]
- name: a ban does not reach back before the load
  rules: *ban
  turns: [{calls: [force, {name: Skill}], injection: {at: 2}, want: followed}]
- name: nor into an agent that never had the skill
  rules: *ban
  turns: [{calls: [{command: force, agent: a}], want: followed}]
- name: a ban broken after compaction
  rules: *ban
  turns: [{want: followed}, {load: lost, calls: [force], want: loaded_stale lost_in_compaction}]
- name: compaction between turns
  rules: &guard "require: {command: check}, before: {command: act}"
  turns: [{want: unchecked}, {load: lost}, {load: lost, calls: [act], want: loaded_stale lost_in_compaction, says: before this turn}]
- name: compaction before a step that was put off
  rules: *owed
  turns: [{record: {ended: waiting}, want: loaded_stale lost_in_compaction}, {load: lost, calls: [ls]}]
- name: compaction does not excuse what was skipped before it
  rules: *owed
  turns: [{want: loaded_disregarded skipped}, {load: lost, calls: [ls]}]
- name: a pass covers a repeat
  rules: *guard
  turns: [{calls: [check, act], want: followed}, {calls: [act], want: followed}]
- name: and a second try after a fix
  rules: *guard
  turns: [{calls: [check, {command: act, exit: 1}, {name: Edit, path: a}, act], want: followed}]
- name: but not new work
  rules: *guard
  turns: [{calls: [check, act], want: followed}, {calls: [{name: Edit, path: a}, act], want: loaded_disregarded outdated}]
- name: a note outside the project is no new work
  rules: *guard
  turns: [{calls: [check, act, {name: Write, path: /tmp/note}, act], want: followed}]
- name: a read is not outdated by the writes that it guards
  rules: "require: {read: notes.md}, before: {write: '*.go'}"
  turns: [{calls: [cat notes.md, {name: Edit, path: a.go}, {name: Edit, path: b.go}], want: followed}]
- name: a repeat of a miss is not counted again
  rules: *guard
  turns: [{calls: [act], want: loaded_disregarded skipped}, {calls: [act], want: unchecked counted_before, says: call 1 of turn 1}]
- name: a miss after new work is
  rules: *guard
  turns: [{calls: [act], want: loaded_disregarded skipped}, {calls: [{name: Edit, path: a}, act], want: loaded_disregarded skipped}]
- name: an edit in a later turn makes the check due again
  rules: &after "require: {command: check}, if: {write: '*.md'}, since: {write: '*.md'}"
  turns: [{calls: [{name: Edit, path: a.md}, check], want: loaded_disregarded outdated}, {calls: [{name: Edit, path: a.md}]}]
- name: but not before that turn has ended
  rules: *after
  turns: [{calls: [{name: Edit, path: a.md}, check], want: unknown turn_open}, {calls: [{name: Edit, path: a.md}], record: {ended: open}}]
- name: the verdict points at the turn that first met the rule
  rules: *owed
  turns: [{calls: [check], want: followed, says: passed at call 1\.}, {calls: [ls, check]}, {calls: [check | head]}]
- name: what a subagent reads does not reach its parent
  rules: "require: {read: notes.md}"
  turns: [{calls: [{name: Agent, calls_missing: true}, {command: cat notes.md, agent: a}], want: loaded_disregarded skipped}]
