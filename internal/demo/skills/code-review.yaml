name: code-review
share: 14
steps: ["gh pr diff {n}", "gh pr checks {n}"]
requests:
  - "review #{n}"
  - can you look over my changes to {pkg} before I push?
  - is the {topic} change in {svc} safe to merge?
replies:
  - "Two things to fix: {symbol} ignores an error, and the new branch has no test. The rest looks good."
  - No blockers. I left a note on naming in {pkg}.
body: |
  ---
  name: code-review
  description: Review a diff or pull request for bugs and risk.
  ---

  # Code review

  Read the description first, then the tests, then the code.

  - Look for wrong behaviour before style: errors dropped, money in floats, queries in loops.
  - Say how a problem shows itself. If you cannot, it is a question and not a finding.
  - Sort findings into must fix, should fix and optional.
history:
  - {days_ago: 190}
  - {days_ago: 60, replace: "queries in loops.", with: "queries in loops,\n  retries that are not idempotent."}
  - {days_ago: 22, replace: "and optional.", with: "and optional. Give at most three optional ones."}
