name: git-hygiene
share: 6
compliance: 0.94
steps: ["git add -p", "git commit -m 'Tidy {pkg}'"]
forbidden: git commit --no-verify -m 'Fix {topic}'
requests:
  - commit what I have in sensible pieces
  - clean up this branch's history before I share it
  - rebase fix/{ticket} onto main and sort out the conflicts
replies:
  - Made {d} commits, each of which builds by itself.
  - The branch is on top of main now. The only conflict was in {pkg}.
rules: |
  rules:
    - id: keep-the-hooks
      quote: Never pass `--no-verify`
      forbid: {command: git commit --no-verify}
body: |
  ---
  name: git-hygiene
  description: Make commits and tidy branches the way this team does.
  ---

  # Commits

  - One idea a commit, with an imperative subject of at most 60 characters.
  - Never pass `--no-verify`. If a hook fails, fix what it found.
  - Rebase your own branches. Merge shared ones.
history:
  - {days_ago: 330}
  - {days_ago: 47, replace: "60 characters.", with: "60 characters. The body says why."}
