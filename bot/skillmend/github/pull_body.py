"""The text of a pull request: the verdict first, then what a maintainer needs to check it."""

import posixpath
import re
from collections.abc import Sequence

from msgspec.structs import replace

from skillmend.findings import Finding
from skillmend.github.commands import write_command
from skillmend.github.ledger import Record
from skillmend.github.markdown import block, code, folded, paragraphs, prose, quotation, section, sections
from skillmend.github.plan import Step
from skillmend.github.wording import say, sentences
from skillmend.signal import Evidence, Kind, Remind, Signal
from skillmend.skill.reminder import Reminder, read_reminder
from skillmend.text import Language, clip, collapse
from skillmend.tree import SKILL_FILES, Change

# Together these keep a body far below GitHub's 65,536 characters.
_MAX_EVIDENCE = 8
_MAX_QUOTE = 600
_MAX_RULE = 2000
_MAX_DIFF = 10_000
_MAX_LISTED = 10
_LINK = re.compile(r"(?:[\w.-]+/[\w.-]+)?#\d+|<https?://[^\s<>]+>")


def describe(step: Step, change: Change, unscored: str | None) -> str:
    """`unscored` is why the edit is large, when nothing is set up to score it."""
    finding = step.finding
    signal, language = finding.signal, finding.language
    lead = paragraphs(
        signal.marker,
        say(language, f"lead-{signal.kind.value}", headline=headline(signal, language)),
        unscored and say(language, "unscored", why=prose(unscored).rstrip(".")),
        rewriting(signal.skill, finding) if finding.repeats_reminder else None,
    )
    proposal = paragraphs(
        _change(signal, change, language),
        _grounds(step.record, language),
        _also_in(finding),
        "---",
        say(language, "closing", id=signal.id),
        None if finding.repeats_reminder else _retyping(finding),
    )
    return paragraphs(section("lead", lead), sightings(step), section("proposal", proposal))


def sightings(step: Step) -> str:
    """The one part that is kept up to date even when the branch is no longer the bot's."""
    record, language = step.record, step.finding.language
    signal = record.signal
    links = record.links[-_MAX_LISTED:]
    parts = (
        say(language, "requested") if record.is_requested else "",
        say(language, "seen", runs=frequency(len(signal.runs), record.judged, language))
        if signal.runs
        else "",
        say(language, "reported", links=", ".join(links)) if links else "",
        say(language, "judge", judge=code(clip(signal.judge, 100)))
        if signal.runs and not record.is_requested
        else "",
    )
    return section("seen", sentences(*parts))


def reported_in(body: str) -> list[str]:
    """The links that `sightings` wrote."""
    return _LINK.findall(re.sub("`.*`", "", sections(body).get("seen", "")))


def withdrawal(finding: Finding) -> str:
    return section("withdrawal", say(finding.language, "withdrawal", reason=prose(finding.reason)))


def headline(signal: Signal, language: Language) -> str:
    name = say(language, f"name-{signal.kind.value}")
    skill = code(clip(signal.skill if signal.file in SKILL_FILES else f"{signal.skill}/{signal.file}", 200))
    if not signal.rule:
        return say(language, "headline", name=name, skill=skill)
    return say(language, "headline-rule", name=name, skill=skill, number=signal.rule.number)


def frequency(shown: int, judged: int, language: Language) -> str:
    return say(language, "runs-one" if judged == 1 else "runs", shown=f"{shown:,}", judged=f"{judged:,}")


def evidence(signal: Signal, language: Language, *, names_run: bool, is_brief: bool = False) -> str:
    """The cited steps, and why they point to this type and not to its rival. If brief, not the failure."""
    steps = _steps([one for one in signal.evidence if not (is_brief and one in _chief(signal))], language)
    return paragraphs(_run(signal, language) if names_run else None, steps, _why(signal, language))


def rule_and_failure(signal: Signal, language: Language) -> str:
    return paragraphs(_rule(signal, language), _steps(_chief(signal), language))


def rewriting(skill: str, finding: Finding) -> str:
    """The advice to rewrite a rule whose reminder has not helped, and the command for it."""
    language, fix = finding.language, _blank_fix(skill, finding)
    return paragraphs(say(language, "rewrite"), fix and paragraphs(say(language, "command-blank"), fix))


