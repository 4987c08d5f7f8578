name: pdf-reports
body: |
  ---
  name: pdf-reports
  description: Helpers for documents.
  ---

  # PDF reports

  Render the monthly finance report with `./scripts/report.sh MONTH`.

  - Use A4, and embed the fonts.
  - Totals come from the ledger, never from the orders table.
history:
  - {days_ago: 260}
