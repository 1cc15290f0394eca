"""What the bot tells an issue, the digest and the job summary."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from skillmend.findings import Findings
from skillmend.github import pull_body
from skillmend.github.commands import write_command
from skillmend.github.markdown import bullets, folded, paragraphs, prose, section
from skillmend.github.publish import Publication, Published
from skillmend.github.wording import say, translated
from skillmend.signal import Signal
from skillmend.skill.catalog import Catalog
from skillmend.text import Language

# With room to spare for a second section, within GitHub's 65,536 characters.
_MAX_FINDINGS_TEXT = 30_000
_MAX_LIST_TEXT = 4_000


class Narrator(NamedTuple):
    language: Language
    catalog: Catalog
    max_open: int
    discreet: bool
    """The readers may not see the skills, so nothing that could quote one is said."""

    def findings(self, findings: Findings, publication: Publication) -> str:
        """Each finding, or the reason for none."""
        if publication.published:
            return self._account(findings, publication)
        notes = None if self.discreet else self._list(findings.notes)
        return paragraphs(say(self.language, "nothing"), notes, self._problems(findings, publication))

    def digest(self, findings: Findings, publication: Publication) -> str:
        lead = say(self.language, "digest", runs=f"{publication.runs:,}", findings=len(publication.published))
        return paragraphs(lead, self._account(findings, publication))

    def refusal(self, reason: str) -> str:
        return say(self.language, "refused", reason="" if self.discreet else self._reason(reason))

    def _account(self, findings: Findings, publication: Publication) -> str:
        notes = "" if self.discreet else self._list(findings.notes)
        items = [self._item(one, publication.runs) for one in publication.published]
        return paragraphs(
            *self._within(_MAX_FINDINGS_TEXT, items),
            self._problems(findings, publication),
            notes and folded(say(self.language, "notes"), notes),
        )

    def standing(self, one: Published) -> str:
        """What has become of a finding, and what a maintainer can do about it."""
        language, signal = self.language, one.signal
        if self.discreet:
            name, skill = say(language, f"name-{signal.kind.value}"), say(language, "private-skill")
            return self._state(one, say(language, "headline", name=name, skill=skill), "")
        headline = pull_body.headline(signal, language)
        if one.judged > 1:
            runs = pull_body.frequency(len(signal.runs), one.judged, language)
            headline = say(language, "headline-runs", headline=headline, runs=runs)
        is_repeat = one.finding.repeats_reminder and (one.came_back or one.is_pending)
        return paragraphs(
            self._state(one, headline, self._reason(one.finding.reason)),
            pull_body.rule_and_failure(signal, language) if one.state == "held" else None,
            say(language, "came-back") if one.came_back and one.state == "merged" else None,
            self._command(one),
            say(language, "behind", url=one.behind.url) if one.behind else None,
            self._offer("command-wider", one.wider) if one.wider else None,
            pull_body.rewriting(self._name(signal), one.finding) if is_repeat else None,
        )

    def _item(self, one: Published, runs: int) -> str:
        standing = self.standing(one)
        evidence = pull_body.evidence(
            one.signal, self.language, names_run=runs > 1, is_brief=one.state == "held"
        )
        return paragraphs(
            # Marked, so that the run which opens it later can say so.
            section(one.signal.id, standing) if one.state in ("held", "waiting") else standing,
            folded(say(self.language, "details"), evidence) if evidence and not self.discreet else None,
        )

    def _state(self, one: Published, headline: str, reason: str) -> str:
        fields = {"headline": headline, "url": one.url, "reason": reason, "cap": self.max_open}
        return say(self.language, f"state-{one.state}", **fields).rstrip()

    def _command(self, one: Published) -> str | None:
        if one.state in ("rejected", "reverted"):
            return self._offer("command-again", one.signal)
        is_wanted_again = one.state == "merged" and one.came_back and one.finding.change
        if not is_wanted_again and (one.state != "held" or one.finding.already_applied):
            return None
        return self._offer("command" if one.signal.edit else "command-blank", one.signal)

    def _offer(self, phrase: str, signal: Signal) -> str | None:
        command = write_command(self._name(signal), signal, self.language)
        return command and paragraphs(say(self.language, phrase), command)

    def _name(self, signal: Signal) -> str:
        return signal.skill if len(self.catalog.candidates(signal.skill)) == 1 else signal.folder

    def _reason(self, english: str) -> str:
        return prose(translated(self.language, english))

    def _problems(self, findings: Findings, publication: Publication) -> str:
        problems = (("unread", () if self.discreet else findings.errors), ("warnings", publication.warnings))
        return paragraphs(
            *(paragraphs(say(self.language, key), self._list(one)) for key, one in problems if one)
        )

    def _list(self, items: Iterable[str]) -> str:
        return bullets(self._within(_MAX_LIST_TEXT, [prose(item) for item in dict.fromkeys(items)]))

    def _within(self, budget: int, items: Sequence[str]) -> list[str]:
        for count, item in enumerate(items):
            budget -= len(item) + len("\n- ")
            if budget < 0:
                return [*items[:count], say(self.language, "more", count=len(items) - count)]
        return list(items)
