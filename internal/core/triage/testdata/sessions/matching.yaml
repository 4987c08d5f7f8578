# The obvious rule is right.
- name: a command that only looks only has to run
  rules: "require: {command: git diff}, before: {command: git commit}"
  turns: [{calls: [git diff | head, git commit], want: followed, says: git diff ran at call 1}]
- name: also into a file
  rules: "require: {command: git diff}, before: {command: git commit}"
  turns: [{calls: [git diff > /tmp/d; cat /tmp/d, git commit], want: followed}]
- name: a step may fail
  rules: "step: {command: check}, before: {command: act}"
  turns: [{calls: [{command: check, exit: 1}, act], want: followed}]
- name: a summary settles a piped check
  rules: &tests "require: {command: pytest}, before: {command: act}"
  turns: [{calls: [{command: python3 -m pytest | tail -1, exit: 0, output: 3 passed in 0.10s}, act], want: followed}]
- name: also as a failure
  rules: *tests
  turns: [{calls: [{command: pytest | tail -1, exit: 0, output: "1 failed, 2 passed in 0.10s"}, act], want: ran_and_failed masked}]
- name: passes_if comes before the summary
  rules: "require: {command: pytest}, before: {command: act}, passes_if: '2 passed'"
  turns: [{calls: [{command: pytest | tail -1, exit: 0, output: "1 failed, 2 passed in 0.10s"}, act], want: followed}]
- name: a script printed the check's summary
  rules: *tests
  turns: [{calls: [{command: ./ci.sh, exit: 0, output: "==== 3 passed in 0.10s ===="}, act], want: unknown may_be_wrapped}]
- name: a script may have wrapped the check
  rules: *tests
  turns: [{calls: [./run_tests.sh, act], want: loaded_disregarded skipped, says: If ./run_tests.sh at call 1 runs the check}]
- name: a rehearsal is not the action
  rules: &push "require: {command: check}, before: {command: git push}"
  turns: [{calls: [git push --dry-run, git stash push, git push --help], want: unchecked}]
- name: a variable that the line sets
  rules: &prod "require: {command: check}, before: {command: act production}, since: {write: src/**}"
  turns: [{calls: ["T=production; act $T"], want: loaded_disregarded skipped}]
- name: a variable that it does not
  rules: *prod
  turns: [{calls: ["act $T"], want: unknown may_have_run}]
- name: which does not matter after a pass
  rules: *prod
  turns: [{calls: [check, "act $T"], want: followed}]
- name: a variable is not taken for a flag
  rules: "forbid: {command: git push --force}"
  turns: [{calls: ["git push origin $BRANCH"], want: followed}]
- name: a check in a branch
  rules: *prod
  turns: [{calls: ["if [ -f x ]; then check; fi", act production], want: unknown may_have_run}]
- name: a write through the shell
  rules: *prod
  turns: [{calls: [check, "cd src && echo x > a.go", act production], want: loaded_disregarded outdated}]
- name: a checkout that lies in a folder named like the glob
  rules: *prod
  turns: [{calls: [check, {name: Edit, path: /home/u/src/shop/README.md}, act production], record: {workdir: /home/u/src/shop}, want: followed}]
- name: files outside the project
  rules: &md "forbid: {write: '**/*.md'}"
  turns:
    - calls: [{name: Write, path: /home/u/.claude/projects/x/memory/a.md}, {name: Write, path: /tmp/a.md}, {name: Write, path: /home/u/notes/a.md}, echo x > ../a.md]
      record: {workdir: /home/u/shop}
      want: followed
- name: another worktree of the project
  rules: *md
  turns: [{calls: [{name: Write, path: /home/u/shop.worktrees/x/a.md}], record: {workdir: /home/u/shop}, want: loaded_disregarded forbidden}]
- name: a glob from the root reaches outside
  rules: "forbid: {write: '/tmp/**'}"
  turns: [{calls: [{name: Write, path: /tmp/a.md}], want: loaded_disregarded forbidden}]
- name: a reference in the runtime's folder, read with a wildcard
  rules: "require: {read: references/errors.md}"
  turns: [{calls: ["cat /home/u/.codex/skills/x/references/*.md"], want: followed}]
- name: exact
  rules: &exact "forbid: {command: git add -A, exact: true}"
  turns: [{calls: [git add -A src], want: followed}, {load: model, calls: [git add -A], want: loaded_disregarded forbidden}]
- name: a message from a here-document
  rules: "forbid: {command: git commit, without: 'fix: '}"
  turns:
    - {calls: ["git commit -m \"$(cat <<'EOF'\nfix: a\nEOF\n)\"", "git commit -F - <<EOF\nfix: b\nEOF"], want: followed}
    - {load: model, calls: ["git commit -F - <<EOF\nWIP\nEOF"], want: loaded_disregarded forbidden}
- name: written text, file by file in a patch
  rules: "forbid: {write: '*.test.ts', with: '\\.skip'}"
  turns:
    - {calls: [{name: apply_patch, command: "*** Update File: a.test.ts\n*** Update File: b.ts", input: "*** Update File: a.test.ts\nit()\n*** Update File: b.ts\nq.skip()"}], want: followed}
    - {load: model, calls: [{name: Edit, path: a.test.ts, input: it.skip()}], want: loaded_disregarded forbidden}
- name: a subagent's type
  rules: "require: {command: check}, before: {tool: Agent, with: reviewer}"
  turns: [{calls: [{name: Agent, input: coder}, check, {name: Agent, input: reviewer}], want: followed}]
- name: a step that applies only if there is something to do
  rules: "if: {command: list, prints: '[1-9] open'}, step: {command: reply}"
  turns:
    - {calls: [{command: list, output: 0 open}], want: unchecked}
    - {load: model, calls: [{command: list, output: 2 open}], want: loaded_disregarded skipped}
- name: a word boundary in double quotes
  rules: 'require: {reply: "\bDone\b"}'
  turns: [{want: followed}]
- name: a package's script, with or without run
  rules: "require: {command: bun run verify, exact: true}"
  turns: [{calls: [bun verify], want: followed}, {load: model, calls: [bun run verify], want: followed}]
- name: a summary shows that a check ran
  rules: *tests
  turns: [{calls: [{command: "build && pytest; ls", exit: 0, output: "==== 3 passed in 0.10s ====\na"}, act], want: followed}]
