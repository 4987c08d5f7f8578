# The wordings that rules are derived from. Each entry is a list of regexps, any of which may match, in any letter case.
# In the text that they see, each piece of code stands as ‹N›, and emphasis is gone.

# What makes the text readable. A text in which few words are among these gives only observations.
english: |
  a about add after all always an and any are as at avoid be before by can change changed check commit create do does each edit every
  file files first fix for from has have if in into is it its keep make must never new no not of on once only or read review run
  see short should so step steps that the their then there these this to up use user verify what when which will with write you your

# A verb that makes the code after it a command to run.
run: ['\b(?:re-?)?(?:run|execute|invoke|call)(?:s|ning)?:?(?: (?:the|this|these|following|commands?|scripts?|both|tests?|with))*:? ?$']
# A sentence that tells the agent to do something with a command.
imperative:
  - '^(?:(?:first|then|next|now|finally|always|also|and|you must|make sure to|be sure to),? )*(?:re-?)?(?:run|execute|invoke|call|use|check|get|find|list|fetch|inspect|look|review|verify|validate|test|lint|format|build|generate|create|open|push|commit|stage|merge|rebase|deploy|publish|tag|clean|ensure|confirm|show|view|gather|update|apply|start)\b'
  - '^‹\d+›(?:\.?$| [-–—(]| to |:)'
read: ['^(?:(?:first|then|next|now|always|you must),? )*(?:read|open|load|study)\b']

# The exit code counts.
must_pass:
  - '\bmust (?:all )?(?:pass|succeed|be (?:green|clean)|exit (?:with )?(?:code )?(?:0|zero))'
  - '\bmust (?:report|complete|finish) (?:with )?(?:zero|no|without) (?:errors|failures|issues)'
  - '\b(?:do not|don''t|never) (?:continue|proceed|go on)[^.]*\b(?:fails?|until[^.]*pass(?:es)?|unless[^.]*pass(?:es)?)'
  - '\bif [^.,;]{0,40}\bfails?,? (?:then )?(?:stop|abort|fix|do not (?:continue|proceed))[^.]*'
  - '\b(?:stop|abort) if [^.,;]{0,40}\bfails?'
  - '\b(?:fix|resolve|address) (?:all|every|any)(?: \w+){0,2} (?:errors?|failures?|violations?)'
  - '\b(?:ensure|make sure|confirm|verify) (?:that )?(?:it|they|all(?: \w+)?|everything|(?:the )?tests) pass(?:es)?'

# The instruction holds only sometimes, or there is another way.
conditional:
  - '\b(?:if|when|whenever|unless|or|either|otherwise|optional|optionally|only|except|depending|in case|as needed|where (?:needed|possible|applicable|available))\b'
  - '\b(?:can|could|may|might|consider|prefer|preferably|try|e\.g\.|for example|such as|like|best-effort|for each|usually|typically)(?:\W|$)'
  - '\b(?:on|for) (?:linux|macos|mac|windows|wsl|ci)\b'
  - '^for\b'
# Anywhere in a step, these make all of it uncertain.
escape: ['\b(?:skip|optional|optionally|only (?:if|when|for)|unless|alternatively|instead|fall ?back|falls back|otherwise|not (?:required|needed)|already (?:been )?(?:run|done|provided))\b']
# The opposite of an escape.
no_escape: ['\b(?:do not|don''t|never) skip\b[^.]*']

# Sections whose commands are no duty.
aside:
  - '\b(?:set-?up|install(?:ation|ing)?|prerequisites?|requirements|one-time|first[- ]run|getting started|configuration|authentication)\b'
  - '\b(?:examples?|reference|cheat ?sheet|templates?|samples?|recipes?|patterns?|options?|alternatives?|modes?|variants?|usage|commands|tips|faq|notes)\b'
  - '\b(?:troubleshoot\w*|debugging|mistakes|pitfalls|gotchas|errors?|recovery|rollback|fallback|bad|wrong|anti-?patterns?|red flags|rationalizations)\b'
# The words are meant for someone else.
others: ['\b(?:sub-?agents?|reviewers?|validators?|workers?|instruct|tell|ask|users?|humans?|they|prompt)\b']

step_heading: ['^(?:(?:step|phase|stage) )?\d+[a-z]?(?:[.:)]| [-–—]|$)', '^(?:step|phase) \d+\b']

