"""The benchmark harness: `python -m bench`, described in docs/report.md."""
