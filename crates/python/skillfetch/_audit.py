"""The result of an audit. The fields are those of the command's JSON."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ._errors import Error
from ._results import Result
from ._review import Finding, Provenance, Reach, Scope


@dataclass(frozen=True, repr=False)
class Judgement(Result, show="status"):
    """What the policy says. `acceptance` has the lines of configuration that would accept it."""

    status: Literal["allowed", "accepted", "denied"]
    reason: str | None
    denied_by: Path | None
    outranked: Path | None
    lapsed: str | None
    caches: tuple[str, ...]
    acceptance: tuple[str, ...]
    accept_in: Path | None


@dataclass(frozen=True, repr=False)
class AuditedFinding(Judgement, Finding, show="kind file line status"):
    """A finding, with what the policy says to it."""

    location: Path


@dataclass(frozen=True)
class Difference:
    """How one file differs from the lock."""

    path: str
    kind: str


@dataclass(frozen=True, repr=False)
class LockedSkill(Provenance, show="publisher present drift breach"):
    """A skill beside its lock. `breach` is why the trust rules refuse it."""

    lock: Path
    scope: Scope
    edited: bool
    present: bool
    drift: tuple[Difference, ...]
    breach: Error | None


@dataclass(frozen=True)
class AuditedFile:
    """One file that was read."""

    path: str
    sha256: str


@dataclass(frozen=True, repr=False)
class AuditedSkill(Result, show="name path managed findings"):
    """One content under one name, at each of its `paths`."""

    name: str
    path: Path
    paths: tuple[Path, ...]
    location: Path
    managed: bool
    locked: LockedSkill | None
    unmanaged: Judgement | None
    description: str | None
    version: str | None
    license: str | None
    files: tuple[AuditedFile, ...]
    nested: tuple[str, ...]
    findings: tuple[AuditedFinding, ...]
    reach: Reach


@dataclass(frozen=True)
class Unreadable:
    """What could not be read, and so fails the audit."""

    path: Path
    error: Error


@dataclass(frozen=True)
class Skipped:
    """What was left out on purpose."""

    path: Path
    reason: str


@dataclass(frozen=True)
class DenyList:
    """What one configuration denies. With no `file`, it is the call's own `deny`."""

    file: Path | None
    deny: tuple[str, ...]


@dataclass(frozen=True)
class UnusedAcceptance:
    """An `[[accept]]` that fits no skill."""

    file: Path
    skill: str
    content: str


@dataclass(frozen=True, repr=False)
class Audit(Result, show="passed skills"):
    """What agents would load, and whether the lock and the policy hold."""

    passed: bool
    scope: Scope
    root: Path
    skills: tuple[AuditedSkill, ...]
    unreadable: tuple[Unreadable, ...]
    skipped: tuple[Skipped, ...]
    policy: tuple[DenyList, ...]
    unused_acceptances: tuple[UnusedAcceptance, ...]
