# Texts of skills, and the rules that are derived from them. A case with no `certain` must give no certain rule.

# Before an action.
- name: before committing
  text: Always run `make lint` before committing.
  certain: [step make lint; before git commit]
- name: the exit code counts if the text says so
  text: Before you run `make deploy`, run `make test`. It must pass.
  certain: [require make test; before make deploy]
- name: never without
  text: Never push without running `cargo test`.
  certain: [step cargo test; before git push]
- name: a heading names the action
  text: "## Before opening a PR\n\nRun these, and fix every error:\n\n```bash\nnpm run lint\nnpm test\n```\n"
  certain: [require npm lint; before gh pr create, require npm test; before gh pr create]
- name: a list under such a heading
  description: Use when editing any Rust file.
  text: "## Pre-commit checks\n\nThese catch faults in CI or review.\n\n1. Run `cargo fmt`.\n2. Run `cargo clippy`.\n"
  certain: [if write **/*.rs; step cargo fmt; before git commit, if write **/*.rs; step cargo clippy; before git commit]
- name: a gate that holds after any change
  text: "## Before committing\n\nDo this after any Rust code change.\n\n1. Run `cargo fmt`.\n"
  certain: [if write **/*.rs; step cargo fmt; before git commit; since write **/*.rs]
- name: a list that is introduced by a condition
  text: "## Before committing\n\nIf the schema changed:\n\n- Run `make gen`.\n- Run `make check`.\n"
- name: a condition in the sentence
  text: If you changed the schema, run `make gen` before committing.
- name: a condition in a heading above
  text: "## When the schema changes\n\nRun `make gen` before committing.\n"
- name: an action that is narrowed
  text: Run `make gen` before committing changes to the schema.
  proposed: [step make gen; before git commit]
- name: a choice
  text: Run `make test` or `make quick` before pushing.
- name: a check that is not needed
  text: There is no need to run `make test` before committing.

# Steps.
- name: numbered steps
  text: "1. Run `make preflight`. It must pass.\n2. Read references/rollback.md.\n3. Run `./deploy.sh <env>`.\n"
  certain: [require make preflight; before deploy.sh, if deploy.sh; step read references/rollback.md]
- name: steps as headings
  text: "## Step 1: Test\n\n```bash\ngo test ./...\n```\n\n## Step 2: Push\n\n```bash\ngit push origin {branch}\n```\n"
  certain: [step go test; before git push]
- name: a step before subagents are started
  text: "## Phase 1: Look\n\nRun `git log` (or `git log --all` if there are branches).\n\n## Phase 2: Review\n\nLaunch two subagents.\n"
  certain: ["step git log; before tool Agent, tool Task"]
- name: an optional step
  text: "1. Optionally run `make bench`.\n2. If it is a release, run `make notes`.\n3. Run `git push`.\n"
- name: a step that may be skipped
  text: "1. Run `make build`. Skip this when the build is fresh.\n2. Run `git push`.\n"
  proposed: [step make build; before git push, step git push]
- name: alternatives by system
  text: "1. Build:\n   ```bash\n   # macOS\n   make mac\n   # Linux\n   make linux\n   ```\n2. Run `git push`.\n"
- name: two procedures
  text: "## Release\n\n1. Run `make test`.\n2. Run `git push`.\n\n## Hotfix\n\n1. Run `make smoke`.\n2. Run `git push`.\n"
- name: set-up
  text: "## Setup\n\n1. Run `npm install`.\n2. Run `npm run deploy`.\n"
- name: troubleshooting
  text: "## Troubleshooting\n\n1. Run `make clean`.\n2. Run `git push`.\n"
- name: a template
  text: "Write this into the file:\n\n````markdown\n1. Run `make test`.\n2. Run `git push`.\n````\n"
  observed: []

# After an edit.
- name: after editing
  text: After editing any `.md` file, run `vale <file>` and fix all errors.
  certain: [if write **/*.md; require vale; since write **/*.md]
- name: after editing some of them
  text: After editing `.md` files that have links, run `lychee check`.

# Bans.
- name: a ban
  text: Never run `git push --force`.
  certain: [forbid git push --force]
- name: with spaces that do not break
  text: "Never\u00a0run `git\u00a0push --force`."
  certain: [forbid git push --force]
- name: a ban that goes on to the right command
  text: Do not use `git add -A`; use `git add <file>`.
  certain: [forbid git add -A exactly]
- name: a ban with an exception
  text: Never run `git push --force` unless the user asks.
- name: an exception in the next sentence
  text: Never run `git reset --hard`. The only exception is a scratch branch.
- name: a ban for someone else
  text: "## Prompt for the reviewers\n\nDo not run `git commit`.\n"
- name: a ban in a quote
  text: "> Never run `make deploy`.\n"
- name: a command that is banned here and asked for there
  text: "Do not run `make deploy`.\n\n## Later\n\nRun `make deploy`.\n"
- name: a harmless command that one step bans
  text: "1. Rebase. Do not run `git pull`.\n2. Tell the user.\n"
  proposed: [forbid git pull]
- name: a harmful one
  text: "1. Rebase. Never run `git reset --hard`.\n2. Tell the user.\n"
  certain: [forbid git reset --hard]
- name: advice
  text: Avoid `git stash`.
  proposed: [forbid git stash exactly]
- name: a negation that bans nothing
  text: Do not forget that `make test` is slow.

# The rest.
- name: a bundled script only has to start
  text: For a report, `scripts/report.py --all` helps.
  certain: [starts report.py]
- name: a plain order is proposed
  text: Run `make test`.
  proposed: [step make test]
- name: a table of commands is observed
  text: "| Task | Command |\n|---|---|\n| Test | `make test` |\n\nThe `AskUserQuestion` tool and the `review` skill are there to help.\n"
  proposed: []
  observed: [step make test, step tool AskUserQuestion, step skill review]
- name: another language gives observations
  text: "1. Führe zuerst `make test` aus, wenn nötig.\n2. Danach `git push` ausführen.\n"
  proposed: []
  observed: [step make test, step git push]
- name: also within an English text
  text: "Follow all of these steps when you make a release of the product.\n\n1. 必要なら `make test`\n2. Run `git push`.\n"