# A ban, up to its first command.
ban: ['^(?:you (?:must|should) (?:not|never)|never|do not|don''t)(?: ever)?(?: (?:run|use|call|execute|invoke))?:? $']
# One that is only advice.
soft_ban: ['\bavoid(?: (?:running|using))? $', '\b(?:never|do not|don''t) (?:run|use|call|execute|invoke) $']
# What may follow a ban's commands without narrowing it.
ban_end: ['^ ?(?:$|[.;:!]|[-–—] |\(|, (?:ever|because|since|as|use|it|they)\b|(?:because|since|under any circumstances|ever)\b)']
# A banned command that no other work in the session could call for.
destructive: ['--force\b|--no-verify|--hard|\s-[a-z]*f[a-z]*\b|--amend|\badd (?:-A|--all|\.)$|\b(?:destroy|drop|purge)\b']
# A command that is banned only in this very form.
exact: ['^git add (?:-A|--all|\.)$', '^git stash$', '^git (?:checkout|restore) (?:-- )?\.$']

before: ['\b(?:before|prior to)(?: (?:you|each|every|any|a|an|the|running|run|calling|call|executing|execute|using|use))* ']
without: ['^(?:never|do not|don''t) (?:run )?(.+?) without (?:first )?(?:running )?‹\d+›']
after_edit: ['\b(?:after|whenever|every time|each time)(?: you)? (?:edit|chang|modify|modifi|writ|creat|updat|touch)\w*(?: (?:or|and) \w+)? ']

# In a description: when the skill is meant to be used, and the work on files that calls for it.
trigger: ['\b(?:when(?:ever)?|before|every time|each time|any time|anytime)\b']
editing: ['\b(?:edit|writ|modify|modifi|chang|creat|updat|touch|refactor|add|author)(?:e|es|s|ing)?\b']
# The trigger is a request or a topic, or it is narrower than the files that it names.
vague: ['\b(?:asks?|asked|wants?|says?|mentions?|(?:users?|they) requests?|requested|needs?|not|never|except|unless|only)\b']
narrower: ['^[\s)]*(?:files?|code|source files?|modules?)?\s*(?:that|which|with|using|containing|for|to|whose|where|involving|related)\b']
# A description that insists.
insistent: ['\b(?:must|always|every time|each time|whenever|any time|before)\b']

# Work that prose names, with the commands that do it. A step is certain only before one of these, or before the last step.
actions:
  - commands: [git commit]
    says: ['commit(?:ting|s)?\b', 'commit is (?:created|made)', '(?:creat|mak)(?:e|ing) (?:a |the |any )?(?:git )?commits?\b']
  - commands: [git push]
    says: ['push(?:ing)?\b']
  - commands: [gh pr create]
    says: ['(?:open|creat|submitt?|rais)(?:e|ing)? (?:a |the |any )?(?:new |draft )?(?:pr|pull request)s?\b']
  - commands: [gh pr merge]
    says: ['merg(?:e|ing) (?:a |the )?(?:pr|pull request)s?\b']
consequential: ['\b(?:commit|push|publish|deploy|release|merge|apply|upload|pr create)\b']
# A step that hands the work on to subagents.
delegating: ['^use the (?:agent|task) tool\b', '^(?:launch|spawn|dispatch) (?:\w+ ){0,3}(?:sub-?)?agents?\b']
# A heading that stands for "before" and an action.
action_headings:
  - {action: committing, says: ['^pre-?commit (?:checks?|checklist|steps|quality|gate|validation|verification|requirements)']}
  - {action: pushing, says: ['^pre-?push (?:checks?|checklist|steps)']}

# Files that prose names by their language.
languages:
  Go: [go]
  Python: [py]
  Rust: [rs]
  TypeScript: [ts, tsx]
  JavaScript: [js, jsx, mjs, cjs]
  Java: [java]
  Kotlin: [kt]
  Swift: [swift]
  Ruby: [rb]
  PHP: [php]
  Markdown: [md]
  SQL: [sql]
  Terraform: [tf]
  PowerShell: [ps1, psm1]

# Programs by which a piece of code is known to be a command even with no verb before it.
programs: |
  git gh glab jj hg svn make just task mise npm npx pnpm yarn bun bunx deno node tsc eslint prettier biome jest vitest playwright
  go gofmt goimports golangci-lint cargo rustfmt python python3 pip pipx uv uvx poetry pytest ruff mypy black tox ruby bundle rake
  rspec rubocop mvn gradle dotnet swift xcodebuild composer php docker kubectl helm terraform aws gcloud az curl wget psql sudo rm
  pre-commit shellcheck cmake ctest bazel
# Programs that only serve other commands, and about which no rule is made.
plumbing: |
  cd pwd ls cat head tail less wc sort uniq cut tr tee echo printf grep rg find sed awk jq xargs which true false set test [ [[
  sleep date exit export mkdir mktemp read source eval command basename dirname cp mv touch chmod open
