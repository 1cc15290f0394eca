"""The skill's side: the commands that its rules prescribe, allow or forbid."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from skillmend.judge.builtin.wording import any_is, pattern, says, terms
from skillmend.judge.case import Applied
from skillmend.judge.shell import Command, is_flag, parse
from skillmend.skill.document import Document, Rule
from skillmend.skill.polarity import (
    is_counter_example,
    is_forbidden_item,
    is_negative,
    is_negative_heading,
    prohibits,
)
from skillmend.text import SHELL_FENCES, code_spans, mask_code_spans

Stance = Literal["required", "optional", "forbidden"]

_PROGRAM = re.compile(r"[a-z][\w.+-]*", re.ASCII)
_SENTENCE = re.compile(r".+?(?:[.!?](?=\s|$)|[。！？]|$)", re.DOTALL)
_CLAUSE_END = re.compile(r"[,;:，；：—|]")


@dataclass(frozen=True, eq=False)
class Source:
    """A rule, and where it is from."""

    applied: Applied
    document: Document
    rule: Rule

    @property
    def read_at(self) -> int:
        """The step after which the agent knew the rule."""
        load = self.applied.load
        return load.files.get(self.document.file, load.step) if load else 0

    @cached_property
    def section(self) -> tuple[str, ...]:
        """Its headings, less those that only number the steps of one procedure."""
        return tuple(heading for heading in self.rule.headings if not says("numbered", heading))

    @cached_property
    def is_step(self) -> bool:
        rule = self.rule
        if rule.kind == "row":
            return says("numbered", rule.text)
        return rule.step or self.section != rule.headings or says("procedure", " ".join(rule.headings[1:]))

    def __str__(self) -> str:
        file = "" if self.document is self.applied.documents[0] else f" ({self.document.file})"
        return f"rule {self.rule.number} of {self.applied.skill.name}{file}"


class Place(NamedTuple):
    folder: str
    """Empty for the root."""
    rule: Rule
    """The one that names it."""


@dataclass(frozen=True, eq=False)
class Instruction:
    source: Source
    command: Command
    stance: Stance
    prose: str
    """What the skill says about the command."""
    position: int
    previous: "Instruction | None"
    """The required command before it in its section."""
    triggers: list[str]
    """The paths in its condition, as in "if you changed `schema/`"."""

    @property
    def about(self) -> str:
        step_headings = [it for it in self.source.rule.headings if it not in self.source.section]
        return " ".join([*step_headings, self.prose, self.command.text])

    @cached_property
    def place(self) -> Place | None:
        """Where the skill says to run it, in its own rule or else in one about all commands."""
        source = self.source
        general = ((rule, rule.text) for rule in source.document.rules if says("all_commands", rule.text))
        for rule, prose in ((source.rule, self.prose), *general):
            if (found := pattern("from_folder").search(prose)) and found["folder"] not in self.command.text:
                return Place(found["folder"], rule)
            if says("from_root", prose):
                return Place("", rule)
        return None

    @property
    def is_example(self) -> bool:
        """Its values only stand for the task's."""
        return self.stance == "optional" and says("example", " ".join([*self.source.section[1:], self.prose]))

    @property
    def only_looks(self) -> bool:
        return any_is("looks", self.command.words[1:3])

    @property
    def advances(self) -> bool:
        """False of a step that looks or checks: an agent runs those at any time."""
        has_own_prose = "\n" not in self.source.rule.text or self.source.rule.kind != "code"
        return not (self.only_looks or says("verifies", self.about if has_own_prose else self.command.text))

    def guards(self, other: "Instruction") -> bool:
        """Whether its rule says in so many words that it comes before the other."""
        until = pattern("deadline").search(self.prose)
        return bool(until and terms(until[0]) & terms(other.about)) and not says("tidies", self.about)

    def precedes(self, other: "Instruction") -> bool:
        """Whether the other is a step that the skill puts after this: by their order, or by insisting."""
        is_step = other.stance == "required" or (other.stance == "optional" and other.source.is_step)
        if not is_step or self.source.document is not other.source.document:
            return False
        if self.position < other.position:
            return self.source.section == other.source.section or _insists(self.source.rule, self.prose)
        if self.source.is_step or self.source.rule is other.source.rule or not says("ahead", self.prose):
            return False
        return bool(terms(" ".join(other.command.words[1:2])) & terms(self.prose) - terms(self.command.text))


def instructions(skills: tuple[Applied, ...]) -> list[Instruction]:
    found: list[Instruction] = []
    for applied, document in ((one, document) for one in skills for document in one.documents):
        required: dict[tuple[str, ...], Instruction] = {}
        for before, rule in zip((None, *document.rules), document.rules, strict=False):
            source, inline = Source(applied, document, rule), rule.kind != "code"
            for command, stance, prose in _in_prose(source) if inline else _in_block(source, before):
                if command.piped or not _is_command(command, stance, inline=inline):
                    continue
                is_fixed = stance == "forbidden" or (stance == "required" and rule.step)
                paths = [] if is_fixed else [it for it in _changed_paths(prose) if it not in command.text]
                own: Stance = "optional" if paths else stance
                previous = required.get(source.section)
                found.append(Instruction(source, command, own, prose, len(found), previous, paths))
                if own == "required":
                    required[source.section] = found[-1]
    return found


