"""The questions that operations put to your callables, and what counts as a yes."""

import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from . import _native
from ._results import load
from ._review import Review

log = logging.getLogger("skillfetch")


@dataclass(frozen=True, init=False)
class Only:
    """An approver's yes to these skills of a review, and no to the others."""

    names: tuple[str, ...]

    def __init__(self, *names: str) -> None:
        object.__setattr__(self, "names", names)


@dataclass(frozen=True)
class Question:
    """May a request go to `subject`? A yes installs nothing. `str(question)` is safe to print."""

    kind: Literal["other-origin", "wider-scope", "recorded-source"]
    subject: str
    _text: str = field(repr=False, metadata={"json": "text"})

    def __str__(self) -> str:
        return self._text


@dataclass(frozen=True)
class ScriptRequest:
    """A skill's script that would run, with no sandbox. `str(request)` is safe to print."""

    skill: str
    script: Path
    sha256: str = field(repr=False)
    interpreter: Path | None
    arguments: tuple[str, ...]
    variables: tuple[str, ...]
    _text: str = field(repr=False, metadata={"json": "text"})

    def __str__(self) -> str:
        return self._text


Approver = Callable[[Review], bool | Only | Awaitable[bool | Only]]
Consent = Callable[[Question], bool | Awaitable[bool]]
ScriptApprover = Callable[[ScriptRequest], bool | Awaitable[bool]]


def require_callable(**callables: object) -> None:
    for name, value in callables.items():
        if not callable(value):
            raise TypeError(f"argument '{name}': a callable is needed, not {type(value).__name__}")


def question_of(prompt: _native.Prompt) -> Review | Question | ScriptRequest:
    if prompt.kind == "review":
        return load(Review, prompt.json, _files=prompt.files)
    if prompt.kind == "consent":
        return load(Question, prompt.json)
    return load(ScriptRequest, prompt.json)


def deliver(prompt: _native.Prompt, question: object, answer: Any) -> None:
    """Only `True` and `Only` are a yes, since the string "no" is truthy as well."""
    if answer is True:
        prompt.approve()
    elif isinstance(answer, Only):
        shown = {skill.name for skill in question.skills} if isinstance(question, Review) else set()
        for name in set(answer.names) - shown:
            log.warning("%r is approved, but is not in the review", name)
        prompt.approve(answer.names)
    else:
        if answer is not False:
            log.warning("an answer of the type %s is a no; a yes is True", type(answer).__name__)
        prompt.decline()
