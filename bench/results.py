"""results.json: every raw measurement of a run, and all that the report is drawn from."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Self

from bench.case import Json, matches


class Results:
    def __init__(self, record: Json) -> None:
        self.record = record
        self.cases: dict[str, Json] = record.setdefault("cases", {})

    @classmethod
    def read(cls, path: Path) -> Self:
        with suppress(ValueError):
            record = json.loads(path.read_text(encoding="utf-8"))
            if isinstance(record, dict) and record.keys() >= {"settings", "machine", "planned"}:
                return cls(record)
        raise ValueError(f"{path} is not the results.json of a benchmark run.")

    def write(self, path: Path) -> None:
        """Replace the file in one step, so that an interruption leaves a whole one."""
        partial = path.with_suffix(".part")
        partial.write_text(json.dumps(self.record, indent=1), encoding="utf-8")
        partial.replace(path)

    def plan(self, names: list[str], discard: list[str]) -> None:
        """Set the run's cases, dropping the records of any others and of those to `discard`."""
        self.record["planned"] = names
        for name in (self.cases.keys() - set(names)) | set(discard):
            self.cases.pop(name, None)

    def not_from(self, product: str) -> list[str]:
        """The cases that measured other code than that with this digest."""
        return [name for name, record in self.cases.items() if record.get("product") != product]

    def __contains__(self, name: str) -> bool:
        return "values" in self.cases.get(name, {})

    def __getitem__(self, name: str) -> Json:
        """What the case measured. Raises KeyError if it has not run or has failed."""
        values: Json = self.cases[name]["values"]
        return values

    def under(self, *patterns: str) -> dict[str, Json]:
        """The values of the measured cases that match, by name, in the catalogue's order."""
        order = self.record["planned"]
        return {name: self[name] for name in order if name in self and matches(name, *patterns)}

    def every(self, *patterns: str) -> list[Json]:
        """The values of all cases that match. Raises KeyError unless all, and some, are there."""
        if names := [name for name in self.record["planned"] if matches(name, *patterns)]:
            return [self[name] for name in names]
        raise KeyError(patterns)
