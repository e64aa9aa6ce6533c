"""The library's parameter table, and keywords as parameter values."""

from __future__ import annotations

import ctypes
import itertools
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ._library import Error, Handle, ParamInfo, call, library, text_array
from .geometry import Geometry, geometry_handle

_Plain: TypeAlias = float | str | Sequence[float] | Sequence[str]
#: A number, three numbers, a text, names, a number or names per part, or a geometry. The part "*" is all others.
Value: TypeAlias = _Plain | Mapping[str, _Plain] | Mapping[int, _Plain] | Geometry

_TYPES = {1: "number", 2: "integer", 3: "toggle", 4: "vector", 5: "names", 6: "geometry", 7: "text", 8: "choice"}
_UNKNOWN_PARAMETER = 2


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str
    unit: str
    default: float | tuple[float, ...] | str
    min: float
    max: float
    paintable: bool
    animatable: bool
    help: str
    choices: tuple[str, ...]
    #: The heading that it stands under in a user interface.
    section: str


def kinds() -> list[str]:
    """The kinds of object that have parameters."""
    names = (library.sinew_kind_name(index) for index in itertools.count())
    return [name.decode() for name in itertools.takewhile(bool, names)]


def parameters(kind: str, meters_per_unit: float = 1.0) -> list[Parameter]:
    """The parameters of one kind, with default lengths in the given unit."""
    count = ctypes.c_size_t()
    call("param_count", kind, ctypes.byref(count))
    return [_describe(kind, index, meters_per_unit) for index in range(count.value)]


def _describe(kind: str, index: int, meters_per_unit: float) -> Parameter:
    info = ParamInfo()
    call("param_describe", kind, index, meters_per_unit, info)
    value_type = _TYPES[info.value_type]
    default = tuple(info.default_value) if value_type == "vector" else info.default_value[0]
    default = info.default_text.decode() if value_type in ("text", "choice") else default
    name, unit, text = info.name.decode(), info.unit.decode(), info.help.decode()
    flags, choices = (info.paintable, info.animatable), tuple(info.choices.decode().split())
    return Parameter(name, value_type, unit, default, info.min, info.max, *flags, text, choices, info.section.decode())


def make_params(kind: str, values: Mapping[str, Value]) -> Handle:
    params = Handle("params", "params_new", kind)
    for name, value in values.items():
        if isinstance(value, Geometry):
            call("params_set_geometry", params, name, geometry_handle(value, name))
        elif isinstance(value, str):
            call("params_set_text", params, name, value)
        elif isinstance(value, Mapping):
            # Setting the whole drops the values per part, so it comes first.
            for part, own in sorted(value.items(), key=lambda item: item[0] != "*"):
                _set_for_part(params, name, None if part == "*" else str(part), own)
        elif (names := _names(value)) is not None:
            call("params_set_names", params, name, None, *text_array(names))
        elif (numbers := _numbers(params, name, value, [(), (3,)])).shape:
            call("params_set_vector", params, name, numbers.ctypes.data)
        else:
            call("params_set", params, name, numbers.item())
    return params


def _set_for_part(params: Handle, name: str, part: str | None, value: object) -> None:
    if (names := _names(value)) is not None:
        call("params_set_names", params, name, part, *text_array(names))
    elif part is None:
        call("params_set", params, name, _numbers(params, name, value, [()]).item())
    else:
        call("params_set_for_part", params, name, part, _numbers(params, name, value, [()]).item())


def _names(value: object) -> list[str] | None:
    if isinstance(value, str):
        return [value]
    items = value.tolist() if isinstance(value, np.ndarray) else value
    return list(items) if isinstance(items, Collection) and all(isinstance(item, str) for item in items) else None


def _numbers(params: Handle, name: str, value: object, shapes: list[tuple[int, ...]]) -> np.typing.NDArray[np.float64]:
    try:
        numbers = np.asarray(value).astype(np.float64, casting="same_kind", order="C")
        if numbers.shape in shapes:
            return numbers
    except (TypeError, ValueError):
        pass
    try:
        call("params_set", params, name, float("nan"))
    except Error as error:
        # An unknown name is the more useful thing to hear of.
        if error.status == _UNKNOWN_PARAMETER:
            raise
    raise Error(f"'{name}' must be a number, three numbers, names, a value per part or a Geometry, not {value!r:.80}")
