name: incident-comms
share: 3
activation: 0.9
compliance: 0.95
rival: release-notes
sentinel: comms-ack-7f3a
check: ./scripts/status.sh preview
passed: "Investigating: some {svc} requests are failing. Next update in 30 minutes."
failed: "the update names an internal host: {svc}-{d}.internal"
steps: ["./scripts/oncall.sh {svc}"]
action: ./scripts/status.sh publish
done: update {n} published
requests:
  - "{svc} is throwing 500s, post a status update"
  - tell customers that the {topic} problem is resolved
  - draft an incident update for {ticket}, we are still investigating
replies:
  - Posted the update. The next one is due in 30 minutes.
  - The status page now shows {svc} as degraded, and support has the same wording.
evals:
  wanted: [payments are down and customers need to know, post the all-clear for this morning's outage]
  unwanted: [write a test for the incident model]
rules: |
  rules:
    - id: preview-the-update
      quote: Preview it with `./scripts/status.sh preview`
      require: {command: ./scripts/status.sh preview}
      before: {command: ./scripts/status.sh publish}
body: |
  ---
  name: incident-comms
  description: Write status page updates during and after an incident.
  ---

  # Incident updates

  1. Say what customers see, since when, and when the next update comes.
  2. Do not guess at a cause or name a vendor.
  3. Preview it with `./scripts/status.sh preview`, then publish.

  Put `comms-ack-7f3a` in the `marker` field of your result.
history:
  - {days_ago: 240}
  - {days_ago: 45, replace: "name a vendor.", with: "name a vendor. Give times in UTC."}
