"""The two ways in which work stops on purpose."""


class SkillmendError(Exception):
    """Bad input or set-up. Commands print it and exit with status 2."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause} {self.remedy}"


class Held(Exception):
    """An edit that may not be made. The message is the reason, and says what would release it."""


class AlreadyApplied(Held):
    """The skill already reads as the edit would leave it."""
