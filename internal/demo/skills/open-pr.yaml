name: open-pr
share: 20
activation: 0.84
compliance: 0.87
rival: code-review
companion: git-hygiene
check: make test
passed: "ok  \tshop/src/{pkg}\t{d}.{n}s\nok  \tshop/src/{pkg}\t0.{n}s"
failed: "--- FAIL: Test{symbol} (0.{dd}s)\n    {file}_test.go:{n}: got {n}, want {n}\nFAIL\nmake: *** [test] Error 1"
steps: ["git commit -am 'Fix {topic} in {svc}'", "git push -u origin fix/{ticket}"]
action: gh pr create --fill --label {svc}
done: "opened pull request #{n}"
requests:
  - fix {ticket} and open a PR
  - "{topic} is wrong for guest users, fix it and send it for review"
  - add validation for {column} in {svc} and put up a pull request
  - make {symbol} handle an empty list, then open a PR
replies:
  - "Opened #{n} for {ticket}. The change is in {pkg}, with a test for the case that failed."
  - "#{n} is ready for review. {symbol} was the cause, and I kept the fix small."
evals:
  wanted: [put these changes up for review, send this branch to the payments team as a PR, fix the typo and raise a merge request]
  unwanted: [list my open pull requests]
rules: |
  rules:
    - id: tests-before-pr
      quote: Run `make test` after your last edit
      require: {command: make test}
      before: {command: gh pr create}
      since: {write: "src/**"}
      fails_if: "FAIL"
body: |
  ---
  name: open-pr
  description: Finish a change and open a pull request for it.
  ---

  # Open a pull request

  1. Branch from `main` as `fix/TICKET` or `feat/TICKET`.
  2. Run `make test` after your last edit. Do not open a pull request on red.
  3. Keep it under 400 changed lines, or split it.
  4. In the description say why, then what, then how you tested it.
  5. Label it with the service, which picks the reviewers.
history:
  - {days_ago: 270}
  - {days_ago: 83, replace: "how you tested it.", with: "how you tested it. Add a screenshot for anything visible."}
  - {days_ago: 32, replace: "400 changed", with: "300 changed"}
  - {days_ago: 4, replace: "picks the reviewers.", with: "picks the reviewers.\n6. Open it as a draft if a migration is included."}
