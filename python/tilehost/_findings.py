"""What the checker found, as exceptions and warnings."""

import json
import os
import warnings
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Frame:
    function: str
    file: str
    line: int


@dataclass(frozen=True)
class Note:
    message: str
    file: str
    line: int
    stack: tuple[Frame, ...]


@dataclass(frozen=True)
class Finding(Note):
    """One entry of the JSON report. `str` gives the text that the command prints."""

    kind: str
    severity: Literal["error", "warning"]
    place: str
    fix: str
    notes: tuple[Note, ...]
    text: str

    def __str__(self) -> str:
        return self.text


class CheckError(Exception):
    """A call had at least one error. `findings` holds its warnings too."""

    def __init__(self, findings: list[Finding]) -> None:
        super().__init__(findings)
        self.findings = findings

    def __str__(self) -> str:
        return "\n".join(map(str, self.findings))


class CheckWarning(UserWarning):
    """A finding of a call that had no error."""

    def __init__(self, finding: Finding) -> None:
        super().__init__(finding)
        self.finding = finding


def _fields(entry: dict[str, Any]) -> dict[str, Any]:
    return entry | {"stack": tuple(Frame(**frame) for frame in entry["stack"])}


def _finding(entry: dict[str, Any], text: bytes) -> Finding:
    notes = tuple(Note(**_fields(note)) for note in entry["notes"])
    extra: dict[str, Any] = {"notes": notes, "text": os.fsdecode(text).rstrip()}
    return Finding(**(_fields(entry) | extra))


def announce(report: str, texts: list[bytes]) -> None:
    findings = list(map(_finding, json.loads(report)["findings"], texts))
    if any(finding.severity == "error" for finding in findings):
        raise CheckError(findings)
    for finding in findings:
        warnings.warn(CheckWarning(finding), stacklevel=3)
