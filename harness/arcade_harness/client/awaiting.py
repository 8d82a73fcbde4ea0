"""Fails a test that forgot an `await`, which would otherwise skip an assertion or a fault."""

import functools
import inspect
from collections.abc import Callable
from typing import Any


class MustBeAwaited:
    """A subclass's public coroutines are noted in its session, which checks that they ran."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        for name, method in list(vars(cls).items()):
            if inspect.iscoroutinefunction(method) and not name.startswith("_"):
                setattr(cls, name, _noted(method))


def _noted(method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def call(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        coroutine, session = method(self, *args, **kwargs), self._project.session
        if not session.dispatcher.blocking:
            session.calls.append(coroutine)
        return coroutine

    return call
