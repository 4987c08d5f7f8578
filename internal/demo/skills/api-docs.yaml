name: api-docs
share: 4
activation: 0.91
compliance: 0.97
rival: release-notes
check: make openapi-lint
passed: "openapi.yaml: {dd} operations, no problems"
failed: "openapi.yaml:{n}: response 404 has no schema\nmake: *** [openapi-lint] Error 1"
steps: ["git diff main -- api/openapi.yaml"]
action: make docs-publish
done: published {dd} pages
requests:
  - document the new {topic} endpoint
  - the API reference for {table} is out of date
  - add {column} to the public API docs
replies:
  - The reference now covers {topic}, with an example request and each error.
rules: |
  rules:
    - id: lint-the-spec
      quote: Run `make openapi-lint`
      require: {command: make openapi-lint}
      before: {command: make docs-publish}
      fails_if: "Error [0-9]+"
body: |
  ---
  name: api-docs
  description: Keep the public API reference in step with the code.
  ---

  # API reference

  The source is `api/openapi.yaml`. Never edit the generated pages.

  - Every operation has an example that works when pasted.
  - List each error with the `code` that a client can branch on.
  - Run `make openapi-lint` before `make docs-publish`.
history:
  - {days_ago: 140}
  - {days_ago: 29, replace: "- List each", with: "- Mark a field as deprecated for six months before it goes.\n- List each"}
