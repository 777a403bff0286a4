"""Shows a fit's share done and its time left."""

import contextlib
from collections.abc import Callable, Iterator


@contextlib.contextmanager
def shown(verbose: bool) -> Iterator[Callable[[float], None] | None]:
    """Yields what the extension should call with the share done: nothing unless `verbose`."""
    if not verbose:
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), redirect_stdout=False) as progress:
        task = progress.add_task("Learning", total=1)
        yield lambda share: progress.update(task, completed=share)
