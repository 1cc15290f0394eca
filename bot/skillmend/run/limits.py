"""How much is read. Each limit is above real use, and docs/runs.md states it."""

from skillmend.errors import SkillmendError

MIB = 1024 * 1024

FILE_BYTES = 640 * MIB
DOCUMENT_BYTES = 128 * MIB
TEXT_BYTES = 8 * MIB
UNPACKED_BYTES = 2048 * MIB
LINES = 2_000_000
TEXT_LINES = 200_000
PASTED_COMMANDS = 10_000
CODE_SPANS = 100_000
JSON_VALUES = 5_000_000
STEPS = 1_000_000
MEMBERS = 50_000
ARCHIVE_DEPTH = 3


class Exceeded(SkillmendError):
    """Input past a limit."""


def exceeded(what: str, limit: str) -> Exceeded:
    return Exceeded(
        f"{what} is past the limit of {limit}.",
        "Send fewer or shorter runs, or condense one with `skillmend report`.",
    )


def check_size(what: str, size: int, limit: int) -> None:
    if size > limit:
        raise exceeded(what, f"{limit // MIB:,} MiB")


def check_count(what: str, count: int, limit: int, things: str) -> None:
    if count > limit:
        raise exceeded(what, f"{limit:,} {things}")
