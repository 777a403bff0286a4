"""The dicts that `summary()` and `explain(X)` return. `text` and `plots` show them."""
