"""Running one description of an operation either blocking or under asyncio.

A job is a generator. It yields each thing that it has to wait for, and is sent the result.
"""

import asyncio
import contextlib
import functools
import inspect
from collections.abc import Awaitable, Callable, Coroutine, Generator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, ParamSpec, TypeVar

from . import _native

P = ParamSpec("P")
T = TypeVar("T")


@dataclass(frozen=True)
class Callback:
    """A call of the user's code, which may be plain or async."""

    function: Callable[..., Any]
    arguments: tuple[object, ...]


Job = Generator[_native.Call | Callback, Any, T]


def blocking(describe: Callable[P, Job[T]]) -> Callable[P, T]:
    @functools.wraps(describe)
    def run(*args: P.args, **kwargs: P.kwargs) -> T:
        # On any exception the job is closed, which cancels its call.
        with contextlib.closing(describe(*args, **kwargs)) as job:
            value = None
            while True:
                try:
                    step = job.send(value)
                except StopIteration as end:
                    result: T = end.value
                    return result
                if isinstance(step, Callback):
                    value = step.function(*step.arguments)
                    value = _finish(value) if inspect.isawaitable(value) else value
                else:
                    value = step.wait()

    return _with_plain_result(run)


def awaitable(describe: Callable[P, Job[T]]) -> Callable[P, Coroutine[Any, Any, T]]:
    @functools.wraps(describe)
    async def run(*args: P.args, **kwargs: P.kwargs) -> T:
        loop = asyncio.get_running_loop()
        with contextlib.ExitStack() as stack:
            # A thread of its own, so that slow sites cannot use up the loop's shared pool.
            waiter = ThreadPoolExecutor(1, "skillfetch")
            stack.callback(waiter.shutdown, wait=False)
            job = stack.enter_context(contextlib.closing(describe(*args, **kwargs)))
            value = None
            while True:
                try:
                    step = job.send(value)
                except StopIteration as end:
                    result: T = end.value
                    return result
                if isinstance(step, Callback):
                    value = step.function(*step.arguments)
                    value = await value if inspect.isawaitable(value) else value
                    # A cancellation that came during a plain callable must win over its yes.
                    await asyncio.sleep(0)
                else:
                    value = await loop.run_in_executor(waiter, step.wait)

    return _with_plain_result(run)


def _with_plain_result(run: Callable[P, T]) -> Callable[P, T]:
    """Has `help()` show what the method returns, instead of the job that gets it."""
    signature = inspect.signature(run)
    result = str(signature.return_annotation).removeprefix("Job[").removesuffix("]")
    vars(run)["__signature__"] = signature.replace(return_annotation=result)
    return run


def _finish(answer: Awaitable[T]) -> T:
    """Runs an async callable's answer for the blocking client."""

    async def wait() -> T:
        return await answer

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        if inspect.iscoroutine(answer):
            answer.close()
        raise TypeError("inside an event loop, an async callable needs AsyncClient")
    return asyncio.run(wait())
