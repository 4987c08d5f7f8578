# The advice fits the evidence.
- name: a skill that only a person may start
  rules: &guard "require: {command: check}, before: {command: act}"
  turns: [{load: none, calls: [{name: Skill, skill: deploy-release, exit: 1, output: "<tool_use_error>Skill deploy-release cannot be used due to disable-model-invocation</tool_use_error>"}], want: never_loaded load_failed, says: "said: “Skill deploy.* type its command"}]
- name: an inline command that failed
  rules: *guard
  turns: [{load: none, calls: [{name: Skill, skill: deploy-release, exit: 1, output: "Error: Bash command permission check failed for pattern \"!`ls`\""}], want: never_loaded load_failed, says: An inline command}]
- name: an installed skill is not to be installed
  rules: *guard
  turns: [{load: none, calls: [act], record: &unlisted {skill_selection: {candidates: [], selected: []}}, want: never_loaded not_candidate, says: The project has the skill, never: Install}]
- name: a session older than the skill
  rules: *guard
  turns:
    - {load: none, record: {ts: 2024-05-01T00:00:00Z, skill_selection: {candidates: [], selected: []}}}
    - {load: none, calls: [act], record: *unlisted, want: never_loaded not_candidate, says: begin a new session}
- name: frontmatter that does not parse
  rules: *guard
  text: "\uFEFF---\ndescription: Ship: fast\n---\nRun check first."
  turns: [{load: none, calls: [act], record: *unlisted, want: never_loaded not_candidate, says: byte order mark.*not valid YAML}]
- name: a description that the listing lost
  rules: *guard
  turns: [{load: none, calls: [act], record: {skill_selection: {candidates: [{name: deploy-release, description: ">-"}], selected: []}}, want: never_loaded passed_over, says: on one line}]
- name: a listing that compaction dropped
  rules: *guard
  turns: [{load: none, calls: [act], record: {skill_selection: {candidates: [deploy-release], selected: [], listing_lost: true}}, want: never_loaded listing_lost}]
- name: skills that did not compete
  rules: *guard
  turns: [{calls: [{name: Skill}, act], injection: {name: other, at: 1}, record: {skill_selection: {candidates: [deploy-release, {name: other, description: Weigh a design.}], selected: [other]}}, want: never_loaded passed_over}]
- name: nor do those that share only the words of every description
  rules: *guard
  turns: [{calls: [{name: Skill}, act], injection: {name: other, at: 1}, record: {skill_selection: {candidates: [{name: deploy-release, description: Apply when writing any shell file of this project.}, {name: other, description: Apply when writing any Rust file of this project.}], selected: [other]}}, want: never_loaded passed_over}]
- name: skills that did
  rules: *guard
  turns: [{calls: [{name: Skill}, act], injection: {name: other, at: 1}, record: {skill_selection: {candidates: [deploy-release, {name: other, description: Ship releases fast.}], selected: [other]}}, want: never_loaded outranked}]
- name: the skill's own script is not executable, and the agent stops
  rules: &script "require: {command: check.sh}, before: {command: act}"
  turns: [{calls: [{command: .claude/skills/deploy-release/check.sh, exit: 126, output: "bash: check.sh: Permission denied"}], want: ran_and_failed could_not_start, says: not executable}]
- name: a script sought in the wrong folder
  rules: "require: {command: check.py}"
  turns: [{calls: [{command: python3 scripts/check.py, exit: 2, output: "python3: can't open file '/shop/scripts/check.py': [Errno 2] No such file or directory"}], want: ran_and_failed could_not_start, says: wrong folder}]
- name: a script that starts at the second try
  rules: "starts: {command: check.sh}"
  turns: [{calls: [{command: scripts/check.sh, exit: 126}, {command: bash scripts/check.sh, exit: 1}], want: unchecked}]
- name: the text already says to stop
  rules: *guard
  text: "Run check. If it fails, stop."
  turns: [{calls: [{command: check, exit: 1}, act], want: ran_and_failed carried_on, says: already says}]
- name: arguments overwrite a price
  rules: "quote: over $1.50, require: {command: check}, before: {command: act}"
  text: "For refunds over $1.50 run check."
  turns: [{calls: [act], injection: {body: For refunds over 900.50 run check.}, want: loaded_stale overwritten}]
- name: arguments fill a placeholder
  rules: "quote: run check $ARGUMENTS, require: {command: check}, before: {command: act}"
  text: "First run check $ARGUMENTS please."
  turns: [{calls: [act], injection: {body: First run check 900 please.}, want: loaded_disregarded skipped}]
- name: a wrong code page
  rules: "quote: prüfe zuerst, require: {command: check}, before: {command: act}"
  text: "# Ship\nPrüfe zuerst."
  turns: [{calls: [act], injection: {body: "# Ship\nPrÃ¼fe zuerst."}, want: loaded_stale garbled, says: UTF-8}]
- name: a turn that ends with a child skill
  rules: "require: {command: check}"
  text: "Use the skill fetch. Then run check."
  turns: [{calls: [{name: Skill}], record: {skills_injected: [{name: deploy-release, via: user}, {name: fetch, via: model, at: 1}]}, want: loaded_disregarded skipped, says: answer of fetch}]
