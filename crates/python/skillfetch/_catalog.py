"""Installed skills as an agent sees them."""

from dataclasses import dataclass, field
from pathlib import Path

from . import _native
from ._results import Result, load


@dataclass(frozen=True)
class CatalogSkill:
    """A skill that the model is shown."""

    name: str
    description: str
    location: Path = field(repr=False)


@dataclass(frozen=True)
class HiddenSkill:
    """A skill that the model is not shown, and why."""

    name: str
    location: Path = field(repr=False)
    reason: str
    message: str = field(repr=False)


@dataclass(frozen=True, repr=False)
class Page(Result, show="skills total"):
    """One page of a search."""

    skills: tuple[CatalogSkill, ...]
    total: int
    next_cursor: str | None


@dataclass(frozen=True, repr=False)
class Loaded(Result, show="files"):
    """A skill's instructions and the list of its files. `str(loaded)` is the text for the model."""

    instructions: str
    files: tuple[str, ...]
    _text: str = field(metadata={"json": "text"})

    def __str__(self) -> str:
        return self._text


@dataclass(frozen=True, repr=False)
class Catalog(Result, show="skills hidden"):
    """The skills on disk as they were at the scan, whoever installed them."""

    skills: tuple[CatalogSkill, ...]
    hidden: tuple[HiddenSkill, ...]
    _handle: _native.Catalog

    def to_xml(self) -> str:
        """`<available_skills>`, for the system prompt. With no skills it is empty."""
        return self._handle.to_xml()

    def select(self, prompt: str, *, token_budget: int) -> "Catalog":
        """The skills that share words with `prompt`, best first, as many as fit the budget."""
        return wrap(self._handle.select(prompt, token_budget))

    def for_user(self) -> "Catalog":
        """This catalog with the skills that only a person may call. Do not show it to a model."""
        return wrap(self._handle.for_user())

    def search(self, query: str = "", *, cursor: str | None = None) -> Page:
        """The skills that match `query`, best first."""
        return load(Page, self._handle.search(query, cursor))

    def load(self, name: str, arguments: str | None = None) -> Loaded:
        """A skill's instructions. `arguments` replace `$ARGUMENTS`, or follow the text."""
        return load(Loaded, self._handle.load(name, arguments))

    def read_resource(self, name: str, resource: str) -> bytes:
        """One file inside a skill's folder."""
        return self._handle.read_resource(name, resource)


def wrap(native: _native.Catalog) -> Catalog:
    return load(Catalog, native.json, _handle=native)
