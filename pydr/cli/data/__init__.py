"""From tables to the rows that a model learns or classifies: columns, labels and checks."""
