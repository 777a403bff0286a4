"""Measuring a model on rows that it has not learnt, and showing the result."""
