# What fills a Year's listings up to 70 skills. Each plugin has each of the jobs, as a skill named plugin:job.
plugins: [postgres, kafka, redis, grafana, sentry, stripe, okta, figma]
jobs:
  setup: Install and configure {} for a new service, with the settings that the platform team recommends.
  debug: Find out why {} is slow or failing, from its logs, its metrics and the changes of the last days.
  upgrade: Plan the move to a later release of {}, list what breaks, and draft the steps for the rollout.
  review: Check a change that involves {} against the team's checklist, and suggest what to test.
  # The listing has no room left for the descriptions of these.
  explain: ""
  audit: ""
# The descriptions of these name files or commands, so a rule for when they are needed is derived from each.
specific:
  - {name: protos, description: Use when editing .proto files. Covers field numbers and breaking changes.}
  - {name: sql-style, description: Use when writing or editing .sql files.}
  - {name: helm-charts, description: Use when editing anything under charts/.}
  - {name: docker-images, description: Use when editing Dockerfiles or building images.}
