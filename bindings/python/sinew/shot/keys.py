"""Parameter values that change over time: `[[frame, value], ...]`, for the whole or for a part."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np

from .._library import Error
from ..params import Value, make_params, parameters
from .table import Table, within


class Values:
    """One object's parameters, but for those that take a geometry."""

    def __init__(self, kind: str, table: Table) -> None:
        rows = {row.name: row for row in parameters(kind) if row.type != "geometry"}
        self._given = {name: value for name, value in table.items.items() if name in rows}
        self._keyed = {name for name, value in self._given.items() if _key_lists(value)}
        for name, value in self._given.items():
            if name in self._keyed and not rows[name].animatable:
                raise Error(f"'{name}' cannot be animated; give it one value")
            with within(f"the keys of '{name}'"):
                frames = {frame for keys in _key_lists(value) for frame in _checked_frames(keys)}
            # Between keys that are in range, all values are.
            for frame in frames or [0]:
                make_params(kind, {name: _at(value, frame)})

    def at(self, frame: float) -> dict[str, Value]:
        return {name: _at(value, frame) for name, value in self._given.items()}

    def keyed_at(self, frame: float) -> dict[str, Value]:
        return {name: _at(self._given[name], frame) for name in self._keyed}


def _is_keys(value: object) -> bool:
    return isinstance(value, list) and any(isinstance(key, list) for key in value)


def _key_lists(value: object) -> list[Any]:
    return [each for each in (value.values() if isinstance(value, dict) else [value]) if _is_keys(each)]


def _checked_frames(keys: list[Any]) -> list[float]:
    try:
        frames, values = (np.array(column) for column in zip(*keys, strict=True))
        is_numeric = frames.ndim == 1 and all(column.dtype.kind in "if" for column in (frames, values))
    except (TypeError, ValueError):
        is_numeric = False
    if not is_numeric or not np.isfinite(frames).all() or values.ndim > 2:
        raise Error(f"each must be [frame, value], as in [[1, 0], [12, 0.5]], not {keys!r:.80}")
    for before, frame in itertools.pairwise(frames):
        if frame <= before:
            raise Error(f"frame {frame} comes after frame {before}; put them in order")
    return list(frames)


def _at(value: Any, frame: float) -> Any:  # noqa: ANN401
    """Straight from key to key, and level past the ends."""
    if isinstance(value, dict):
        return {part: _at(own, frame) if _is_keys(own) else own for part, own in value.items()}
    if not _is_keys(value):
        return value
    frames, values = (np.array(column) for column in zip(*value, strict=True))
    return np.apply_along_axis(lambda column: np.interp(frame, frames, column), 0, values).tolist()
