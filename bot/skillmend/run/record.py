"""What every reader writes to: a run's raw, unredacted entries. Nothing outside `run` sees these."""

from collections import deque
from collections.abc import Callable
from typing import Literal

import msgspec

from skillmend.run import limits, tools
from skillmend.run.injected import SkillText, split_skill, typed_by_user
from skillmend.run.results import Result, is_refusal
from skillmend.run.values import Json, at, decode, text_of, unquoted

Outcome = Literal["failure", "success"]
Role = Literal["user", "agent", "tool"]


class Entry(msgspec.Struct, gc=False, eq=False):
    """A message or a call. Input and output stay undecoded until asked for: few of them ever are."""

    role: Role
    raw_input: Json
    tool: str = ""
    raw_output: str | Callable[[], str] = ""
    answered: bool = False
    is_error: bool = False
    exit_code: int | None = None
    refused: bool = False
    number: int = 0
    injected: tuple[SkillText, ...] = ()
    """Skills that the runtime put before the agent right after this entry."""
    shows_skill: bool = False
    """The output is nothing but a skill's text."""
    steps_shown: bool = False
    """The log holds the steps of the sub-agent that this call started."""
    known_kind: tools.Kind | None = None
    known_input: str | None = None

    @property
    def arguments(self) -> Json:
        return unquoted(decode(self.raw_input) if isinstance(self.raw_input, msgspec.Raw) else self.raw_input)

    @property
    def kind(self) -> tools.Kind:
        if self.known_kind is None:
            self.known_kind = tools.kind_by_name(self.tool)
            if self.tool and self.known_kind in ("shell", "editor", "other"):
                self._read_call()
        return self.known_kind

    @property
    def input(self) -> str:
        if self.role != "tool":
            return str(self.raw_input)
        if self.known_input is None:
            self._read_call()
        return self.known_input or ""

    @property
    def output(self) -> str:
        return self.raw_output if isinstance(self.raw_output, str) else self.raw_output()

    @property
    def has_error(self) -> bool:
        return self.is_error or bool(self.exit_code)

    def _read_call(self) -> None:
        arguments = self.arguments
        self.known_kind = tools.kind_of(self.tool, arguments)
        self.known_input = (
            tools.command_of(arguments) if self.known_kind == "shell" else tools.render(arguments)
        )

    def finish(
        self, result: Result, *, is_error: bool = False, exit_code: int | None = None, refused: bool = False
    ) -> None:
        """What the log states beside a result adds to what the result's own text says."""
        self.raw_output = result.text
        self.answered = not result.running
        self.exit_code = result.exit_code if exit_code is None else exit_code
        self.is_error = is_error or (result.is_error and self.exit_code != 0)
        self.refused = refused or (self.is_error and is_refusal(result.text))


class Load(msgspec.Struct, omit_defaults=True):
    """A skill that reached the agent."""

    name: str
    step: int
    folder: str
    evidence: Literal["loaded", "read"]
    files: dict[str, int]
    partial: list[str] = []
    texts: dict[str, str] = {}


