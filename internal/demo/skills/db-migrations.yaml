name: db-migrations
share: 8
activation: 0.93
compliance: 0.9
rival: code-review
companion: git-hygiene
check: make migrate-dry-run
passed: "1 migration, no locks held longer than {dd} ms"
failed: "ALTER TABLE {table} would hold an exclusive lock for about {n} s\nmake: *** [migrate-dry-run] Error 1"
steps: ["psql staging -c '\\d {table}'"]
action: make migrate-up ENV=staging
done: applied {n}_{table}.sql in {n} ms
requests:
  - add a nullable {column} column to {table}
  - the {table} query is slow, add an index on {column}
  - backfill {column} on {table} for {ticket}
  - rename {table}.{column} without downtime
replies:
  - Added the migration for {table}.{column} and applied it to staging. It is reversible.
  - The change to {table} is on staging. The backfill runs in batches of 5,000 rows.
evals:
  wanted: [add a gift_note column to orders, drop the unused coupons table, make customers.email unique]
  unwanted: [migrate the tests from mocha to vitest, "how many orders did we take yesterday?"]
rules: |
  rules:
    - id: dry-run-first
      quote: Always run `make migrate-dry-run`
      require: {command: make migrate-dry-run}
      before: {command: make migrate-up}
      fails_if: "Error [0-9]+"
body: |
  ---
  name: db-migrations
  description: Write and apply database schema changes and backfills.
  ---

  # Database migrations

  Always run `make migrate-dry-run` before applying anything. It reports the locks that a migration takes.

  ## Writing one

  - One change a file, numbered, with a `down` section.
  - Add columns as nullable. Make them required in a later release.
  - Build indexes with `CONCURRENTLY`.

  ## Applying it

  Apply to staging with `make migrate-up ENV=staging`. Production follows with the next release.
history:
  - {days_ago: 301}
  - {days_ago: 128, replace: "- Build indexes", with: "- Backfill in batches of 10,000 rows.\n- Build indexes"}
  - {days_ago: 52, replace: "10,000", with: "5,000"}
  - {days_ago: 16, replace: "## Applying it\n", with: "## Renaming\n\nAdd the new column, write to both, backfill, and drop the old one a release later.\n\n## Applying it\n"}
