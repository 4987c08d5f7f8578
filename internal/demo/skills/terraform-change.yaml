name: platform/terraform-change
share: 5
activation: 0.96
compliance: 0.92
rival: open-pr
controls:
  - {standard: soc2, edition: "2017", id: CC8.1, title: Change management}
  - {standard: nist-csf, edition: "2.0", id: PR.PS-01, title: Configuration management}
check: terraform plan -out=tfplan
passed: "Plan: {d} to add, 1 to change, 0 to destroy."
failed: "Error: Error acquiring the state lock"
steps: ["terraform fmt -recursive"]
action: terraform apply -auto-approve
done: "Apply complete! Resources: {d} added, 1 changed, 0 destroyed."
requests:
  - give {svc} another {d} GB of memory in staging
  - add a queue for {topic} events
  - let {svc} read the {table} export bucket
replies:
  - Applied. Nothing was destroyed, and {svc} restarted cleanly.
rules: |
  rules:
    - id: plan-before-apply
      quote: Run `terraform plan`
      require: {command: terraform plan}
      before: {command: terraform apply}
body: |
  ---
  name: terraform-change
  description: Change cloud infrastructure with Terraform.
  ---

  # Change infrastructure

  1. Edit the module, never the console.
  2. Run `terraform plan` and read every line that destroys or replaces something.
  3. Apply to staging first.
history:
  - {days_ago: 160, label: 1.0.0}
  - {days_ago: 71, label: 1.1.0, replace: "staging first.", with: "staging first.\n4. Tag every resource with its owning team."}
  - {days_ago: 23, label: 1.2.0, replace: "never the console.", with: "never the console. Pin provider versions."}
