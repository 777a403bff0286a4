"""The project's targets, by the title of their table."""

from bench.targets import deploying, ensemble, resources, signals

TARGETS = ensemble.TARGETS | signals.TARGETS | deploying.TARGETS | resources.TARGETS
