"""Threads, the scene's unit and callbacks, shared by the objects made under them."""

from __future__ import annotations

import contextvars
import functools
import os
from collections.abc import Callable

from ._library import Callbacks, CancelCallback, Handle, LogCallback, ProgressCallback, call, thread_state
from .params import Value, make_params

_entered: contextvars.ContextVar[tuple[Context, ...]] = contextvars.ContextVar("sinew_contexts", default=())


class Context:
    """Objects made inside `with Context(...)` belong to it, and stay usable after the block.

    `log(message)`, `progress(stage, fraction)` and `cancel()` are called during long calls. If `cancel` returns true
    or any of them raises, the call stops and changes nothing.
    """

    def __init__(
        self,
        *,
        meters_per_unit: float = 1.0,
        log: Callable[[str], object] | None = None,
        progress: Callable[[str, float], object] | None = None,
        cancel: Callable[[], object] | None = None,
        **params: Value,
    ) -> None:
        self._handle = Handle(
            "context", "context_new", make_params("context", {"meters_per_unit": meters_per_unit, **params})
        )
        self.meters_per_unit = float(meters_per_unit)
        self._callbacks = Callbacks()
        if log is not None:
            self._callbacks.log = LogCallback(_deferring(lambda _, message: log(message.decode())))
        if progress is not None:
            self._callbacks.progress = ProgressCallback(
                _deferring(lambda _, stage, done: progress(stage.decode(), done))
            )
        if log or progress or cancel:
            self._callbacks.cancel = CancelCallback(lambda _: int(_should_stop(cancel)))
            call("context_set_callbacks", self._handle, self._callbacks)

    def __enter__(self) -> Context:
        _entered.set((*_entered.get(), self))
        return self

    def __exit__(self, *exception: object) -> None:
        _entered.set(_entered.get()[:-1])


def _deferring(callback: Callable[..., object]) -> Callable[..., None]:
    """Wraps a callback so that what it raises waits until the call returns. No callback runs after that."""

    def wrapped(*arguments: object) -> None:
        try:
            if thread_state.raised is None:
                callback(*arguments)
        except BaseException as error:
            thread_state.raised = error

    return wrapped


def _should_stop(cancel: Callable[[], object] | None) -> bool:
    answers: list[bool] = []
    _deferring(lambda: answers.append(cancel is not None and bool(cancel())))()
    return thread_state.raised is not None or any(answers)


@functools.cache
def _default(process: int) -> Context:
    """One per process, since a forked child would work alone in its parent's."""
    return Context()


def current(otherwise: Context | None = None) -> Context:
    """The innermost entered context, else `otherwise`, else the default one."""
    entered = _entered.get()
    return entered[-1] if entered else otherwise or _default(os.getpid())


def current_unit() -> float:
    """The current context's `meters_per_unit`, without starting the threads of a default one."""
    entered = _entered.get()
    return entered[-1].meters_per_unit if entered else 1.0
