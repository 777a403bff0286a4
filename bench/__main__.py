"""The harness's command line."""

import hashlib
import math
import time
from pathlib import Path
from typing import Any

import click

from bench import catalogue, machine, render, runner
from bench.case import MAX_BOOSTED, MAX_FOLDS, MAX_VALUES, SEED, Case, Json, Settings, matches
from bench.results import Results
from pydr.cli.console import messages
from pydr.cli.options import table_options


def _default_out(quick: bool, data_dir: Path | None, data: Path | None) -> Path:
    name = f"table-{data.stem}" if data else "full" if data_dir else "offline"
    return Path("report") / (f"{name}-quick" if quick else name)


def _identity(settings: Settings) -> Json:
    """What must be equal for two runs' results to share a report."""
    identity: Json = {
        "quick": settings.quick,
        "data_dir": bool(settings.data_dir),
        "seed": SEED,
        "limits": {n: getattr(settings, n) for n in ("max_values", "max_folds", "max_boosted")},
        "absent": catalogue.absent(settings),
    }
    if settings.data:
        with settings.data.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        options = [f"{name} = {value!r}" for name, value in settings.table_options.items()]
        identity["table"] = {"name": settings.data.name, "sha256": digest, "options": options}
    return identity


def _resume(path: Path, settings: Settings, fresh: bool) -> Results:
    record = {"settings": _identity(settings), "machine": machine.describe()}
    if fresh or not path.exists():
        return Results(record)
    advice = "Name another folder with --out, or discard that file with --fresh."
    try:
        results = Results.read(path)
    except ValueError as error:
        raise click.ClickException(f"{error} {advice}") from error
    if changed := [
        key
        for part, now in record.items()
        for key in sorted(now.keys() | results.record[part].keys())
        if key not in ("versions", "memory") and now.get(key) != results.record[part].get(key)
    ]:
        difference = f"it differs in: {', '.join(changed)}"
        raise click.ClickException(f"{path} is from another kind of run ({difference}). {advice}")
    results.record |= record
    for name in results.not_from(machine.product()):
        del results.cases[name]
    return results


def _select(cases: list[Case], patterns: tuple[str, ...]) -> list[Case]:
    for pattern in patterns:
        if not any(matches(case.name, pattern) for case in cases):
            raise click.ClickException(f"No case matches {pattern!r}. --list shows their names.")
    return [case for case in cases if matches(case.name, *patterns)]


def _flame_graph(cases: list[Case], name: str, settings: Settings) -> None:
    chosen = _select(cases, (name,))
    if len(chosen) > 1:
        raise click.ClickException(f"{name!r} matches {len(chosen)} cases. Name one; see --list.")
    page = settings.out / f"flamegraph-{chosen[0].name.replace('/', '-')}.html"
    record = runner.flame_graph(chosen[0], settings, page)
    if "values" not in record:
        raise click.ClickException(f"{chosen[0].name}: {render.outcome(record)}")
    click.echo(page)


def _measure(
    cases: list[Case], settings: Settings, results: Results, path: Path, deadline: float
) -> None:
    for done, (case, record) in enumerate(runner.run(cases, settings, deadline), 1):
        results.cases[case.name] = record
        results.write(path)
        progress = f"[{done}/{len(cases)}] {case.name}: {render.outcome(record)}"
        click.echo(f"{progress} ({record['seconds']:.1f} s)", err=True)
        click.echo(record.get("traceback", ""), err=True, nl=False)


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--quick", is_flag=True, help="Small sizes and few repeats: a check, not a result.")
@click.option(
    "--data-dir",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder of public data sets, laid out as docs/report.md describes.",
)
@click.option(
    "--data",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Measure this table alone.",
)
@table_options
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="The output folder.  [default: one under report/ for each kind of run]",
)
@click.option(
    "--only", metavar="PATTERN", multiple=True, help="Measure these cases and print them."
)
@click.option("--redo", metavar="PATTERN", multiple=True, help="Resume, but measure these again.")
@click.option("--untimed", is_flag=True, help="Stop before the cases that need an idle machine.")
@click.option("--fresh", is_flag=True, help="Discard the folder's results first.")
@click.option(
    "--minutes",
    type=click.FloatRange(min=0, min_open=True),
    help="Stop measuring after this long, and report what there is.",
)
@click.option(
    "--cache-dir",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where fitted peers are kept.  [default: bench-cache in the output folder]",
)
@click.option("--list", "listing", is_flag=True, help="Print the cases' names and stop.")
@click.option("--flamegraph", metavar="CASE", help="Write this case's memray flame graph and stop.")
@click.option(
    "--max-values",
    type=click.IntRange(min=1),
    default=MAX_VALUES,
    show_default=True,
    help="The largest N * N_L in the grids of space and time.",
)
@click.option(
    "--max-folds",
    type=click.IntRange(min=2),
    default=MAX_FOLDS,
    show_default=True,
    help="The most refits of a forest or an ensemble for one leave-one-out figure.",
)
@click.option(
    "--max-boosted",
    type=click.IntRange(min=1),
    default=MAX_BOOSTED,
    show_default=True,
    help="The most rows * columns * outputs of a table on which CatBoost's learning is timed.",
)
@click.option(
    "--workers",
    type=click.IntRange(min=1),
    help="How many untimed cases run at once.  [default: the cores, as memory allows]",
)
def main(
    out: Path | None,
    only: tuple[str, ...],
    redo: tuple[str, ...],
    untimed: bool,
    fresh: bool,
    minutes: float | None,
    listing: bool,
    flamegraph: str | None,
    **options: Any,
) -> None:
    """Measure pydr's space, time and accuracy beside its peers, and write a report.

    A PATTERN is a case's name, a group such as `dr`, or a shell pattern such as
    'tables/*/quality'. An interrupted run resumes when the command is repeated.
    """
    deadline = time.monotonic() + 60 * (minutes or math.inf)
    out = out or _default_out(options["quick"], options["data_dir"], options["data"])
    settings = Settings(out, **options)
    if not settings.data and settings.table_options:
        option = next(iter(settings.table_options))
        raise click.UsageError(f"--{option} says how to read a table. Add --data FILE.")
    if settings.data and settings.data_dir:
        raise click.UsageError("--data measures one table alone. Leave out --data-dir.")
    try:
        with messages():
            cases = catalogue.cases(settings)
    except ValueError as error:
        raise click.ClickException(str(error)) from error
    if listing:
        click.echo("\n".join(case.name for case in (_select(cases, only) if only else cases)))
        return
    if flamegraph:
        _flame_graph(cases, flamegraph, settings)
        return

    chosen = [case for case in _select(cases, only + redo) if not (untimed and case.timed)]
    out.mkdir(parents=True, exist_ok=True)
    path = out / "results.json"
    results = _resume(path, settings, fresh)
    results.plan([case.name for case in cases], discard=[case.name for case in chosen])
    results.write(path)
    pending = chosen if only else [case for case in cases if case.name not in results]
    if not only and len(pending) < len(cases):
        kept = len(cases) - len(pending)
        click.echo(f"Keeping {kept} cases from {path}; --redo PATTERN measures anew.", err=True)
    if untimed:
        pending = [case for case in pending if not case.timed]
    _measure(pending, settings, results, path, deadline)

    results = Results.read(path)
    if only:
        render.show(results, [case.name for case in chosen])
    else:
        click.echo(render.write_report(results, out))
    if failed := [case.name for case in pending if "failed" in results.cases.get(case.name, {})]:
        raise click.ClickException(f"These cases failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
