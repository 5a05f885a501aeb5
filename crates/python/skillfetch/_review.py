"""Every fact that a person decides on. The fields are those of the command's JSON."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from . import _native
from ._listing import Diagnostic, Failure, Subtree
from ._results import Result

Scope = Literal["project", "user"]


@dataclass(frozen=True)
class Signer:
    """Who signed all of a skill's files. `name` is the certificate's own word."""

    name: str | None
    root: str | None
    signed_as: str


@dataclass(frozen=True, repr=False)
class Provenance(Result, show="publisher version proof"):
    """Where a skill is from. `proof` is what was checked, and `locked_proof` what the lock says."""

    publisher: str
    origin: str
    source: str
    discovery: str
    listed_as: str
    url: str
    subtree: Subtree | None
    sha256: str
    version: str | None
    proof: Literal["undeclared", "digest", "signed"]
    signing_key: str | None
    signer: Signer | None
    uncovered: str | None
    locked_proof: str
    linked_files: bool | None
    enabled: bool
    pinned: bool


@dataclass(frozen=True)
class Finding:
    """Something that acts by itself, or that a reader cannot see. An update may bring it `new`."""

    kind: str
    file: str
    line: int | None
    evidence: str
    more: int = field(repr=False)
    new: bool = field(repr=False)


@dataclass(frozen=True)
class ReachItem:
    """One thing that a skill touches, with the first place that does so."""

    kind: str
    name: str
    file: str
    line: int
    new: bool = field(repr=False)


@dataclass(frozen=True, repr=False)
class Reach(Result, show="hosts programs variables"):
    """What a skill's scripts and commands touch, as far as reading them tells."""

    hosts: tuple[ReachItem, ...]
    programs: tuple[ReachItem, ...]
    variables: tuple[ReachItem, ...]
    credential_files: tuple[ReachItem, ...]
    settings_writes: tuple[ReachItem, ...]
    links: tuple[ReachItem, ...]
    more: int


@dataclass(frozen=True, repr=False)
class File(Result, show="path size executable"):
    """One file that a skill will have."""

    path: str
    size: int | None
    sha256: str
    executable: bool
    url: str | None
    uncovered: bool


@dataclass(frozen=True, repr=False)
class FileDiff(Result, show="path kind"):
    """How one file changes. Only an edit that is merged has `targets`."""

    path: str
    kind: str
    binary: bool
    diff: str | None
    cut: bool
    targets: tuple[str, ...]


@dataclass(frozen=True, repr=False)
class Destination(Result, show="path effect"):
    """One folder of a skill, and what happens to it."""

    path: Path
    target: str
    effect: Literal["create", "replace", "delete", "keep"]
    exists: bool
    saved_as: int | None
    added_files: int


@dataclass(frozen=True)
class KeyPin:
    """The key that gets pinned for a publisher, with the one that it replaces."""

    publisher: str
    origin: str
    before: str | None
    after: str
    aliases: tuple[str, ...]


@dataclass(frozen=True)
class Tokens:
    """A skill's estimated tokens: in every prompt, and once it is loaded."""

    always: int
    loaded: int


@dataclass(frozen=True, repr=False)
class SkillReview(Provenance, show="name action publisher proof findings"):
    """What a change does to one skill. Show all of `drafted_text`, if an agent wrote it."""

    name: str
    action: str
    description: str | None
    drafted_text: str | None
    previous_version: str | None
    previous_commit: str | None
    history_version: int | None
    served_from: str | None
    other_origins: tuple[str, ...]
    new_origins: tuple[str, ...]
    weakenings: tuple[Mapping[str, Any], ...]
    pinned_key: KeyPin | None
    known_key: bool
    tokens: Tokens | None
    required_programs: tuple[str, ...]
    required_variables: tuple[str, ...]
    files: tuple[File, ...]
    changes: tuple[FileDiff, ...]
    merged: tuple[FileDiff, ...]
    destinations: tuple[Destination, ...]
    findings: tuple[Finding, ...]
    reach: Reach
    forgotten_versions: tuple[int, ...]
    diagnostics: tuple[Diagnostic, ...]


@dataclass(frozen=True, repr=False)
class Review(Result, show="scope skills failures"):
    """What an approver decides on. `str(review)` is a page for a person, and is safe to print."""

    digest: str = field(metadata={"json": "review_digest"})
    scope: Scope
    skills: tuple[SkillReview, ...]
    unchanged: tuple[str, ...]
    failures: tuple[Failure, ...]
    diagnostics: tuple[Diagnostic, ...]
    listing_diagnostics: tuple[Diagnostic, ...]
    _text: str = field(metadata={"json": "text"})
    _files: _native.Files

    def __str__(self) -> str:
        return self._text

    def read(self, skill: str, path: str = "SKILL.md") -> bytes:
        """The exact bytes that were downloaded for one file of `skill`."""
        return self._files.read(skill, path)