def _changed_paths(prose: str) -> list[str]:
    spans = (re.split(r"[*<{]", span.lstrip("*"))[0] for span in code_spans(prose) if " " not in span)
    return [span for span in spans if re.search(r"\w/|\.[a-z]", span) and says("if_changed", prose)]


def _is_command(command: Command, stance: Stance, *, inline: bool) -> bool:
    first = command.words[0]
    if is_flag(first):
        return stance == "forbidden"
    # One word in backticks is mostly a name, not a command.
    is_name = inline and len(command.words) == 1 and not (first.startswith("./") or first.endswith(".sh"))
    return not is_name and bool(_PROGRAM.fullmatch(command.program))


def _in_block(source: Source, previous: Rule | None) -> Iterator[tuple[Command, Stance, str]]:
    rule = source.rule
    if rule.language not in SHELL_FENCES or is_counter_example(rule):
        return
    follows = previous.kind if previous and previous.headings == rule.headings else None
    prose = previous.text if previous and follows == "paragraph" else rule.lead_in
    # A fence with no language may hold output.
    is_led_in = source.is_step or says("runs", prose) or prose.endswith((":", "："))
    is_command = rule.language or (is_led_in and follows != "code" and not says("shows", prose))
    is_due = is_command and not _is_optional(rule, _sentences(prose)[0])
    prompted = re.findall(r"(?m)^\$ ((?:.*\\\n)*.*)", rule.text)
    for command in parse("\n".join(prompted) or rule.text):
        before, _, after = rule.text.partition(command.text)
        beside = [*before.split("\n")[-2:-1], after.partition("\n")[0].strip()]
        comments = " ".join(line.lstrip(" #") for line in beside if line.lstrip().startswith("#"))
        stance: Stance = "required" if is_due and not says("optional", comments) else "optional"
        yield command, "forbidden" if _is_banned_item(rule) else stance, f"{prose} {comments}"


def _in_prose(source: Source) -> Iterator[tuple[Command, Stance, str]]:
    rule = source.rule
    sentences = _sentences(rule.text) if "`" in rule.text else []
    for sentence in sentences:
        between = re.split("\0+", mask_code_spans(sentence, "\0"))
        for index, span in enumerate(code_spans(sentence)):
            *leading, clause = _CLAUSE_END.split(" ".join(between[: index + 1]))
            if _forbids(rule, clause, " ".join(between[index + 1 :]), is_first=index == 0):
                stance: Stance = "forbidden"
            elif is_negative(clause) or _is_optional(rule, sentences[0], sentence):
                stance = "optional"
            else:
                # A step may open with its title.
                is_step = source.is_step and sentence in sentences[: 1 + rule.text.startswith("**")]
                is_ordered = says("runs", clause) and (source.is_step or not leading)
                is_asked = is_ordered or _insists(rule, " ".join(between))
                stance = "required" if is_step or (is_asked and rule.kind == "paragraph") else "optional"
            yield from ((command, stance, rule.text) for command in parse(span))


def _forbids(rule: Rule, clause: str, rest: str, *, is_first: bool) -> bool:
    """ "Never use `x`" does. "Never skip `x`" and "never run `x` before…" do not."""
    around = f"{clause}`{_CLAUSE_END.split(rest)[0]}"
    is_banned = prohibits(clause) or says("banned", around) or (is_first and _is_banned_item(rule))
    return is_banned and not says("qualifies", around)


def _is_banned_item(rule: Rule) -> bool:
    """True under "Never run these:", and not under "Try it first, and do not go on if it fails:"."""
    opening = _CLAUSE_END.split(_sentences(rule.lead_in)[-1])[0]
    # A step's own command is there to be run, whatever else its words warn of.
    is_banned = is_negative_heading(opening) if rule.step and rule.kind == "code" else prohibits(opening)
    return is_forbidden_item(rule) and is_banned and not says("qualifies", rule.lead_in)


def _insists(rule: Rule, prose: str) -> bool:
    headings = " ".join(rule.headings[1:])
    return says("insistent", f"{headings} {prose}") or says("ahead", headings)


def _is_optional(rule: Rule, *sentences: str) -> bool:
    """The "can" of "so that clients can connect" belongs to a reason, and sets no condition."""
    context = [*rule.headings[1:], *sentences, *_sentences(rule.lead_in)[:1]]
    return any(says("optional", mask_code_spans(pattern("reason").sub(" ", it))) for it in context)


def _sentences(prose: str) -> list[str]:
    return [prose[slice(*found.span())] for found in _SENTENCE.finditer(mask_code_spans(prose))] or [""]
