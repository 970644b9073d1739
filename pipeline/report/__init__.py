"""The report of a run: report.html, figures/ and the printed tables. docs/report.md describes them."""
