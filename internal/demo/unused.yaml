# Skills from plugins that someone installed on the laptops. Every session lists them, and none loads one.
- name: office:slides
  description: >-
    Create, read and edit slide decks. Covers layouts, speaker notes, charts, themes and the export to PDF, and can turn an outline
    or a long document into a talk. Use for any request that mentions a deck, a presentation, a pitch or a keynote.
- name: office:spreadsheets
  description: >-
    Build and analyse spreadsheets, with formulas, pivot tables, conditional formats and charts. Cleans up messy exports, merges sheets
    and explains what a workbook computes. Use for budgets, forecasts and any tabular report that goes to people outside engineering.
- name: cloud:cost-report
  description: >-
    Break the cloud bill down by team, service and region, find idle machines and unattached disks, and estimate what a reservation
    would save. Use for questions about spend, budgets or a surprising invoice.
- name: cloud:migrate-to-serverless
  description: >-
    Plan the move of a long-running service to functions: find its entry points, its state and its cold-start risks, and draft the
    configuration.
- name: brand-voice
  description: Rewrite marketing copy in the company's voice, with the approved product names and the words that legal has ruled out.
