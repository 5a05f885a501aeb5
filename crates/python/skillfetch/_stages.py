"""What the steps of a change give, from the download to the disk."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import _native
from ._listing import Diagnostic, Failure
from ._results import Result
from ._review import Provenance, Review, Scope


@dataclass(frozen=True, repr=False)
class Downloads(Result, show="names failures"):
    """Verified skills in memory, for one call of `plan` or `use`."""

    names: tuple[str, ...]
    failures: tuple[Failure, ...]
    _handle: _native.Downloads


@dataclass(frozen=True, repr=False)
class Proposal(Result, show="review"):
    """A change that waits for approval, for one call of `install`. Nothing has been written."""

    review: Review
    _handle: _native.Proposal


@dataclass(frozen=True, repr=False)
class Outcome(Result, show="changed unchanged declined failures"):
    """What an approved change did, by the skills' names."""

    changed: tuple[str, ...]
    unchanged: tuple[str, ...]
    declined: tuple[str, ...]
    failures: tuple[Failure, ...]
    diagnostics: tuple[Diagnostic, ...]


@dataclass(frozen=True, repr=False)
class MemorySkill(Result, show="name files"):
    """An approved skill that is not on disk."""

    name: str
    description: str
    instructions: str
    frontmatter: Mapping[str, Any]
    files: tuple[str, ...]
    _files: _native.Files

    def read(self, path: str) -> bytes:
        """The content of one of its `files`."""
        return self._files.read(self.name, path)


@dataclass(frozen=True, repr=False)
class InMemory(Result, show="skills failures"):
    """The skills that were approved for use from memory, and those that were left out."""

    skills: tuple[MemorySkill, ...]
    failures: tuple[Failure, ...]


@dataclass(frozen=True, repr=False)
class InstalledSkill(Provenance, show="name scope publisher version state"):
    """A skill that a lock records."""

    name: str
    scope: Scope
    paths: tuple[Path, ...]
    state: str
    loads: int
