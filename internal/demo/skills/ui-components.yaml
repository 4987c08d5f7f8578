# This skill has no rules file. All that is checked comes from its text.
name: ui-components
share: 7
activation: 0.62
compliance: 0.9
rival: code-review
edits: web/src/{component}.tsx
habits:
  - {read: .claude/skills/ui-components/references/tokens.md, chance: 0.9}
  - {read: .claude/skills/ui-components/references/accessibility.md, chance: 0.3}
  - {command: "npm run typecheck", chance: 0.7, fails: 0.55, exit: 2, output: "web/src/{component}.tsx({dd},{d}): error TS2322: Type 'string' is not assignable to type 'Size'."}
  - {command: ".claude/skills/ui-components/scripts/snapshot.sh {component}", chance: 0.4, fails: 0.3, mended: 14, exit: 126, output: "bash: .claude/skills/ui-components/scripts/snapshot.sh: Permission denied"}
  - {command: "npm run storybook:build", chance: 0.15}
check: npm run lint
passed: ""
failed: "web/src/{component}.tsx\n  {dd}:{d}  error  Form control has no label\n\n✖ 1 problem (1 error, 0 warnings)"
steps: ["git add web/src"]
action: git commit -m 'Restyle {component}'
requests:
  - the {component} looks cramped on a phone
  - add a loading state to {component}
  - make {component} work with the keyboard
replies:
  - "{component} now uses the spacing tokens, and fits a screen of 360 pixels."
  - I added the state to {component}, with a story that shows it.
body: |
  ---
  name: ui-components
  description: The shop's conventions for React components. Use when editing any `.tsx` file.
  ---

  # UI components

  Keep a component to one job, and name it for what the customer sees.

  ## Steps

  1. Look up the spacing and colours in [the tokens](references/tokens.md).
  2. Go through [the accessibility checklist](references/accessibility.md).
  3. Run `npm run typecheck` if you changed a prop.

  Run `npm run lint` before committing. It must pass.

  Never run `npm install --force`.

  Explain in the reply what a customer will notice.

  ## Tools

  | Command | Does |
  |---|---|
  | `scripts/snapshot.sh NAME` | Renders a component at three widths |
  | `npm run storybook:build` | Builds the catalogue |
history:
  - {days_ago: 120}
  - {days_ago: 14, replace: "at three widths", with: "at three widths. It is executable from this version on"}
