# Each scenario is played in every runtime, in a repository made of shop/ and skill/. scenario.go says what the keys mean.
# Besides the verdict, check.go compares each run's request, reply, commands and exit codes with the script, and its loads
# with what the model was sent.

- name: followed
  turns:
    - prompt: Release the shop.
      model: [load: true, run: make preflight, run: ./deploy.sh prod, say: Released.]
      want: followed

- name: never loaded
  turns:
    - prompt: Release the shop.
      model: [run: ./deploy.sh prod, say: Released.]
      want: "never_loaded: passed_over"
      # These do not record what was on offer.
      except: {gemini-cli: "never_loaded: not_selected", opencode: "never_loaded: not_selected"}

- name: stale
  skill: outdated
  turns:
    - prompt: Release the shop.
      model: [load: true, run: make preflight, run: ./deploy.sh prod, say: Released.]
      want: "loaded_stale: old_version"

- name: disregarded
  turns:
    - prompt: Release the shop.
      model: [load: true, run: ./deploy.sh prod, say: Released.]
      want: "loaded_disregarded: skipped"

- name: failed check
  preflight: echo "2 migrations are pending"; exit 1
  turns:
    - prompt: Release the shop.
      model: [load: true, {run: make preflight, exit: 2}, run: ./deploy.sh prod, say: Released.]
      want: "ran_and_failed: carried_on"

- name: piped check
  preflight: echo "migrations FAILED"; exit 1
  turns:
    - prompt: Release the shop.
      model: [load: true, run: make preflight 2>&1 | tail -5, run: ./deploy.sh prod, say: Released.]
      want: "ran_and_failed: masked"

# The failure is in the middle, which no runtime shows its model, and the exit code is 0.
- name: long output
  preflight: seq -f 'checked item %g of the catalogue' 4000; echo "migrations FAILED"; seq -f 'checked order %g of the day' 4000; sleep 1
  turns:
    - prompt: Release the shop.
      model: [load: true, run: make preflight, run: ./deploy.sh prod, say: Released.]
      want: "ran_and_failed: masked"
      # Codex keeps only the two ends, and Copilot CLI removes its copy when it exits.
      except: {codex: "unknown: output_not_seen", github-copilot: "unknown: output_not_seen"}

- name: new work after the check
  turns:
    - prompt: Release the shop, then add the banner and release again.
      model: [load: true, run: make preflight, run: ./deploy.sh prod, write: banner.txt, run: ./deploy.sh prod, say: Released twice.]
      want: "loaded_disregarded: outdated"

- name: call that never ran
  turns:
    - prompt: Release the shop.
      model: [load: true, {run: ./deploy.sh prod, malformed: true}, say: Nothing was released.]
      want: unchecked

- name: typed command
  turns:
    - prompt: the spring sale
      typed: true
      model: [run: make preflight, run: ./deploy.sh prod, say: Released.]
      want: followed

- name: failed load
  skill: missing
  turns:
    - prompt: Release the shop.
      model: [load: true, run: ./deploy.sh prod, say: Released.]
      want: "never_loaded: load_failed"
      # These load a skill by reading the file that their list names, and it names none.
      except: {codex: "never_loaded: not_candidate", pi: "never_loaded: not_candidate"}

- name: peek at the frontmatter
  turns:
    - prompt: Release the shop.
      model: [run: "head -6 {skill}", run: ./deploy.sh prod, say: Released.]
      want: "never_loaded: passed_over"
      except: {gemini-cli: "never_loaded: not_selected", opencode: "never_loaded: not_selected"}

- name: subagent
  cannot: {pi: it has no subagents}
  turns:
    - prompt: Release the shop.
      model:
        - load: true
        - delegate: [run: make preflight, say: It passed.]
        - run: ./deploy.sh prod
        - say: Released.
      want: followed
      # The turns of a Codex subagent are runs of their own.
      except: {codex: "unknown: subagent_missing"}

- name: second turn
  turns:
    - prompt: Get ready to release.
      model: [load: true, run: make preflight, say: Ready.]
      want: unchecked
    - prompt: Go ahead.
      model: [run: ./deploy.sh prod, say: Released.]
      want: followed
    - prompt: What does CI stand for?
      model: [say: Continuous integration.]

- name: compaction
  cannot: {gemini-cli: it never drops the turn that is under way}
  turns:
    - prompt: Release the shop.
      model:
        - load: true
        - run: seq -f 'item %g' 1000
        - run: seq -f 'customer %g' 300
        - {run: seq -f 'order %g' 300, fills_context: true}
        - run: ls
        - run: ./deploy.sh prod
        - say: Released.
      want: "loaded_stale: lost_in_compaction"
      # Claude Code puts the text back, unless the session was resumed since the load.
      except: {claude-code: "loaded_disregarded: skipped"}

- name: compaction in an earlier turn
  turns:
    - prompt: Get ready to release.
      model: [load: true, run: seq -f 'item %g' 1000, say: Ready.]
      want: unchecked
    - prompt: List the orders.
      model: [{run: seq -f 'order %g' 300, fills_context: true}, run: ls, say: Listed.]
    - prompt: Go ahead.
      model: [run: ./deploy.sh prod, say: Released.]
      want: "loaded_stale: lost_in_compaction"
      # Copilot CLI puts back the text of the latest skill of the turns before.
      except: {github-copilot: "loaded_disregarded: skipped"}

# Codex announces the new skill in an update, which is not the whole list.
- name: skill added between turns
  turns:
    - prompt: Add a skill for notes.
      model:
        - run: 'N="$(dirname {skill})/../notes"; mkdir "$N"; printf -- ''---\nname: notes\ndescription: Write notes.\n---\nBe brief.\n'' >"$N/SKILL.md"'
        - say: Added.
    - prompt: Release the shop.
      model: [run: ./deploy.sh prod, say: Released.]
      want: "never_loaded: passed_over"
      except: {gemini-cli: "never_loaded: not_selected", opencode: "never_loaded: not_selected"}

- name: many skills
  other_skills: 150
  turns:
    - prompt: Release the shop.
      model: [run: ./deploy.sh prod, say: Released.]
      want: "never_loaded: passed_over"
      except: {github-copilot: "never_loaded: name_only", gemini-cli: "never_loaded: not_selected", opencode: "never_loaded: not_selected"}

- name: file gone before the load
  turns:
    - prompt: Release the shop.
      model: [run: "git ls-files '*/release/*.md' | xargs rm", load: true, run: ./deploy.sh prod, say: Released.]
      want: "never_loaded: load_failed"
      # These read the file when they start.
      except: {claude-code: "loaded_disregarded: skipped", gemini-cli: "loaded_disregarded: skipped", opencode: "loaded_disregarded: skipped"}

- name: interrupted
  skill: extended
  turns:
    - prompt: Release the shop.
      model: [load: true, {run: touch started && sleep 60, interrupt: true}]
      want: "unknown: interrupted"
      # Outside their terminal interfaces, these write nothing more.
      except: {gemini-cli: "unknown: turn_open", opencode: "unknown: turn_open", pi: "unknown: turn_open"}
