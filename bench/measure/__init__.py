"""The cases, a module for each group. They return raw figures; `bench.render` judges them."""
