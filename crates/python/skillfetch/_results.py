"""Making read-only objects of the library's JSON, as their annotations describe them."""

import dataclasses
import functools
import json
import types
import typing
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from . import _errors

T = TypeVar("T")


def load(kind: type[T], text: str, **handles: object) -> T:
    """The `kind` that the JSON `text` describes. `handles` are its private fields."""
    result: T = converter(kind)(json.loads(text) | handles)
    return result


def load_all(kind: type[T], text: str) -> tuple[T, ...]:
    return tuple(map(converter(kind), json.loads(text)))


def _converter(kind: Any) -> Callable[[Any], Any]:
    origin, parts = typing.get_origin(kind), typing.get_args(kind)
    if origin in (types.UnionType, typing.Union):
        present = converter(parts[0])
        return lambda value: None if value is None else present(value)
    if origin is tuple:
        item = converter(parts[0])
        # The JSON leaves out some lists when they are empty.
        return lambda values: tuple(map(item, values or ()))
    if kind is Path:
        return Path
    if kind is _errors.Error:
        return _errors.from_fields
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        fields = [
            (field.name, field.metadata.get("json", field.name), converter(field.type))
            for field in dataclasses.fields(kind)
        ]
        return lambda value: kind(**{name: make(value.get(key)) for name, key, make in fields})
    return bool if kind is bool else _frozen


converter: Callable[[Any], Callable[[Any], Any]] = functools.cache(_converter)


def _frozen(value: Any) -> Any:
    if isinstance(value, dict):
        return types.MappingProxyType({key: _frozen(item) for key, item in value.items()})
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def as_dict(result: object) -> dict[str, Any]:
    """The public fields of a result, all the way down, as data that `json` and `pickle` take."""
    if not dataclasses.is_dataclass(result) or isinstance(result, type):
        raise TypeError(f"argument 'result': a result is needed, not {type(result).__name__}")
    names = (field.name for field in dataclasses.fields(result))
    return {name: _plain(getattr(result, name)) for name in names if not name.startswith("_")}


def _plain(value: object) -> object:
    if isinstance(value, _errors.Error):
        return _plain(vars(value))
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Path):
        return str(value)
    return as_dict(value) if dataclasses.is_dataclass(value) else value


def require(kind: type, **arguments: object) -> None:
    for name, value in arguments.items():
        if not isinstance(value, kind):
            raise TypeError(
                f"argument '{name}' must be {kind.__name__}, not {type(value).__name__}"
            )


class Result:
    """Gives a dataclass a repr of only the fields that `_shown` names."""

    _shown: typing.ClassVar[tuple[str, ...]]

    def __init_subclass__(cls, *, show: str = "") -> None:
        cls._shown = tuple(show.split())

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={_brief(getattr(self, name))}" for name in self._shown)
        return f"{type(self).__name__}({fields})"


def _brief(value: object) -> str:
    most = 8
    if not isinstance(value, tuple):
        return repr(value)
    items = [
        repr(getattr(item, "name", item) if isinstance(item, Result) else item)
        for item in value[:most]
    ]
    rest = [f"and {len(value) - most} more"] if len(value) > most else []
    return f"[{', '.join(items + rest)}]"