def _change(signal: Signal, change: Change, language: Language) -> str:
    """The diff, after the rule if the diff does not show all of it. A reminder is easier read as text."""
    diff = clip(change.diff, _MAX_DIFF)
    if not signal.rule:
        return block(diff, "diff")
    if reminder := _reminder(signal, change):
        words = quotation(reminder.render().removeprefix("- ").replace("**", "", 2), _MAX_RULE)
        details = folded(say(language, "diff"), block(diff, "diff"))
        return paragraphs(_rule(signal, language), say(language, "reminder"), words, details)
    shown = collapse(diff)
    if all(collapse(line) in shown for line in signal.rule.text.splitlines()):
        return paragraphs(say(language, "rule-and-change", place=_place(signal)), block(diff, "diff"))
    return paragraphs(_rule(signal, language), say(language, "change"), block(diff, "diff"))


def _rule(signal: Signal, language: Language) -> str | None:
    if not signal.rule:
        return None
    return paragraphs(say(language, "rule", place=_place(signal)), quotation(signal.rule.text, _MAX_RULE))


def _place(signal: Signal) -> str:
    return code(f"{posixpath.join(signal.folder, signal.file)}:{signal.rule and signal.rule.lines[0]}")


def _reminder(signal: Signal, change: Change | None) -> Reminder | None:
    """As it is written, which is with a wider quote than the signal's."""
    if not change or not isinstance(signal.edit, Remind):
        return None
    added = re.findall(r"(?m)^\+([^\r\n]*)", change.diff)
    return next(filter(None, (read_reminder(line, 0) for line in reversed(added))), None)


def _chief(signal: Signal) -> Sequence[Evidence]:
    return [one for one in signal.evidence if one.shows == "failure"] or signal.evidence


def _grounds(record: Record, language: Language) -> str:
    """The failure and the reasoning. The other steps mostly repeat the diff, so they are folded away."""
    signal, chief = record.signal, _chief(record.signal)
    if signal.evidence and not any(cited.quote for cited in signal.evidence):
        return say(language, "withheld")
    others = _steps([one for one in signal.evidence if one not in chief], language)
    return paragraphs(
        _run(signal, language) if record.judged > 1 else None,
        _steps(chief, language),
        _why(signal, language),
        others and folded(say(language, "other-steps"), others),
    )


def _run(signal: Signal, language: Language) -> str:
    return signal.run_name and say(language, "from-run", run=code(clip(signal.run_name, 200)))


def _steps(cited: Sequence[Evidence], language: Language) -> str:
    return paragraphs(*(_step(one, language) for one in cited[:_MAX_EVIDENCE] if one.quote))


def _step(cited: Evidence, language: Language) -> str:
    source = say(language, "step", step=cited.step) if cited.step else say(language, "report")
    return f"{say(language, f'shows-{cited.shows}', source=source)}\n{block(clip(cited.quote, _MAX_QUOTE))}"


def _why(signal: Signal, language: Language) -> str:
    return signal.why and say(language, f"why-{signal.kind.value}", why=prose(signal.why))


def _also_in(finding: Finding) -> str | None:
    if not finding.also_in:
        return None
    places, rest = ", ".join(map(code, finding.also_in[:_MAX_LISTED])), len(finding.also_in) - _MAX_LISTED
    more = f" {say(finding.language, 'more', count=rest)}" if rest > 0 else ""
    return say(finding.language, "also-in", places=places + more)


def _blank_fix(skill: str, finding: Finding) -> str | None:
    """For a lapse, the command that would fix the words which its reminder quotes."""
    signal = finding.signal
    if signal.kind is not Kind.EXECUTION_LAPSE or not (rule := signal.rule):
        return None
    reminders = (_reminder(signal, finding.change), signal.edit)
    quotes = (collapse(one.quote) for one in reminders if isinstance(one, Reminder | Remind))
    # A reminder may also quote the rule's lead-in, which a fix cannot.
    quote = next((one for one in quotes if one and one in collapse(rule.text)), rule.text)
    blank = replace(signal, kind=Kind.SKILL_DEFECT, rule=replace(rule, text=quote), edit=None)
    return write_command(skill, blank, finding.language)


def _retyping(finding: Finding) -> str | None:
    language, fix = finding.language, _blank_fix(finding.signal.skill, finding)
    return fix and folded(say(language, "retype"), paragraphs(say(language, "retype-how"), fix))
