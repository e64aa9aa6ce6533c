"""The tables of a shot file, read so that each mistake names its key."""

from __future__ import annotations

import contextlib
import difflib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, TypeVar

import charset_normalizer
import tomli

from .._library import Error

T = TypeVar("T")
_MOST_BYTES = 10_000_000
_KINDS: dict[type, str] = {str: "text in quotes", bool: "true or false", int: "a whole number", float: "a number"}


@contextlib.contextmanager
def within(place: object) -> Iterator[None]:
    """Says where an error comes from."""
    try:
        yield
    except Error as error:
        raise Error(f"{place}: {error}", error.status) from None


def nearest(name: str, valid: Collection[str]) -> str:
    close = difflib.get_close_matches(name.lower(), valid, 1, 0) or difflib.get_close_matches(name, valid, 1, 0)
    return f"did you mean '{close[0]}'?" if close else "there is none to choose from"


def load(file: Path) -> Table:
    if file.stat().st_size > _MOST_BYTES:
        raise Error(f"it has over {_MOST_BYTES // 10**6} MB, so it is no shot file")
    text = charset_normalizer.from_path(file, threshold=1, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if text is None:
        raise Error("it is not text; a shot file is TOML")
    try:
        return Table(tomli.loads(str(text)))
    except tomli.TOMLDecodeError as error:
        line = error.doc.split("\n")[error.lineno - 1].strip()
        hint = "; put a path with backslashes in 'single quotes'" if "\\" in line else ""
        hint += '; put text, and a name with accents, in "straight quotes"' * (not line.isascii())
        raise Error(f"line {error.lineno}, `{line:.80}`: {error.msg}{hint}") from None


class Table:
    def __init__(self, items: dict[str, Any]) -> None:
        self.items = items

    def allow(self, keys: Collection[str]) -> None:
        for key in self.items:
            if key not in keys:
                raise Error(f"unknown key '{key}'; {nearest(key, keys)}")

    def get(self, key: str, kind: type[T]) -> T | None:
        return _checked(self.items[key], kind, f"'{key}'") if key in self.items else None

    def positive(self, key: str) -> float | None:
        if (value := self.get(key, float)) is not None and value <= 0:
            raise Error(f"'{key}' is {value}; it must be above 0")
        return value

    def choice(self, key: str, words: Collection[str]) -> str | None:
        if (word := self.get(key, str)) is not None and word.lower() not in words:
            raise Error(f"'{key}' is '{word}'; it must be one of {', '.join(words)}")
        return word and word.lower()

    def list(self, key: str, kind: type[T], count: int | None = None) -> tuple[T, ...]:
        """One value stands for a list of it."""
        values = self.items.get(key, [])
        values = values if isinstance(values, list) else [values]
        if key in self.items and count not in (None, len(values)):
            raise Error(f"'{key}' must be a list of {count}, not {self.items[key]!r:.80}")
        return tuple(_checked(value, kind, f"each of '{key}'") for value in values)

    def table(self, key: str) -> Table:
        if not isinstance(items := self.items.get(key, {}), dict):
            raise Error(f"'{key}' must be a table, not {items!r:.80}")
        return Table(items)

    def path(self, key: str, folder: Path) -> Path | None:
        """From `folder`, with either kind of slash."""
        text = self.get(key, str)
        if text is not None and (not text or min(text) < " "):
            raise Error(f"'{key}' is {text!r}, which is no path; put one with backslashes in 'single quotes'")
        return None if text is None else folder / Path(text.replace("\\", "/")).expanduser()


def _checked(value: Any, kind: type[T], name: str) -> T:  # noqa: ANN401
    is_number = type(value) in (int, float) and abs(value) < 1e300
    if is_number and (kind is float or (kind is int and value == int(value))):
        value = kind(value)  # type: ignore[call-arg]
    if type(value) is not kind or (kind is float and not is_number):
        raise Error(f"{name} must be {_KINDS[kind]}, not {value!r:.80}")
    return value
