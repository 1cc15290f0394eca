"""A signal: one thing that a run shows about one skill, and the edit that follows from it."""

import base64
import enum
import re
from typing import Literal

import msgspec

from skillmend.errors import SkillmendError
from skillmend.text import code_spans, collapse

STORED_VERSION = 1


class Kind(enum.Enum):
    """The name is the signal's type; the value names its label and branch."""

    SKILL_DEFECT = "defect"
    EXECUTION_LAPSE = "lapse"
    DISCOVERY = "discovery"
    OPTIMIZATION = "optimization"

    @property
    def label(self) -> str:
        return f"skillmend:{self.value}"

    @property
    def branch_prefix(self) -> str:
        return f"skillmend/{self.value}/"


class Anchor(msgspec.Struct, frozen=True):
    """A rule as it stood. The text finds it again; the number only breaks ties."""

    number: int
    lines: tuple[int, int]
    text: str
    copies: int = 1
    """How many rules of the file had this text. With fewer left, the one meant may be the one gone."""


class Evidence(msgspec.Struct, frozen=True):
    """Redacted words from a step of the run. Step 0 is the reporter's or the verifier's text."""

    step: int
    quote: str
    shows: Literal["deviation", "omission", "failure", "context"] = "context"


class Replace(msgspec.Struct, frozen=True, tag="replace"):
    """Replace a span of the rule, or all of it."""

    old: str
    new: str


class Delete(msgspec.Struct, frozen=True, tag="delete"):
    """Remove the rule."""


class Insert(msgspec.Struct, frozen=True, tag="insert"):
    """Put a missing step beside the rule."""

    text: str
    side: Literal["before", "after"]


class Move(msgspec.Struct, frozen=True, tag="move"):
    """Put the rule on one side of another, which is given by its text."""

    other: str
    side: Literal["before", "after"]


class Add(msgspec.Struct, frozen=True, tag="add"):
    """Add a rule to the section with this heading, or to the end of the body."""

    text: str
    section: str = ""


class Remind(msgspec.Struct, frozen=True, tag="remind"):
    """Add or update the rule's reminder. The editor widens the quote to a legal one."""

    quote: str
    scenario: str
    deviation: str


Edit = Replace | Delete | Insert | Move | Add | Remind


class Signal(msgspec.Struct, frozen=True, kw_only=True):
    kind: Kind
    skill: str
    folder: str
    file: str = "SKILL.md"
    rule: Anchor | None = None
    edit: Edit | None = None
    """None when no grounded fix is known."""
    evidence: tuple[Evidence, ...] = ()
    run_name: str = ""
    """The run that the evidence is from."""
    why: str = ""
    """Why this type and not its rival."""
    judge: str = ""
    runs: tuple[str, ...] = ()
    """The fingerprints of the runs that showed it."""
    may_be_random: bool = False
    """Held until a second, different run shows it."""
    hold: str = ""
    """A reason to hold it that more runs do not lift."""

    @property
    def id(self) -> str:
        import hashlib

        subject = collapse(self.rule.text) if self.rule else _lesson(self.edit)
        identity = "\0".join((self.kind.name, self.skill, self.file, subject))
        return hashlib.sha256(identity.encode()).hexdigest()[:8]

    @property
    def slug(self) -> str:
        """The skill's name, cut down to what is safe in a branch name, title or trailer."""
        return re.sub(r"[^\w-]+", "-", self.skill).strip("-")[:64] or "skill"

    @property
    def branch(self) -> str:
        return f"{self.kind.branch_prefix}{self.slug}-{self.id}"

    @property
    def title(self) -> str:
        """Carries the id, because a title is all that survives a squash."""
        action = _TITLES[self.kind].format(self.rule.number if self.rule else "")
        return f"{self.slug}: {action} [skillmend {self.id}]"

    @property
    def commit_message(self) -> str:
        # Encoded, since GitHub acts on "fixes #1" and "@name" in a commit message.
        stored = base64.b64encode(msgspec.json.encode(self)).decode()
        return (
            f"{self.title}\n\n"
            f"Skill-Signal: {self.kind.name}\n"
            f"Skill-Signal-Id: {self.id}\n"
            f"Skill: {self.slug}\n"
            f"Skill-Signal-Data: v{STORED_VERSION} {stored}\n"
        )

    @property
    def marker(self) -> str:
        """Declares the type and id in a pull request's body."""
        return f"<!-- skillmend:{self.kind.value} {self.id} -->"

    def joined(self, other: "Signal") -> "Signal":
        """One signal for two sightings: the better grounded of them, with the runs of both."""
        best = min(self, other, key=lambda one: (one.edit is None, bool(one.hold), one.may_be_random))
        return msgspec.structs.replace(best, runs=tuple(dict.fromkeys(self.runs + other.runs)))


class Declaration(msgspec.Struct, frozen=True):
    """What a label, branch, marker or commit says a change is."""

    kind: Kind | None
    id: str | None
    source: str


_TITLES = {
    Kind.SKILL_DEFECT: "fix rule {}",
    Kind.EXECUTION_LAPSE: "add a reminder for rule {}",
    Kind.DISCOVERY: "add a rule",
    Kind.OPTIMIZATION: "improve rule {}",
}
_KINDS = "|".join(kind.value for kind in Kind)


def stored_signal(commit_message: str) -> Signal | None:
    """The signal that a commit stores, if it stores one."""
    found = re.search(r"^Skill-Signal-Data: v(\d{1,9}) (\S+)\s*$", commit_message, re.MULTILINE)
    if not found:
        return None
    if int(found[1]) > STORED_VERSION:
        raise SkillmendError(
            f"A commit stores a signal in format {found[1]}.", "Upgrade skillmend to read it."
        )
    try:
        return msgspec.json.decode(base64.b64decode(found[2]), type=Signal)
    except ValueError:
        return None


def id_in_title(title: str) -> str | None:
    found = re.search(r"\[skillmend ([0-9a-f]{8})\]", title)
    return found[1] if found else None


def declared_by_commit(message: str) -> list[Declaration]:
    trailers = re.findall(r"^Skill-Signal(-Id)?:[ \t]*(\S+)", message, re.MULTILINE | re.IGNORECASE)
    return [
        Declaration(None, value, "a commit trailer")
        if is_id
        else Declaration(Kind.__members__.get(value.upper()), None, "a commit trailer")
        for is_id, value in trailers
    ]


def declared_by_branch(branch: str) -> list[Declaration]:
    found = re.fullmatch(rf"skillmend/({_KINDS})/.*?(?:-([0-9a-f]{{8}}))?", branch)
    return [Declaration(Kind(found[1]), found[2], "the branch name")] if found else []


def declared_by_labels(labels: list[str]) -> list[Declaration]:
    names = {label.lower() for label in labels}
    return [Declaration(kind, None, "a label") for kind in Kind if kind.label in names]


def declared_by_body(body: str) -> list[Declaration]:
    markers = re.findall(rf"^<!-- skillmend:({_KINDS}) ([0-9a-f]{{8}}) -->", body, re.MULTILINE)
    return [Declaration(Kind(kind), signal_id, "the description") for kind, signal_id in markers]


def _lesson(edit: Edit | None) -> str:
    """What a discovery teaches, with as little of its wording as can be: its code, else its words."""
    if not isinstance(edit, Add):
        return ""
    taught = " ".join(code_spans(edit.text)) or edit.text
    return " ".join([edit.section.casefold(), *sorted(set(re.findall(r"\w+", taught.casefold())))])
