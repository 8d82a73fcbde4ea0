"""The ways in which the service refuses a request."""

from collections.abc import Iterable


class Refusal(Exception):
    """A request that was not carried out. The message is written for the user."""

    status = 400
    name = "malformed_request"


class BadInput(Refusal, ValueError):
    pass


class Unauthorized(Refusal):
    status = 401
    name = "unauthorized"


class Forbidden(Refusal):
    status = 403
    name = "forbidden"


class NotFound(Refusal):
    status = 404
    name = "not_found"


class AuthorizationRequired(Forbidden):
    name = "tool_authorization_required"


class ToolNotFound(NotFound):
    name = "tool_not_found"


class InjectedFailure(Refusal):
    name = "injected_failure"

    def __init__(self, status: int) -> None:
        super().__init__("injected fail: the tool did not run")
        self.status = status


class Conflict(Refusal):
    status = 409
    name = "conflict"


class TooLarge(Refusal):
    status = 413
    name = "too_large"


class Unavailable(Refusal):
    status = 503
    name = "unavailable"


class StoreFailed(Refusal):
    status = 507
    name = "store_failed"


class StartError(Exception):
    """A reason why the server cannot start, in one line."""


def near_miss(name: str, known: Iterable[str]) -> str | None:
    """The known name that differs only by a slip of a letter or two, or in its letter case."""
    by_lower_case = {each.lower(): each for each in known}
    # The cutoff leaves out `connected_account.deleted` against `connected_account.created`.
    nearest = _nearest(name.lower(), by_lower_case, cutoff=0.9)
    return by_lower_case[nearest] if nearest else None


def suggest(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest known one, or all of them."""
    names = list(known)
    if nearest := _nearest(name, names, cutoff=0.6):
        return f"; did you mean `{nearest}`?"
    return f"; choose from {', '.join(names)}" if names else ""


def _nearest(name: str, known: Iterable[str], cutoff: float) -> str | None:
    # This is imported late, so that the server starts sooner.
    from difflib import get_close_matches

    return next(iter(get_close_matches(name, known, n=1, cutoff=cutoff)), None)


class FileError(StartError):
    def __init__(self, path: object, line: int | None, cause: object) -> None:
        where = f"{path}:{line}" if line else path
        super().__init__(f"{where}: {' '.join(str(cause).split())}")
