"""The keyword arguments of a client and of its operations. `None` stands for the default."""

import os
from collections.abc import Iterable
from typing import Literal, TypedDict

from ._review import Scope

StrPath = str | os.PathLike[str]


class Settings(TypedDict, total=False):
    """What a client may reach, on top of the configuration files. Each `allow_` is off at first."""

    allow_private: bool
    allow_http: bool
    allow_ssh: bool
    allow_local: bool
    allow_git_logins: bool
    allow_prompts: bool
    allow_origins: Iterable[str]
    any_schema: bool
    ca_file: StrPath | None
    cache: Literal["normal", "offline", "refresh"]
    token_variables: dict[str, str]
    limits: dict[str, int]


class Options(TypedDict, total=False):
    """The choices of one operation."""

    scope: Scope
    agents: Iterable[str]
    folder: StrPath | None
    name: str | None
    disabled: bool
    overwrite: Literal["never", "save-first", "merge", "merge-keep-mine"]
    require: Literal["digest", "signature"] | None
    deny: Iterable[str]
    attended: bool
    linked_files: bool | None
    accept_keys: Iterable[str]
    accept_unsigned: Iterable[str]
