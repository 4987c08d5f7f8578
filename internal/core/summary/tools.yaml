# What well-known tools print when they pass and when they fail. docs/shell.md explains the keys.
# Every regexp is tried on single lines, without colours and without trailing white space.

# Lines that runtimes and package managers add to any output.
noise:
  - '^Shell cwd was reset to '
  - '^Exit code \d+$'
  - '^\(\w+ completed with no output\)$'
  - '^npm (warn|WARN|notice)\b'
  - '^go: (downloading|finding|found) '

# Lines after which nothing in the output shows a pass, since the end of it may be missing.
doubts:
  - '^<persisted-output>'
  - '^(Killed|Terminated)\b|: line \d+: +\d+ (Killed|Terminated|Segmentation fault|Aborted)'

tools:
  # Go

  - name: go test
    runs: [go test]
    tests: true
    partial: true
    passes: ['^ok\s+\S+\s+(\(cached\)|[\d.]+s)', '^\?\s+\S+\s+\[no test files\]$']
    fails: ['^FAIL$', '^FAIL\s+\S+\s+([\d.]+s|\[\w+ failed\])$', '^--- FAIL: ']
    doubts: [&go-error '^(vet(\.exe)?: )?\S+\.go:\d+:\d+: ', '^go: ', '^panic: ', '^no Go files', '^stat ', '^pattern ', '^flag provided but']
    chatter: ['^PASS$', '^=== [A-Z]+ ', '^\s*--- (PASS|SKIP): ', '^\s+\S+_test\.go:\d+:', '^\s*\S*\s*coverage: ', '^testing: warning: no tests']
    keeps: [FAIL]
  - name: gotestsum
    runs: [gotestsum]
    tests: true
    passes: ['^DONE \d+ tests?(, \d+ skipped)? in ']
    fails: ['^DONE \d+ tests?,.* \d+ (failures?|errors?) in ']
    doubts: [*go-error]
  - name: go build
    runs: [go build|vet|install]
    silent: true
    fails: [*go-error, '^go: (cannot find main module|go\.mod file not found|updates to go\.mod needed)']
  - name: gofmt
    runs: [gofmt|gofumpt|goimports -l|-d|-w]
    per_file: true
    silent: true
    doubts: [*go-error]
  - name: golangci-lint
    runs: [golangci-lint run !--issues-exit-code]
    silent: true
    passes: ['^0 issues\.$']
    fails: ['^[1-9]\d* issues:$', '^\* [\w-]+: [1-9]\d*$', '^\S+\.go:\d+(:\d+)?: .* \([a-z][a-z0-9_]*\)$', '^level=error msg="Running error']
    doubts: [*go-error, '^level=error', '^Error: ']
    keeps: ['level=error msg="Timeout exceeded"']
  - name: staticcheck
    runs: [staticcheck]
    silent: true
    fails: ['^\S+\.go:\d+:\d+: .* \(([A-Z]{1,2}\d{4}|compile)\)$']

  # Python

  - &pytest
    name: pytest
    runs: [pytest|py.test]
    tests: true
    passes: ['^(=+ )?\d+ (passed|skipped|xfailed)(, \d+ (skipped|deselected|xfailed|xpassed|warnings?|rerun|subtests passed))* in [\d.]+s']
    fails:
      - '^(=+ )?(\d+ [a-z ]+, )*\d+ (failed|errors?)(, \d+ [a-z ]+)* in [\d.]+s'
      - '^(=+ )?no tests ran in [\d.]+s'
      - '^(FAILED|ERROR) \S+\.py::'
      - '^FAIL Required test coverage of '
      - '^ERROR: (usage: \S*(pytest|__main__)|file or directory not found)'
    doubts: ['^!+ (KeyboardInterrupt|Interrupted|_pytest)', 'KeyboardInterrupt$']
  - <<: *pytest
    name: pytest with coverage
    runs: [pytest|py.test --cov|--cov-fail-under]
    lines: 2
    keeps: ['FAIL Required test coverage of 90% not reached. Total coverage: 50.00%']
  - name: unittest
    runs: [unittest, manage.py|django-admin test]
    tests: true
    passes: ['^OK( \((skipped|expected failures)=.*\))?$']
    after: '^$'
    fails: ['^FAILED \((failures|errors|unexpected successes)=\d+']
    chatter: ['^(Destroying|Preserving) test database']
  - name: ruff check
    runs: [ruff check !--exit-zero|--exit-non-zero-on-fix|--diff|-q|--quiet]
    per_file: true
    passes: ['^All checks passed!$', '^Found \d+ errors? \(\d+ fixed, 0 remaining\)\.$']
    fails: ['^Found \d+ errors?( \(\d+ fixed, [1-9]\d* remaining\))?\.$', '^\[\*\] \d+ fixable with the `--fix` option', '^ruff failed$']
  - name: ruff format
    runs: [ruff format !-q|--quiet]
    per_file: true
    passes: ['^\d+ files? (already formatted|left unchanged|reformatted(, \d+ files? left unchanged)?)$']
    fails: ['^\d+ files? would be reformatted(, \d+ files? already formatted)?$', '^error: Failed to (parse|format) ']
  - name: mypy
    runs: [mypy]
    passes: ['^Success: no issues found in \d+ source files?$']
    fails: ['^Found \d+ errors? in \d+ files? \(', '^\S+\.pyi?:\d+(:\d+)?: error: ']
  - name: pyright
    runs: [pyright !--warnings]
    passes: ['^0 errors, \d+ warnings?, \d+ (informations?|notes?)$']
    fails: ['^[1-9]\d* errors?, \d+ warnings?, \d+ (informations?|notes?)$']
  - name: black
    runs: [black --check !-q|--quiet, black !--diff|-q|--quiet]
    per_file: true
    passes: ['^All done! ✨', '^\d+ files? (would be left unchanged|left unchanged|reformatted(, \d+ files? left unchanged)?)\.$']
    fails: ['^Oh no! 💥', '^\d+ files? would be reformatted.*\.$', '\d+ files? (failed|would fail) to reformat\.$']
  - name: flake8
    runs: [flake8 !--exit-zero]
    per_file: true
    silent: true
    fails: ['^\S+\.py:\d+:\d+: [A-Z]+\d+ ']
  - name: pre-commit
    runs: [pre-commit|prek run]
    partial: true
    whole: true
    passes: ['\.{3}(Passed|(\(no files to check\))?Skipped)$']
    fails: ['\.{3}Failed$', '^An (unexpected )?error has occurred: ']
    keeps: [lint....Failed]

  # JavaScript and TypeScript

  - &jest
    name: jest
    runs: [jest]
    tests: true
    passes: ['^Test Suites: (\d+ skipped, )?\d+ passed, \d+( of \d+)? total$']
    fails: ['^(Test Suites|Tests): +\d+ failed, ', '^Jest: .*(threshold.* not met|does not meet .*threshold)', '^No tests found, exiting with code 1']
    chatter: ['^(Tests|Snapshots|Time): ', '^Ran all test suites', '^Force exiting Jest']
  - <<: *jest
    name: jest with coverage
    runs: [jest --coverage]
    lines: 6
    keeps: ['Jest: Coverage for lines (0%) does not meet "global" threshold (90%)']
  - name: vitest
    runs: [vitest]
    tests: true
    passes: ['^\s*Test Files  \d+ passed( \| \d+ skipped)? \(\d+\)$']
    fails: ['^\s*(Test Files|Tests)  \d+ failed', '^\s*(Type )?Errors  \d+ (errors?|failed)$', '^ERROR: Coverage for .* does not meet', '^No test files found, exiting with code 1']
    chatter: ['^\s*(Tests|Start at|Duration|Type Errors|Snapshots)  ']
    keeps: ['     Errors  1 error']
  - name: mocha
    runs: [mocha|_mocha]
    tests: true
    passes: ['^\s*\d+ passing \(\d+m?[sm]\)$']
    fails: ['^\s*\d+ failing$']
    chatter: ['^\s*\d+ pending$']
    keeps: ['  1 failing']
  - name: node --test
    runs: [node|tsx --test]
    tests: true
    passes: ['^[#ℹ] fail 0$']
    fails: ['^[#ℹ] (fail|cancelled) [1-9]\d*$', '^✖ failing tests:$']
    chatter: ['^[#ℹ] (cancelled|skipped|todo|duration_ms) ']
    keeps: ['# cancelled 1']
  - name: bun test
    runs: [bun test !--filter|-F]
    tests: true
    passes: ['^ ?0 fail$']
    fails: ['^ ?[1-9]\d* fail$', '^ [1-9]\d* errors?$', '^\(fail\) ']
    chatter: ['^ ?\d+ (pass|skip|todo|filtered out|expect\(\) calls|snapshots?,.*)$', '^Ran \d+ tests? across ', '^bun test v', '^\(pass\) ']
    keeps: [' 1 error']
  - name: deno test
    runs: [deno test]
    tests: true
    passes: ['^ok \| \d+ passed']
    fails: ['^FAILED \| \d+ passed', '^error: Test failed$']
  - name: playwright
    runs: [playwright test]
    tests: true
    passes: ['^  \d+ passed \([\d.]+(ms|s|m|h)\)$']
    after: '^$|^  \d+ skipped$'
    lines: 3
    fails: ['^  \d+ (failed|interrupted)$', '^  \d+ errors? (was|were) not a part of any test']
    keeps: ['  1 failed']
  - name: tsc
    runs: [tsc|vue-tsc|tsgo !-w|--watch]
    silent: true
    fails: ['^(\S.*(\(\d+,\d+\):|:\d+:\d+ -) )?error TS\d+: ', '^Found \d+ errors? in (\d+ files\.|the same file, .*|\S+:\d+)$']
  - name: eslint
    runs: [eslint]
    per_file: true
    silent: true
    passes: ['^✖ \d+ problems? \(0 errors, \d+ warnings?\)$']
    fails: ['^✖ \d+ problems? \([1-9]\d* errors?, ', '^\s+\d+:\d+\s+error\s{2}', '^ESLint found too many warnings', '^Oops! Something went wrong']
    chatter: ['potentially fixable with the `--fix` option\.$']
    keeps: ['ESLint found too many warnings (maximum: 0).']
  - name: oxlint
    runs: [oxlint !--deny-warnings|--max-warnings]
    per_file: true
    passes: ['^Found \d+ warnings? and 0 errors\.$']
    fails: ['^Found \d+ warnings? and [1-9]\d* errors?\.$']
    chatter: ['^Finished in \S+ on \d+ files? ']
  - name: biome
    runs: [biome check|lint|ci|format]
    per_file: true
    passes: ['^(Checked|Formatted) [1-9]\d* files? in \S+\.( No fixes (applied|needed)\.| Fixed \d+ files?\.)?$']
    fails: ['^\s*[×✖] Some (errors|warnings) were emitted', '^\s*[×✖] No files were processed']
    doubts: ['^Found \d+ errors?\.$']
    chatter: ['^Found \d+ (warnings?|infos?)\.$']
    keeps: [Found 1 error., '  × Some warnings were emitted while running checks.']
  - name: prettier
    runs: [prettier --check|-c]
    per_file: true
    passes: ['^All matched files use Prettier code style!$']
    fails: ['^\[warn\] Code style issues found in ', '^Error occurred when checking code style in ']
    doubts: ['^\[error\] ']

  # Prose and scripts

  - name: markdownlint
    runs: [markdownlint|markdownlint-cli]
    per_file: true
    silent: true
    fails: [&markdown-error '^\S+:\d+(:\d+)? (error )?MD\d{3}/']
  - name: markdownlint-cli2
    runs: [markdownlint-cli2]
    per_file: true
    passes: ['^Summary: 0 (error\(s\)|issues in \d+ files?)$']
    fails: [*markdown-error]
    chatter: ['^markdownlint-cli2 v', '^(Finding|Linting): ']
  - name: vale
    runs: [vale !--no-exit]
    per_file: true
    passes: ['^[✔✖] 0 errors, \d+ warnings? and \d+ suggestions? in ']
    fails: ['^✖ [1-9]\d* errors?, \d+ warnings? and \d+ suggestions? in ', '^Execution stopped with code [1-9]']
  - name: shellcheck
    runs: [shellcheck]
    per_file: true
    silent: true
    fails: ['\^.* SC\d{4}( \(\w+\))?: ', '^\s*https://www\.shellcheck\.net/wiki/SC\d{4} ', '^\S+:\d+:\d+: \w+: .* \[SC\d{4}\]$']

  # Rust

  - name: cargo test
    runs: [cargo test|t]
    tests: true
    partial: true
    passes: ['^test result: ok\. \d+ passed; 0 failed;']
    fails: ['^test result: FAILED\.', '^error: (test failed|doctest failed|\d+ targets? failed)', &cargo-error '^error: could not compile ']
    doubts: ['^error(\[E\d+\])?: ']
    chatter: ['^\s*(Compiling|Finished|Running|Doc-tests) ', '^running \d+ tests?$', '^test .* \.\.\. (ok|ignored)']
    keeps: ['test result: FAILED. 0 passed; 1 failed;', 'error: test failed, to rerun pass `--lib`', 'error: 1 target failed:']
  - name: cargo nextest
    runs: [cargo nextest run]
    tests: true
    passes: ['^\s*Summary \[.*\] \d+ tests? run: \d+ passed( \(.*\))?, \d+ skipped$']
    fails: ['^\s*Summary \[.*\] .* \d+ (failed|timed out)', '^error: test run failed$', *cargo-error]
    chatter: ['^\s*(Compiling|Finished) ']
  - name: cargo build
    runs: [cargo build|b|check|c|clippy !-q|--quiet]
    passes: ['^\s*Finished .*\[.*\] target\(s\) in ']
    fails: [*cargo-error, '^error\[E\d+\]: ', '^error: failed to run custom build command']
  - name: cargo fmt
    runs: [cargo fmt]
    silent: true
    fails: ['^Diff in \S+\.rs(:\d+| at line \d+):$']

  # Ruby, PHP, Java, .NET and C

  - name: rspec
    runs: [rspec]
    tests: true
    passes: ['^\d+ examples?, 0 failures(, \d+ pending)?$']
    fails: ['^\d+ examples?, [1-9]\d* failures?', '^\d+ examples?, .* errors? occurred outside of examples$', '^rspec \S+ # ', '^SimpleCov failed with exit']
    chatter: ['^Randomized with seed ']
  - name: rubocop
    runs: [rubocop !--fail-level]
    per_file: true
    passes: ['^\d+ files? inspected, no offenses detected$']
    fails: ['^\d+ files? inspected, \d+ offenses? detected(, \d+ offenses? auto-?correctable)?$']
  - name: phpunit
    runs: [phpunit]
    tests: true
    passes: ['^OK \(\d+ tests?, \d+ assertions?\)$']
    fails: ['^(FAILURES|ERRORS)!$', '^Tests: \d+, Assertions: \d+, (Errors|Failures): \d+']
  - name: maven
    runs: [mvn|mvnw !-q|--quiet|-fn|--fail-never]
    passes: ['^\[INFO\] BUILD SUCCESS$']
    fails: ['^\[INFO\] BUILD FAILURE$', '^\[ERROR\] (Failed to execute goal |\[Help 1\] |Re-run Maven using the -X switch)']
    chatter: ['^\[INFO\] (-+$|Total time|Finished at)']
  - name: gradle
    runs: [gradle|gradlew !-q|--quiet|-m|--dry-run]
    passes: ['^BUILD SUCCESSFUL in ']
    fails: ['^BUILD FAILED in ', '^FAILURE: Build (failed|completed) with ']
    chatter: ['^\d+ actionable tasks?: ', '^Configuration cache entry ', '^Consider enabling configuration cache']
  - name: dotnet build
    runs: [dotnet build]
    passes: ['^Build succeeded(\.$| (with \d+ warning\(s\) )?in )', '^\s*0 Error\(s\)$']
    fails: ['^Build (FAILED\.$|failed with )', '^\s*[1-9]\d* Error\(s\)$', &dotnet-error ': error [A-Z]{2,6}\d{4}: .*\[.*proj.*\]$']
    chatter: ['^\s*\d+ Warning\(s\)$', '^Time Elapsed ']
  - name: dotnet test
    runs: [dotnet test]
    tests: true
    partial: true
    whole: true
    passes: ['^Passed! +- Failed: +0, Passed: ', '^Test Run Successful\.$']
    fails: ['^Failed! +- Failed: +[1-9]', '^Test Run (Failed|Aborted)\.$', *dotnet-error]
    doubts: [': error ']
    keeps: ['Failed!  - Failed:     1, Passed:     0', 'A.cs(1,1): error CS0103: The name']
  - name: ctest
    runs: [ctest]
    tests: true
    passes: ['^100% tests passed(, 0 tests failed)? out of \d+$']
    fails: ['^\d+% tests passed, [1-9]\d* tests? failed out of ', '^Errors while running CTest$']
    chatter: ['^Total Test time ']

  # Task runners

  - name: turbo
    runs: [turbo]
    runner: opaque
    passes: ['^\s*Tasks: +\d+ successful, \d+ total$']
    fails: ['^Failed: +\S+#\S+', '^\s*ERROR +run failed: ']
    chatter: ['^\s*(Cached|Time|Summary): ']
  - name: make
    runs: [make|gmake !-i|--ignore-errors|-n|--dry-run]
    runner: reporting
    fails: ['^g?make(\.exe)?: \*\*\* ', '^g?make(\.exe)?: Target .* not remade because of errors']
    doubts: ['^g?make\[\d+\]: \*\*\* ']
  - name: just
    runs: [just !-q|--quiet|-n|--dry-run]
    runner: reporting
    fails: ['^error: (?i:recipe) `.*` (failed|was terminated|could not be run)', '^error: (?i:justfile) does not contain recipe']
  - name: task
    runs: [task !-n|--dry]
    runner: reporting
    fails: ['^task: (Failed to run task |Task ".*" does not exist)']
  - name: mise
    runs: [mise]
    runner: reporting
    passes: ['^Finished in [\d.]+m?s$']
    fails: ['^(\[\S+\]|mise) ERROR (task failed|no task )']
    doubts: ['^mise ERROR ']
  - &npm
    name: npm
    runs: [npm]
    runner: quiet
    fails: ['^npm (error|ERR!) (Missing script|Lifecycle script|command failed|Test failed|code (ELIFECYCLE|ENOENT)|A complete log of this run)']
    doubts: ['^npm (error|ERR!)']
  - <<: *npm
    name: npm with workspaces
    runs: [npm --workspaces|-ws|--ws|-w|--workspace]
    whole: true
  - name: pnpm
    runs: [pnpm !-s|--silent|--no-bail]
    runner: reporting
    fails: ['^\W*(ELIFECYCLE|ERR_PNPM_(RECURSIVE_\w+|NO_SCRIPT))\b']
    doubts: ['ERR_PNPM_']
  - name: yarn
    runs: [yarn]
    runner: quiet
    passes: ['^(✨ +)?Done in [\d.]+s\.$']
    fails: ['^error Command (failed with |".*" not found)', '^info Visit https://yarnpkg\.com/en/docs/cli/run ']
  - name: bun run
    runs: [bun]
    # It has a line for every exit code but 2, which is that of tsc and make.
    runner: quiet
    passes: [&bun-passed '^\S+ \S+: Exited with code 0$']
    fails: ['^error: (script ".*" (exited with code|was terminated)|Script not found )', '^error: ".*" exited with code ']
    doubts: [&bun-failed '^\S+ \S+: (Exited with code [1-9]\d*|Signaled with code \w+)$']
  - name: bun with a filter
    runs: [bun --filter|-F|--workspaces]
    runner: opaque
    whole: true
    passes: [*bun-passed]
    fails: [*bun-failed]
