rules:
  - id: preflight-before-deploy
    quote: Run `make preflight`
    require: {command: make preflight}
    before: {command: ./deploy.sh prod}
    fails_if: FAILED
  - id: announce
    quote: Announce the release
    step: {command: make announce}
