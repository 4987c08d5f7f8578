name: dependency-upgrade
share: 5
activation: 0.78
compliance: 0.82
rival: open-pr
companion: git-hygiene
check: make audit
passed: no known vulnerabilities in {n} packages
failed: "{dep} has 1 known vulnerability (high)\nmake: *** [audit] Error 1"
steps: ["go list -m -u {dep}"]
action: ./scripts/lock.sh --update {dep}
done: lock file updated, {d} packages changed
requests:
  - bump {dep} to the latest minor
  - the scanner is complaining about {dep}, sort it out
  - upgrade what is outdated in {svc}
replies:
  - Upgraded {dep}. Its changelog has nothing that affects us.
  - "{dep} is current now. One call in {pkg} had to change."
rules: |
  rules:
    - id: audit-before-lock
      quote: Run `make audit`
      require: {command: make audit}
      before: {command: ./scripts/lock.sh --update}
      fails_if: "Error [0-9]+"
body: |
  ---
  name: dependency-upgrade
  description: Upgrade third-party packages.
  ---

  # Upgrade a dependency

  1. Read the changelog between the two versions.
  2. Upgrade one package at a time. A major version gets its own pull request.
  3. Run `make audit`, and only then update the lock file with `./scripts/lock.sh --update`.
  4. Say which of our call sites changed.
history:
  - {days_ago: 175}
  - {days_ago: 37, replace: "two versions.", with: "two versions. Wait until a release is a week old."}
