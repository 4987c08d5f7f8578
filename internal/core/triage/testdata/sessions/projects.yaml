# A skill belongs to projects, and has one identity.
- name: another project never had the skill
  rules: &guard "require: {command: check}, before: {command: act}"
  turns: [{load: none, calls: [act], record: &blog {attributes: {project: blog}, skill_selection: {candidates: [other], selected: []}}}]
- name: unless the rules hold everywhere
  rules: "everywhere: true\nrules: [{id: a, require: {command: check}, before: {command: act}}]"
  turns: [{load: none, calls: [act], record: *blog, want: never_loaded not_candidate, says: Install}]
- name: or name the project
  rules: "require: {command: check}, before: {command: act}, when: {attr.project: blog}"
  turns: [{load: none, calls: [act], record: *blog, want: never_loaded not_candidate}]
- name: or it was listed there before
  rules: *guard
  turns:
    - {load: none, calls: [act], record: *blog}
    - {load: none, record: {attributes: {project: blog}}}
    - {load: none, calls: [act], record: *blog, want: never_loaded not_candidate}
- name: a skill exists once it is listed
  rules: *guard
  turns: [{load: none, calls: [act], record: {ts: 2024-05-01T00:00:00Z}, want: never_loaded passed_over}]
- name: and not before
  rules: *guard
  turns: [{load: none, calls: [act], record: {ts: 2024-05-01T00:00:00Z, skill_selection: {candidates: [], selected: []}}}]
- name: a load under the frontmatter's name
  rules: *guard
  turns: [{calls: [check, act], injection: {name: ship-it}, record: {skill_selection: {candidates: [ship-it], selected: [ship-it]}}, want: followed}]
- name: a listing under the frontmatter's name
  rules: *guard
  turns: [{load: none, calls: [act], record: {skill_selection: {candidates: [ship-it], selected: []}}, want: never_loaded passed_over}]
- name: a load under a plugin's name, with the same text
  rules: *guard
  turns: [{calls: [check, act], injection: {name: "kit:deploy-release"}, record: &kit {skill_selection: {candidates: ["kit:deploy-release"], selected: ["kit:deploy-release"]}}, want: followed}]
- name: a plugin's skill that only shares the name
  rules: "require: {command: check}"
  turns: [{injection: {name: "kit:deploy-release", body: Something else.}, record: *kit}]
- name: a name that the model guessed, of a skill that exists
  rules: *guard
  turns: [{load: none, calls: [{name: Skill, skill: deploy-release, exit: 1, output: "Unknown skill: deploy-release"}], record: {skill_selection: {candidates: [], selected: []}}, want: never_loaded load_failed, says: "said: “Unknown skill"}]
- name: of one that did not exist yet
  rules: *guard
  turns: [{load: none, calls: [{name: Skill, skill: deploy-release, exit: 1}], record: {ts: 2024-05-01T00:00:00Z, skill_selection: {candidates: [], selected: []}}}]
- name: an old plugin with the current text
  rules: *guard
  package: 1.10.0
  turns: [{calls: [act], injection: {version: 1.9.0}, want: loaded_stale old_version, says: "release 1.10.0 was current, but the agent had release 1.9.0"}]
- name: needed with no rule
  rules: &needed "needed_when: {write: 'db/*.sql'}\n"
  turns:
    - {load: none, calls: [{name: Edit, path: /shop/db/1.sql}], want: never_loaded passed_over, says: a write to /shop/db/1.sql}
    - {load: none, calls: [{name: Edit, path: /shop/db/notes.md}]}
    - {load: model, calls: [{name: Edit, path: db/2.sql}], want: unchecked}
    - {load: lost, calls: [{name: Edit, path: db/3.sql}], want: loaded_stale lost_in_compaction}
