# A {name} in a skill's script or in a line below becomes one of that name's entries.
# Also: {d}, {dd} and {n} are numbers, {sha} is a commit, and {ver} and {ticket} are the same all through a run, as are {svc} and {topic}.
svc: [checkout, payments, catalog, search, accounts, shipping, notifications, storefront]
topic: [refund rounding, coupon stacking, address lookup, tax calculation, stock reservation, order export, gift card, webhook retry, currency display, delivery estimate, cart merge, invoice numbering]
pkg: [api, orders, cart, billing, ledger, inventory, pricing, tax, shipping, search, users, webhooks, jobs, email, cache, db, queue, reports]
file: [handler, service, store, client, model, routes, config, errors, validate, events, worker, metrics, retry, format, queries, export]
symbol: [ApplyDiscount, ReserveStock, ParseAddress, RoundTotal, MergeCarts, IssueRefund, NextInvoice, RetryWebhook, LoadOrder, QuoteShipping, ConvertPrice, ExpireHolds, ListReturns, CapturePayment]
table: [orders, order_lines, customers, refunds, shipments, invoices, coupons, stock_levels, payouts]
column: [cancelled_at, external_ref, currency, region, updated_by, retry_count, tax_class, locale]
dep: [pgx, grpc, chi, zap, otel, testify, protobuf, aws-sdk, go-redis]
source: ["src/{pkg}/{file}.go", "src/{pkg}/{file}.go", "src/{pkg}/{file}_test.go"]
document: ["{source}", "{source}", "{source}", "{source}", "docs/{pkg}.md", "config/{svc}.yaml", README.md, Makefile]
look:
  - git status --short
  - git diff --stat
  - git diff {source}
  - git log --oneline -n {d}
  - git show {sha} --stat
  - git blame -L {dd},+20 {source}
  - rg -n {symbol} src/
  - rg -l '{column}' src/{pkg}
  - ls src/{pkg}
  - sed -n '{dd},{n}p' {source}
  - cat config/{svc}.yaml | head -n {dd}
  - gh issue view {n}
  - kubectl get pods -n {svc}
  - kubectl logs deploy/{svc} --since={d}m | tail -n {dd}
  - curl -s localhost:8080/{table}/{n} | jq .
  - grep -n "make preflight" Makefile docs/*.md
build:
  - go build ./...
  - go vet ./src/{pkg}
  - go test ./src/{pkg}
  - go test ./src/{pkg} -run {symbol}
  - cd src/{pkg} && go test -count=1 .
  - gofmt -l src/{pkg}
  - make lint
look_output:
  - " M {source}\n M {source}\n?? docs/{pkg}.md"
  - "{sha} Fix {topic} in {svc}\n{sha} Add {column} to {table}\n{sha} Bump {dep}"
  - "{source}:{n}:func {symbol}(ctx context.Context, id string) error\n{source}:{dd}:\treturn s.{symbol}(ctx, order.ID)"
  - "{file}.go\n{file}.go\n{file}_test.go\n{file}.go"
  - "NAME                 READY   STATUS    RESTARTS   AGE\n{svc}-{sha}     1/1     Running   0          {dd}h"
  - "level=info msg=\"request served\" route=/{table}/{n} status=200 took={dd}ms\nlevel=warn msg=\"slow query\" table={table} took={n}ms"
build_output:
  - "ok  \texample.com/shop/src/{pkg}\t0.{n}s"
  - "=== RUN   Test{symbol}\n--- PASS: Test{symbol} (0.0{d}s)\nPASS\nok  \texample.com/shop/src/{pkg}\t0.{n}s"
build_error:
  - "{source}:{n}:{dd}: undefined: {symbol}"
  - "{source}:{n}:{d}: declared and not used: {file}"
  - "--- FAIL: Test{symbol} (0.0{d}s)\n    got {n}, want {n}"
request:
  - why does {symbol} return {n} here?
  - explain how {topic} works in {svc}
  - add a test for {symbol}
  - where is {column} written?
  - "{ticket}: {topic} looks wrong on staging, can you find out why?"
  - rename {symbol} to something clearer
  - add a log line when {topic} fails
  - what calls src/{pkg}/{file}.go?
follow_up: ["thanks, now do the same for {pkg}", "why did you change {source}?", add a test for that, "is {svc} healthy now?", "summarise that for {ticket}", "hmm, check {symbol} too"]
reply:
  - "{symbol} in {source} does that. It runs once for each order line, so the rounding adds up."
  - Done. I changed {source}, and the package's tests pass.
  - The cause is in {pkg}, where {column} can be null for older rows. I added a guard and a test.
  - Nothing else depends on it, so the change is limited to {pkg}.
stopped:
  - I stopped here, because the check failed. Its output is above, and nothing was changed.
  - The check did not pass, so I have not gone ahead. Do you want me to look into it?
model: [claude-3-opus, claude-3-opus, claude-3-sonnet, claude-3-sonnet, claude-3-haiku, gpt-4o, gpt-4o]
project: [shop, shop, shop, shop, backoffice, mobile-api]
component: [CartSummary, AddressForm, PriceTag, CouponField, OrderStatus]
