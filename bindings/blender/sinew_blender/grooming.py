"""One frame of all grooms. Each runs when another first needs its points."""

import sinew

from .failure import Key
from .grooms import Groom
from .reading import Reader, check_count
from .spaces import Placed


class Grooming:
    """A groom that fails leaves its message in `errors`, and the others go on."""

    def __init__(self, frame: float, reader: Reader, rest: dict[str, Placed], errors: dict[Key, str]) -> None:
        self._frame, self._reader, self._rest, self._errors = frame, reader, rest, errors
        self._running: set[str] = set()

    def run(self, grooms: dict[Key, Groom], moved: dict[str, Placed]) -> dict[str, Placed]:
        """`moved`, and on top of it what the grooms move."""
        self._waiting, self._outputs = dict(grooms), dict(moved)
        while self._waiting:
            self._groom(next(iter(self._waiting))[0])
        return self._outputs

    def _groom(self, name: str) -> None:
        if name in self._running:
            raise sinew.Error(f"it follows '{name}', which follows it")
        self._running.add(name)
        for key in [key for key in self._waiting if key[0] == name]:
            try:
                groom = self._waiting.pop(key)
                self._outputs[name] = groom.apply(self._frame, self._reader, self._final, lambda: self._so_far(name))
                self._errors.pop(key, None)
            except sinew.Error as error:
                self._errors[key] = str(error)
        self._running.remove(name)

    def _final(self, name: str) -> Placed:
        self._groom(name)
        return self._so_far(name)

    def _so_far(self, name: str) -> Placed:
        if name in self._outputs:
            return self._outputs[name]
        reader, rest = self._reader, self._rest[name]
        placed = reader.points(name) if reader.is_animated(name) else Placed(rest.points, reader.matrix(name))
        check_count(name, len(placed.points), rest)
        return placed