class Record:
    def __init__(self, format: str, session: str = "") -> None:
        self.format = format
        self.session = session
        self.entries: list[Entry] = []
        self.preloaded: list[SkillText] = []
        """Skills that were before the agent from the start."""
        self.failed_loads: list[str] = []
        self.named_skills: list[str] = []
        self.outcome: Outcome | None = None
        self.verifier = ""
        self.shows_every_call = True
        self.skipped_lines = 0
        self.stray_errors = 0
        """Error results whose calls the log lacks."""
        self.fingerprint = ""
        self.loads: list[Load] | None = None
        """These two are set only by a packed run, which stands for the log that it was made from."""
        self._waiting: dict[str, deque[Entry]] = {}
        self._batch: deque[Entry] = deque()
        self._batch_is_open = self._batch_has_ids = False
        self._running: dict[str, Entry] = {}

    def _add(self, entry: Entry) -> None:
        self.entries.append(entry)
        limits.check_count("The run", len(self.entries), limits.STEPS, "steps")

    def user(self, content: Json, *, human: bool = True) -> None:
        skill, rest = split_skill(text_of(content))
        if human and (typed := typed_by_user(rest)):
            self._add(Entry("user", typed))
        if skill:
            self.skill(skill)

    def agent(self, content: Json) -> None:
        if text := text_of(content).strip():
            self._add(Entry("agent", text))

    def skill(self, skill: SkillText) -> None:
        if self.entries:
            self.entries[-1].injected += (skill,)
        else:
            self.preloaded.append(skill)

    def call(self, tool: str, arguments: Json, call_id: str = "") -> Entry:
        entry = Entry("tool", arguments, tool or "tool")
        self._add(entry)
        if not self._batch_is_open:
            self._batch.clear()
            self._batch_is_open = True
        self._batch.append(entry)
        self._batch_has_ids = bool(call_id)
        if call_id:
            # Redactors give many calls one id; their results then come in order.
            self._waiting.setdefault(call_id, deque()).append(entry)
        return entry

    def show_steps_of(self, call_id: str) -> None:
        """Note that the sub-agent which this call started has its steps in the log."""
        for entry in self._waiting.get(call_id, ()):
            entry.steps_shown = True

    def _claim(self, call_id: str = "") -> Entry | None:
        """The call that a result answers: by id, or with no id the oldest of the calls made together."""
        self._batch_is_open = False
        if waiting := self._waiting.get(call_id):
            if len(waiting) == 1:
                del self._waiting[call_id]
            return waiting.popleft()
        while self._batch and not (call_id and self._batch_has_ids):
            if not (entry := self._batch.popleft()).answered:
                return entry
        self.shows_every_call = False
        return None

    def result(
        self,
        call_id: str,
        result: Result,
        *,
        is_error: bool = False,
        exit_code: int | None = None,
        refused: bool = False,
    ) -> None:
        entry = self._claim(call_id)
        if entry is None:
            self.stray_errors += bool(is_error or exit_code or result.exit_code)
            return
        entry.finish(result, is_error=is_error, exit_code=exit_code, refused=refused)
        if entry.tool == "write_stdin":
            self._credit_command(entry, result)
        elif result.process:
            self._running[result.process] = entry

    def lazy_result(self, call_id: str, output: Callable[[], str], exit_code: int | None = None) -> None:
        """A result that is known to be good, so that its text need not be decoded yet."""
        if entry := self._claim(call_id):
            entry.raw_output, entry.answered, entry.exit_code = output, True, exit_code

    @property
    def has_running_commands(self) -> bool:
        return bool(self._running)

    def _credit_command(self, poll: Entry, result: Result) -> None:
        """Codex returns from a slow command early; its output and exit code come with later polls."""
        if command := self._running.pop(str(at(poll.arguments, "session_id")), None):
            command.finish(result._replace(text=command.output + result.text))
            poll.finish(Result(""))
            if result.process:
                self._running[result.process] = command

    def adopt(self, child: "Record") -> None:
        """Put a sub-agent's steps after the call that started it, or else before the closing message."""
        prompt = next((entry.input for entry in child.entries if entry.role == "user"), "")
        starters = [e for e in self.entries if tools.kind_by_name(e.tool) == "delegate" and not e.steps_shown]
        starter = next((entry for entry in starters if prompt and prompt in entry.input), None)
        position = len(self.entries) - bool(self.entries and self.entries[-1].role == "agent")
        if starter:
            starter.steps_shown = True
            position = self.entries.index(starter) + 1
        steps = [entry for entry in child.entries if entry.role != "user"]
        skills = (*child.preloaded, *(s for e in child.entries if e.role == "user" for s in e.injected))
        if position:
            self.entries[position - 1].injected += skills
        self.entries[position:position] = steps
        self.shows_every_call &= child.shows_every_call
        self.skipped_lines += child.skipped_lines
