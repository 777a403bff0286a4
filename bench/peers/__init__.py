"""The classifiers that pydr is compared with."""
