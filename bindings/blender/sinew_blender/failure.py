"""Errors that know which panel they belong on."""

import contextlib
from collections.abc import Iterator

import sinew

#: An object's name and a kind of system. Both are empty for the scene.
Key = tuple[str, str]
SCENE: Key = "", ""


class Failure(Exception):
    def __init__(self, key: Key, message: str) -> None:
        super().__init__(message)
        self.key = key


def described(key: Key, message: str) -> str:
    return ": ".join([*filter(None, key), message])


@contextlib.contextmanager
def blaming(key: Key) -> Iterator[None]:
    try:
        yield
    except sinew.Error as error:
        raise Failure(key, str(error)) from None
