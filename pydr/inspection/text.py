"""Summaries and explanations for the terminal."""

import textwrap
from collections.abc import Sequence

from rich.cells import cell_len

from pydr._wording import counted, printable
from pydr.inspection import excerpts
from pydr.inspection.common import Json, called
from pydr.inspection.excerpts import name, number

_WIDTH = 100
_MOST_CLASSES = 30
_MOST_FEATURES = 12
_MOST_LEVELS = 24
_MOST_SCORES = 5
_SHARES = {"unseen": "unseen", "own_class": "own class only", "every_class": "every class"}


def summary_text(summary: Json) -> str:
    classes = excerpts.largest_classes(summary, _MOST_CLASSES)
    facts = {
        "Model": excerpts.title(summary),
        "Rows": f"{summary['rows']:,}",
        "Classes": f"{len(summary['classes']):,}",
        "Features": f"{len(summary['features']):,}",
        "Sets": f"{summary['sets']:,} in {counted(len(summary['levels']), 'level')}",
        "Memory": excerpts.memory(summary),
    }
    sections = [
        _facts(facts),
        _table(
            ["class", "rows"],
            [[name(entry["label"]), f"{entry['rows']:,}"] for entry in classes],
            len(summary["classes"]),
        ),
        _features(summary),
    ]
    if summary["levels"]:
        sections.append(_levels(summary["levels"]))
    if "diagnoses" in summary:
        sections += map(_diagnosis, summary["diagnoses"])
        if not summary["diagnoses"]:
            sections.append("The counts show no saturation, shared orders or lack of hits.")
    return "\n\n".join(sections)


def explanation_text(explanation: Json) -> str:
    facts = {"Prediction": excerpts.verdict(explanation)}
    if "contributions" in explanation:
        parts = [
            *excerpts.score_parts(explanation, _MOST_FEATURES),
            ("score", explanation["score"]),
        ]
        rows = [[part, f"{points:+.3f}"] for part, points in parts]
        return f"{_facts(facts)}\n\n{_table(['part', 'points'], rows)}"

    scores, order = explanation["scores"], explanation["order"]
    leaders = excerpts.leading_classes(explanation, _MOST_SCORES)
    facts |= {
        "Scores": _run(
            [f"{name(label)}: {number(scores[label])}" for label in leaders], len(scores)
        )
        + f" ({explanation['weighting']} weighting)",
        "Order": _run([name(feature) for feature in order[:_MOST_FEATURES]], len(order), " > "),
        "Hits": f"{len(explanation['sets']):,} of {counted(len(order) - 1, 'level')}",
    }
    sections = [_facts(facts)]
    if explanation["reasons"]:
        reasons = (_wrapped(reason, "- ") for reason in explanation["reasons"])
        sections.append("\n".join(["The sets that favour it most:", *reasons]))
    if explanation["sets"]:
        sections.append(_points(explanation))
    return "\n\n".join(sections)


def _features(summary: Json) -> str:
    features = excerpts.leading_features(summary, _MOST_FEATURES)
    header = ["feature", "importance"]
    rows = [[name(entry["name"]), f"{entry['importance']:#.3g}"] for entry in features]
    if excerpts.has_kinds(summary):
        header += ["kind", "commonest"]
        for row, entry in zip(rows, features, strict=True):
            commonest = [name(level["value"]) for level in entry.get("commonest", ())[:1]]
            row += [excerpts.kind(entry), "".join(commonest)]
    return _table(header, rows, len(summary["features"]))


def _points(explanation: Json) -> str:
    """Each level's points. Where levels are many, those that part the two classes most."""
    sets = explanation["sets"]
    sides = {"points": "prediction", "runner_up_points": "runner_up"}
    if explanation["runner_up"] is None:
        del sides["runner_up_points"]
    ranked = sorted(sets, key=lambda entry: -abs(entry["points"] - entry["runner_up_points"]))
    shown = sorted(ranked[:_MOST_FEATURES], key=lambda entry: entry["level"])
    groups = [(f"level {entry['level']:,}", [entry]) for entry in shown]
    if rest := ranked[_MOST_FEATURES:]:
        groups.append((counted(len(rest), "other level"), rest))
    return _table(
        ["points for", *(name(called(explanation[side])) for side in sides.values())],
        [
            [title, *(number(sum(entry[side] for entry in group)) for side in sides)]
            for title, group in [*groups, ("score", sets)]
        ],
    )


def _levels(levels: list[Json]) -> str:
    steps = min(len(levels), _MOST_LEVELS)
    shown = [levels[step * (len(levels) - 1) // max(steps - 1, 1)] for step in range(steps)]
    shares = [share for share in _SHARES if share in levels[0]]
    table = _table(
        ["level", "sets", *map(_SHARES.__getitem__, shares)],
        [
            [f"{level['level']:,}", f"{level['sets']:,}", *(f"{level[s]:.0%}" for s in shares)]
            for level in shown
        ],
        len(levels),
    )
    if shares:
        table += "\nThe shares are of the training rows, by which other rows have the same set."
    return table


def _diagnosis(diagnosis: Json) -> str:
    finding = _wrapped(f"{diagnosis['weakness'].capitalize()}. {diagnosis['finding']}")
    return finding + "\n" + _wrapped(f"What to do: {diagnosis['advice']}")


def _facts(facts: dict[str, str]) -> str:
    return "\n".join(_wrapped(fact, f"{title:12}") for title, fact in facts.items())


def _run(items: list[str], total: int, between: str = ", ") -> str:
    return between.join(items + ["..."] * (total > len(items)))


def _wrapped(text: str, lead: str = "") -> str:
    return textwrap.fill(
        printable(text),
        _WIDTH,
        initial_indent=lead,
        subsequent_indent=" " * len(lead),
        break_on_hyphens=False,
    )


def _table(header: Sequence[str], rows: Sequence[Sequence[str]], total: int = 0) -> str:
    """Names to the left and figures to the right, and a note if `total` rows are not all there."""
    widths = [max(map(cell_len, column)) for column in zip(header, *rows, strict=True)]
    lines = []
    for row in (header, *rows):
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        figures = (f"  {gap}{cell}" for gap, cell in zip(gaps[1:], row[1:], strict=True))
        lines.append((row[0] + gaps[0] + "".join(figures)).rstrip())
    if total > len(rows):
        lines.append(f"({len(rows):,} of {total:,}; the JSON has all)")
    return "\n".join(lines)
