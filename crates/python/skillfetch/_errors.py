"""The exceptions. Their classes follow the command's exit codes, and `code` has the cause."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from . import _native


class Error(Exception):
    """What went wrong, and what to do next. All of its text is safe to print.

    `code` is stable, such as `digest-mismatch`. `hint` is worded for the command line, and
    `next_steps` has its steps as data; most of them widen trust, so leave them to a person.
    """

    def __init__(
        self,
        code: str,
        message: str,
        details: Iterable[str] = (),
        hint: str | None = None,
        next_steps: Iterable[Mapping[str, Any]] = (),
    ) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message
        self.details = tuple(details)
        self.hint = hint
        self.next_steps = tuple(next_steps)

    def __str__(self) -> str:
        hints = [f"hint: {self.hint}"] if self.hint else []
        return "\n  ".join([f"{self.message} [{self.code}]", *self.details, *hints])


class UsageError(Error, ValueError):
    """An argument is wrong."""


class NoSkillsError(Error):
    """The source answered, and offers no skills."""


class DeclinedError(Error):
    """An approval or a consent is missing, or the answer was no."""


class RefusedError(Error):
    """A hash, a signature, a guard or the policy stands against it."""


_BY_EXIT_CODE = {2: UsageError, 3: NoSkillsError, 4: DeclinedError, 5: RefusedError}


def from_fields(fields: Mapping[str, Any]) -> Error:
    kind = _BY_EXIT_CODE.get(_native.exit_code(fields["code"]), Error)
    code, steps = fields["code"], fields["next_steps"]
    hint = _how_to_allow(steps) if code == "forbidden-address" else fields["hint"]
    return kind(code, fields["message"], fields["details"], hint, steps)


def _how_to_allow(steps: Iterable[Mapping[str, Any]]) -> str:
    """The command allows these sources by itself, so its hints name no way to allow them."""
    for step in steps:
        return f"a client reads such a source only with {step['action'].replace('-', '_')}=True"
    return (
        "a source may be private only for a client with allow_private=True, "
        "and a public site may never lead to a private address"
    )


def from_json(text: str) -> Error:
    """The native module raises what this returns."""
    return from_fields(json.loads(text))
