"""The checker's report as objects, which print as text and show as HTML in a notebook."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from html import escape
from typing import Any, overload

from . import PicketError


@dataclass(frozen=True, kw_only=True)
class Location:
    """A place in the kernel's source. `line` is 0 if the module has no lines."""

    file: str
    line: int
    column: int
    function: str
    source: str
    message: str
    advice: str

    def __str__(self) -> str:
        function = f"in {self.function}: " if self.function.strip("?") else ""
        place = f"{self.file}:{self.line}:{self.column}: " if self.line else function
        lines = [place + self.message, self.source and f"  {self.line:>4} | {self.source}"]
        return "\n".join(filter(None, [*lines, self.advice and f"       = {self.advice}"]))


@dataclass(frozen=True, kw_only=True, repr=False)
class Finding:
    """One fault. `locations` are where it happens, and `notes` where to repair it. Only a race has a `cause`."""

    kind: str
    cause: str
    kernel: str
    variable: str
    message: str
    advice: str
    count: int
    locations: tuple[Location, ...]
    notes: tuple[Location, ...]
    is_warning: bool

    def _parts(self) -> tuple[str, str]:
        heading = f"{'warning' if self.is_warning else 'error'}: {self.message} [{self.cause or self.kind}]"
        lines = [*map(str, self.locations + self.notes), self.advice and f"= {self.advice}"]
        return heading, "\n".join(filter(None, lines))

    def __repr__(self) -> str:
        return "\n".join(self._parts())

    def _repr_html_(self) -> str:
        heading, body = map(escape, self._parts())
        edge = f"border-left: 3px solid {'#c80' if self.is_warning else '#c33'}; padding-left: 0.7em"
        return f'<div style="{edge}"><b>{heading}</b><pre>{body}</pre></div>'


@dataclass(frozen=True, repr=False)
class Report(Sequence[Finding]):
    """It is a sequence of findings, with the errors first. So `assert not report` shows them if there are any."""

    findings: tuple[Finding, ...]

    @staticmethod
    def from_json(text: str | bytes) -> Report:
        """Reads what `picket check --format json` writes."""
        try:
            report = json.loads(text)
            if report["version"] != 1:
                raise PicketError(f"the report has version {report['version']}, and this Picket reads only version 1")
            lists = {False: report["findings"], True: report.get("warnings", [])}
            return Report(tuple(_finding(each, is_warning) for is_warning, group in lists.items() for each in group))
        except (ValueError, KeyError, TypeError) as error:
            raise PicketError(f"the text is not a report of `picket check --format json`: {error!r}") from None

    def __len__(self) -> int:
        return len(self.findings)

    @overload
    def __getitem__(self, index: int) -> Finding: ...
    @overload
    def __getitem__(self, index: slice) -> Report: ...
    def __getitem__(self, index: int | slice) -> Finding | Report:
        return Report(self.findings[index]) if isinstance(index, slice) else self.findings[index]

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.findings)

    def __repr__(self) -> str:
        return "\n\n".join(map(repr, self)) or "no findings"

    def _repr_html_(self) -> str:
        return "".join(finding._repr_html_() for finding in self) or "<b>no findings</b>"


def _finding(entry: dict[str, Any], is_warning: bool) -> Finding:
    def places(key: str) -> tuple[Location, ...]:
        return tuple(Location(**{field.name: each[field.name] for field in fields(Location)}) for each in entry[key])

    texts = {key: entry.get(key, "") for key in ("kind", "cause", "kernel", "variable", "message", "advice")}
    return Finding(
        **texts, count=entry["count"], locations=places("locations"), notes=places("notes"), is_warning=is_warning
    )
