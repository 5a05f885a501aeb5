"""What sources publish, and the parsers that read it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from . import _native
from ._errors import Error
from ._results import Result, load


@dataclass(frozen=True)
class Diagnostic:
    """A remark on a file or a folder. It is safe to print."""

    code: str
    case: str | None = field(repr=False)
    severity: Literal["error", "warning", "note"]
    message: str
    file: str | None = field(repr=False)
    line: int | None
    column: int | None = field(repr=False)

    def __str__(self) -> str:
        return self.message


@dataclass(frozen=True)
class Failure:
    """A skill that was left out, and why."""

    name: str
    error: Error

    def __str__(self) -> str:
        return f"`{self.name}`: {self.error}"


@dataclass(frozen=True)
class Subtree:
    """A skill's folder in a repository, a folder or an archive."""

    path: str
    repository: str | None
    ref: str | None
    commit: str | None


@dataclass(frozen=True, repr=False)
class Entry(Result, show="name version url"):
    """A skill that a source offers. Its texts are the source's: print them through `visible`."""

    name: str
    title: str | None
    description: str
    url: str
    sha256: str | None
    version: str | None
    signing_key: str | None
    files: Mapping[str, str]
    metadata: Mapping[str, Any]
    found_in: str
    listed_at: str
    line: int
    subtree: Subtree | None
    copies: tuple[str, ...]
    plugins: tuple[str, ...]
    error: Error | None


@dataclass(frozen=True, repr=False)
class Listing(Result, show="skills"):
    """The skills of a listing. Each that is `refused` has the `error` that bars installing it."""

    skills: tuple[Entry, ...]
    refused: tuple[Entry, ...]
    other_links: tuple[Entry, ...]
    diagnostics: tuple[Diagnostic, ...]


@dataclass(frozen=True, repr=False)
class Offer(Listing, show="publisher skills"):
    """What `discover` found, for `download`. No skill of a site has been requested."""

    publisher: str
    _handle: _native.Offer


@dataclass(frozen=True, repr=False)
class SkillMd(Result, show="name description"):
    """A parsed SKILL.md."""

    name: str | None
    description: str
    frontmatter: Mapping[str, Any]
    body: str
    diagnostics: tuple[Diagnostic, ...]


def parse_skill_md(
    data: bytes | str, *, strict: bool = False, folder: str | None = None
) -> SkillMd:
    """Reads a SKILL.md. `strict` gives the reference validator's verdict for that `folder` name."""
    return load(SkillMd, _native.parse_skill_md(_bytes(data), strict, folder))


def parse_llms_txt(data: bytes | str, base: str) -> Listing:
    """Reads the skills of an llms.txt that is served at the URL `base`."""
    return load(Listing, _native.parse_llms_txt(_bytes(data), base))


def parse_index(data: bytes | str, base: str, *, any_schema: bool = False) -> Listing:
    """Reads a well-known index that is served at the URL `base`."""
    return load(Listing, _native.parse_index(_bytes(data), base, any_schema))


def _bytes(data: bytes | str) -> bytes:
    return data.encode() if isinstance(data, str) else bytes(memoryview(data))
