name: release-notes
share: 6
activation: 0.95
compliance: 0.96
rival: open-pr
check: ./scripts/changelog.sh --check
passed: "{dd} merged pull requests, all with a changelog entry"
failed: "#{n} has no changelog entry\n#{n} has no label"
steps: ["git log --oneline --merges -n {dd}"]
action: gh release create v{ver} --draft --notes-file notes.md
done: draft v{ver} created
requests:
  - write the release notes for {ver}
  - what changed in {svc} since the last tag? draft something for customers
  - summarise this sprint's merges for the changelog
  - draft the announcement for {svc} {ver}
replies:
  - "Drafted the notes for v{ver}: {d} features, {dd} fixes and no breaking changes."
  - The draft for v{ver} is ready. I put the {topic} change first, since customers asked for it.
evals:
  wanted: [draft the changelog for 9.1.0, tell customers what is new this month, list the breaking changes since 8.0]
  unwanted: [release the lock on the orders table, take notes on this design meeting]
rules: |
  rules:
    - id: every-merge-has-an-entry
      quote: Run `./scripts/changelog.sh --check`
      require: {command: ./scripts/changelog.sh --check}
      before: {command: gh release create}
body: |
  ---
  name: release-notes
  description: Write customer-facing notes from merged pull requests.
  ---

  # Release notes

  1. Run `./scripts/changelog.sh --check`. Every merge needs an entry.
  2. Group the entries: breaking changes, features, fixes.
  3. Write for a customer. Say what they can now do, not what we refactored.
  4. Create the release as a draft. A person publishes it.

  ## Style

  - One sentence an entry, in the present tense.
  - No ticket numbers and no internal service names.
history:
  - {days_ago: 150}
  - {days_ago: 66, replace: "- No ticket", with: "- Thank outside contributors by their handle.\n- No ticket"}
  - days_ago: 18
    replace: "Write customer-facing notes from merged pull requests."
    with: "Use for any release, hotfix or version that is being shipped, cut or published to production."
