"""How one command of the run compares with one of the skill."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache

from skillmend.judge.builtin.instructions import Instruction
from skillmend.judge.builtin.wording import any_is
from skillmend.judge.shell import PLACEHOLDER, Command, is_flag
from skillmend.redact import MARK

_SHORT_FLAGS = re.compile(r"-[A-Za-z]{1,4}")
_BARE = re.compile(r"[a-z][\w:-]*", re.ASCII)
_NEAR = 0.8


@dataclass(frozen=True)
class Match:
    instruction: Instruction
    pairs: dict[int, int]
    """For a word of the run's command, the word of the skill's that it stands for."""
    missing: tuple[str, ...]
    """The skill's words that the run left out or changed."""
    extra: tuple[str, ...]
    values: dict[str, str]
    """What the run put for each placeholder."""

    @property
    def followed(self) -> bool:
        return not self.missing

    @property
    def mistyped(self) -> list[str]:
        return [word for word in self.missing if any(is_near(word, other) for other in self.extra)]

    @property
    def substituted(self) -> bool:
        """Whether another program was given the skill's arguments."""
        return self.instruction.command.program in self.missing and not self.mistyped

    @property
    def closeness(self) -> tuple[int, int]:
        return len(self.pairs), -len(self.missing)


def compare(instruction: Instruction, command: Command) -> Match | None:
    """None when the command is not an attempt at the instruction."""
    wanted = instruction.command
    is_bare_flag = is_flag(wanted.words[0])
    wrapped = len(wanted.words) > 1 and (wanted.program in command.words or command.program in wanted.words)
    is_stand_in = wanted.words[1:] == command.words[1:] and telling_arguments(wanted)
    if not (is_bare_flag or wrapped or is_stand_in or is_near(wanted.program, command.program)):
        return None
    pairs, values = _pair(wanted.words, command.words)
    missing = [word for index, word in enumerate(wanted.words) if index not in pairs.values()]
    extra = [word for index, word in enumerate(command.words) if index not in pairs]
    missing = [word for word in missing if not (is_placeholder(word) and word[0] in "[.…")]
    missing = [word for word in missing if not _is_respelled(word, command.words)]
    extra = [word for word in extra if not _is_respelled(word, wanted.words)]
    if any_is("probe", extra) or not _same_purpose(wanted, missing, extra):
        return None
    return Match(instruction, pairs, tuple(missing), tuple(extra), values)


def telling_arguments(command: Command) -> str:
    """Its arguments, if they name the job whatever the program. A path or a short flag fits any."""
    is_telling = len(command.words) > 2 and re.fullmatch(r"-[\w=-]{4,}|[a-z][\w:-]*", command.words[1])
    return command.source(1, -1) if is_telling and command.words[0] == command.program else ""


@lru_cache(maxsize=4096)
def is_near(one: str, other: str) -> bool:
    """Whether one could be a slip for the other."""
    matcher = SequenceMatcher(None, one, other)
    return one == other or (matcher.real_quick_ratio() >= _NEAR and matcher.ratio() >= _NEAR)


def is_placeholder(word: str) -> bool:
    return bool(PLACEHOLDER.fullmatch(word))


@lru_cache(maxsize=1024)
def template(word: str) -> re.Pattern[str]:
    """What may stand for a word of the skill. A path may be written from the root."""
    is_glob = word.count("*") <= 2
    literals = [re.escape(literal) for literal in PLACEHOLDER.split(word.removeprefix("./"))]
    first, *rest = [literal.replace(r"\*", "[^/]*") if is_glob else literal for literal in literals]
    # Atomic groups, or a word with many placeholders would backtrack for ever.
    body = first + "".join([*(f"(?>(.+?){it})" for it in rest[:-1]), *(f"(.+?){it}" for it in rest[-1:])])
    return re.compile(rf"(?:\./|[/~$].*/)?{body}/?" if first else body, re.DOTALL)


def _pair(wanted: tuple[str, ...], given: tuple[str, ...]) -> tuple[dict[int, int], dict[str, str]]:
    """Words pair in any order. A bare placeholder goes last, and takes the nearest free operand."""
    pairs: dict[int, int] = {}
    values: dict[str, str] = {}
    for index in sorted(range(len(wanted)), key=lambda index: is_placeholder(wanted[index])):
        word = wanted[index]
        after = next((at for at, paired in pairs.items() if paired == index - 1), -1)
        for at in [*range(after + 1, len(given)), *range(after + 1)]:
            if at in pairs or (is_placeholder(word) and (is_flag(given[at]) or at == 0 < index)):
                continue
            if found := template(word).fullmatch(given[at]):
                pairs[at] = index
                values.update(zip(PLACEHOLDER.findall(word), found.groups(), strict=True))
                break
            # A program may be called with its version.
            if _may_hide(given[at], word) or (at == index == 0 and given[0].rstrip("0123456789.") == word):
                pairs[at] = index
                break
    return pairs, values


def _may_hide(given: str, wanted: str) -> bool:
    """Whether a redacted word of the run may have been the skill's."""
    head, mark, tail = given.partition(MARK)
    return bool(mark) and not is_flag(wanted) and wanted.startswith(head) and wanted.endswith(tail)


def _is_respelled(word: str, others: tuple[str, ...]) -> bool:
    """Whether the others hold the same short flags in other groups: `-am` and `-a -m`."""
    letters = {letter for other in others if _SHORT_FLAGS.fullmatch(other) for letter in other}
    return bool(_SHORT_FLAGS.fullmatch(word)) and set(word) <= letters


def _same_purpose(wanted: Command, missing: list[str], extra: list[str]) -> bool:
    """The subcommand, or else the first operand, says what a command is for."""
    operands = [word for word in wanted.words[1:] if not is_flag(word) and not is_placeholder(word)]
    operands = [word for word in operands if word != wanted.program and not word.isdigit()]
    if is_flag(wanted.words[0]):
        return not missing
    if not operands:
        is_open = any(is_placeholder(word) for word in wanted.words)
        return wanted.words[0] not in missing and (is_open or not any(map(_BARE.fullmatch, extra)))
    lost = [word for word in operands if word in missing and not any(is_near(word, it) for it in extra)]
    # A value that follows a flag is no subcommand.
    leading = [word for word in operands if not is_flag(wanted.words[wanted.words.index(word) - 1])]
    subcommands = [word for word in leading[:2] if _BARE.fullmatch(word)]
    if any(word in lost for word in subcommands):
        return False
    return len(lost) < len(operands) or len(missing) * 2 < len(wanted.words) - 1
