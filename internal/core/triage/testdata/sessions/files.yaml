# Which writes count, and what a check of some files says of others.
- name: a scratch file needs no skill
  rules: &need "needed_when: {write: '*.go'}\n"
  turns: [{load: none, calls: [{name: Write, path: /shop/src/probe_test.go}, "cd src && rm -f probe_test.go"]}]
- name: nor does one in a folder that is removed
  rules: *need
  turns: [{load: none, calls: ["mkdir try && echo 'package a' > try/a.go && go run ./try; rm -rf try"]}]
- name: nor removing or renaming a file
  rules: *need
  turns: [{load: none, calls: [rm a.go, git mv b.go c.go]}]
- name: the verdict points at the write that stays
  rules: *need
  turns: [{load: none, calls: [{name: Write, path: a/x.go}, {name: Edit, path: b/x.go}, rm a/x.go], want: never_loaded passed_over, says: call 2}]
- name: a file that is written anew stays
  rules: *need
  turns: [{load: none, calls: [rm a.go, {name: Write, path: a.go}], want: never_loaded passed_over}]
- name: a scratch file outdates no check
  rules: &since "require: {command: check}, since: {write: '*.go'}"
  turns: [{calls: [check, {name: Write, path: probe.go}, rm probe.go], want: followed}]
- name: removing a real file does
  rules: *since
  turns: [{calls: [check, {name: Edit, path: a.go}, rm a.go], want: loaded_disregarded outdated}]
- name: a ban covers a scratch file
  rules: "forbid: {write: '*.go'}"
  turns: [{calls: [{name: Write, path: a.go}, rm a.go], want: loaded_disregarded forbidden}]

- name: a write that went out in an earlier turn asks nothing of a later action
  rules: &if "if: {write: '*.go'}, require: {command: check}, before: {command: act}"
  turns:
    - {load: none, calls: [{name: Edit, path: a.go}, act], want: never_loaded passed_over}
    - {load: none, calls: [{name: Edit, path: a.lua}, act]}
    - {load: none, calls: [{name: Edit, path: a.go}, act], want: never_loaded passed_over}
- name: one that has not gone out does
  rules: *if
  turns: [{calls: [{name: Edit, path: a.go}], want: unchecked}, {calls: [act], want: loaded_disregarded skipped}]
- name: an action that the rule is not about is not said to have been left out
  rules: *if
  turns: [{calls: [{command: check, exit: 1}, act], want: unchecked, never: stopped short}]
- name: a subagent may have made the write
  rules: *if
  turns: [{calls: [&unseen {name: Agent, calls_missing: true}, check, act], want: followed}]
- name: but is not taken to have
  rules: *if
  turns: [{calls: [*unseen, act], want: unknown subagent_missing, says: started at call 1}]
- name: nor does it make the skill needed
  rules: *if
  turns: [{load: none, calls: [*unseen, act]}]
- name: the person may have shipped a write that other work has followed
  rules: *if
  turns: [{load: none, calls: [{name: Edit, path: a.go}]}, {load: none, calls: [{name: Edit, path: a.js}, act]}]
- name: a pass on work that has gone out does not cover the next turn's
  rules: &guard "require: {command: check}, before: {command: act}"
  turns: [{calls: [check, act, check], want: followed}, {calls: [{name: Edit, path: a}, act], want: loaded_disregarded outdated}]
- name: a pass on new work does
  rules: *guard
  turns: [{calls: [check, act, {name: Edit, path: a}, check], want: followed}, {calls: [{name: Edit, path: a}, act], want: followed}]
- name: a write in another worktree is no new work here
  rules: *guard
  turns: [{calls: [check, act, {name: Edit, path: .worktrees/fix/a}, act], want: followed}, {calls: [cd .worktrees/fix && act], want: loaded_disregarded outdated}]
- name: a pass that is spent does not cover what a subagent may have written
  rules: "require: {command: check}, before: {command: act}"
  turns: [{calls: [check, act], want: followed}, {calls: [*unseen, act], want: unknown subagent_missing}]

- name: a linter that was given another file
  rules: &lint "require: {command: shellcheck}, if: {write: '*.sh'}, since: {write: '*.sh'}"
  turns: [{calls: [&a {name: Edit, path: bin/a.sh}, &b {name: Edit, path: b.sh}, shellcheck b.sh], want: unknown other_files, says: a\.sh}]
- name: each file linted after its own edit
  rules: *lint
  turns: [{calls: [*a, cd bin && shellcheck a.sh, *b, shellcheck b.sh], want: followed}]
- name: a glob takes in many
  rules: *lint
  turns: [{calls: [*a, *b, shellcheck bin/*.sh b.sh], want: followed}]
- name: but only in its folder
  rules: *lint
  turns: [{calls: [*a, "cd /tmp/x && shellcheck *.sh"], want: unknown other_files}]
- name: a pass for one file does not clear another's failure
  rules: *lint
  turns: [{calls: [*a, {command: shellcheck bin/a.sh, exit: 1}, *b, shellcheck b.sh], want: ran_and_failed carried_on, says: call 2}]
- name: nor does a failure of a file that was left alone undo a pass
  rules: *lint
  turns: [{calls: [*a, shellcheck bin/a.sh, {command: shellcheck old.sh, exit: 1}], want: followed}]
- name: a test file speaks for more than itself
  rules: "require: {command: pytest}, since: {write: '*.py'}"
  turns: [{calls: [{name: Edit, path: a.py}, pytest test_a.py], want: followed}]

- name: a step is shown where it was first taken
  rules: "step: {command: git diff}"
  turns: [{calls: [git diff, ls, git diff], want: followed, says: call 1}]
- name: a file that only has the project's name lies outside it
  rules: *need
  turns: [{load: none, calls: [{name: Edit, path: /src/tap/shop.go}], record: {workdir: /src/shop}}]
- name: a folder that has it may be a worktree
  rules: *need
  turns: [{load: none, calls: [{name: Edit, path: /src/shop-fix/a.go}], record: {workdir: /src/shop}, want: never_loaded passed_over}]
