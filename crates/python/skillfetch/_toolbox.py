"""All that an agent needs: the prompt, the tools, and a call that runs one."""

from __future__ import annotations

import json
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, TypeVar

from . import _native
from ._asking import Approver, ScriptApprover, require_callable
from ._client import AsyncClient, Client
from ._jobs import Callback, Job, awaitable, blocking
from ._operations import Session
from ._review import Scope


@dataclass(frozen=True)
class Tool:
    """A tool's definition, in the three parts that every model's API asks for."""

    name: str
    description: str = field(repr=False)
    input_schema: dict[str, Any] = field(repr=False)


@dataclass(frozen=True)
class ToolCall:
    """What the model asked for."""

    name: str
    arguments: Mapping[str, Any]


@dataclass(frozen=True)
class ToolResult:
    """What the model is told. A failure is a result too, so that the model can act on it."""

    text: str
    is_error: bool = False

    def __str__(self) -> str:
        return self.text


Before = Callable[
    [ToolCall], ToolCall | ToolResult | Awaitable[ToolCall | ToolResult | None] | None
]
After = Callable[[ToolCall, ToolResult], ToolResult | Awaitable[ToolResult | None] | None]

C = TypeVar("C", bound=Session)


class _Tools(Generic[C]):
    _default_client: ClassVar[type[Session]]

    def __init__(
        self,
        client: C | None = None,
        *,
        approve: Approver | None = None,
        approve_script: ScriptApprover | None = None,
        before: Before | None = None,
        after: After | None = None,
        scope: Scope = "project",
    ) -> None:
        """The model can always search, load and read the installed skills.

        With `approve`, it can also discover skills and propose to install, update, remove or
        write one, in `scope`. With `approve_script`, it can propose to run a skill's script.

        `before` sees each call, and may return another, or a result in place of running it.
        `after` sees each call that ran with its result, and may return another result.
        """
        given = dict(approve=approve, approve_script=approve_script, before=before, after=after)
        require_callable(**{name: value for name, value in given.items() if value is not None})
        self._client = self._default_client() if client is None else client
        if not isinstance(self._client, Session):
            raise TypeError("the first argument is a client; give an approver as approve=")
        self._handle = _native.Toolbox(scope, approve is not None, approve_script is not None)
        self._askers = {"review": approve, "script": approve_script}
        self._before, self._after = before, after

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._client!r})"


def _scan(self: _Tools[Any]) -> Job[_native.Catalog]:
    return self._client._follow(self._client._handle.catalog(()))


def prompt(self: _Tools[Any]) -> Job[str]:
    """The text for the system prompt, with the skills as they are now."""
    return self._handle.prompt((yield from _scan(self)))


def tools(self: _Tools[Any]) -> Job[list[Tool]]:
    """The tools' definitions. They name the installed skills, so ask again for each request."""
    definitions = self._handle.definitions((yield from _scan(self)))
    return [Tool(**fields) for fields in json.loads(definitions)]


def call(
    self: _Tools[Any], name: str, arguments: Mapping[str, Any] | str | None = None
) -> Job[ToolResult]:
    """Runs the tool `name`, with its arguments as a mapping or as the model's JSON text.

    An exception of an approver or a hook is raised. Every other failure is a result.
    """
    try:
        fields = json.loads(arguments) if isinstance(arguments, str) and arguments else arguments
    except (ValueError, RecursionError) as cause:
        return ToolResult(f"usage: the arguments are no JSON: {cause}", is_error=True)
    if fields and not isinstance(fields, Mapping):
        return ToolResult("usage: the arguments are no JSON object", is_error=True)
    request = ToolCall(name, fields or {})
    if self._before is not None:
        changed = yield from _hook(self._before, (request,), (ToolCall, ToolResult))
        if isinstance(changed, ToolResult):
            return changed
        request = changed or request
    text = json.dumps(dict(request.arguments))
    running = self._handle.call(self._client._handle, request.name, text)
    result = ToolResult(*(yield from self._client._follow(running, **self._askers)))
    if self._after is not None:
        result = (yield from _hook(self._after, (request, result), (ToolResult,))) or result
    return result


def _hook(
    hook: Callable[..., object], arguments: tuple[object, ...], allowed: tuple[type, ...]
) -> Job[Any]:
    """A hook that returns `False` means to stop the call, and must not be passed over."""
    value = yield Callback(hook, arguments)
    if value is not None and not isinstance(value, allowed):
        names = " or ".join(kind.__name__ for kind in allowed)
        raise TypeError(f"this hook returns None or a {names}, not {type(value).__name__}")
    return value


class Toolbox(_Tools[Client]):
    """Gives an agent its skills. The model looks and proposes, and your callables decide."""

    _default_client = Client
    prompt = blocking(prompt)
    tools = blocking(tools)
    call = blocking(call)


class AsyncToolbox(_Tools[AsyncClient]):
    """`Toolbox` for asyncio."""

    _default_client = AsyncClient
    prompt = awaitable(prompt)
    tools = awaitable(tools)
    call = awaitable(call)
