"""What the harness raises."""


class ArcadeError(Exception):
    """The emulator refused a call, or could not be reached."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class InvalidInput(ArcadeError, ValueError):
    """A value that the emulator does not take."""


class Misuse(ArcadeError, RuntimeError):
    """A call from a place where it cannot work."""


class ProcessFailed(ArcadeError):
    """A started command has exited by itself, or does not come up."""


class NoSuchStep(InvalidInput):
    """Its message goes on with the steps that there are."""


class LastingStore(ArcadeError, PermissionError):
    """Code inside the test was not aged, because it uses a store that is not throwaway."""


class FaultNeverSprang(AssertionError):
    """A fault at a step was queued, and that step did not come. So the test has shown nothing."""


class ArcadeWarning(UserWarning):
    """A run has refused the app a store or a file, so it may have tested less."""
