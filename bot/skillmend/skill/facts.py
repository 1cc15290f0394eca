"""Telling a wrong fact that a skill repeats from words that only look like it."""

import re
from functools import lru_cache
from typing import NamedTuple

from skillmend.signal import Replace
from skillmend.skill.document import Document, Rule
from skillmend.skill.polarity import is_warning, prohibits
from skillmend.text import collapse, mask_code_spans, quote_pattern

_NAME = r"(?a)\w[/_.=:]\w|^/\w|\w/$|^--\w"
_SLASH_COMMAND = r"/[\w-]{2,}"
_QUANTITY = r"[<>~≤≥$¥]?v?\d[\d.,]* ?(?:%|[A-Za-z]+|[ぁ-鿿]{1,2})?"
_TOKEN = r"[a-z']+|\d+|[^\W\d]"
# These say nothing of what a sentence is about.
_COMMON_WORDS = (
    "a about after all also always an and any are as at be been before but by can could default do does "
    "don't each else every first for from has have if in install into is it its last later least less max "
    "maximum may min minimum more most must need needs never no not now of on once only or over per "
    "require requires run set shall should so than that the their then these they this those to under "
    "unless until up use using version wait was when where which while will with within without you your "
    "的了在为是和或之以前后後先再不要必须应该可能请最多少使用运行等待默认超过"
)
_COMMON = frozenset(re.findall(_TOKEN, _COMMON_WORDS))
_STEM_LENGTH = 4
_REACH = 500
"""How far from a mention its command or sentence is read."""
_COMMAND_END = r"(?<!\\)\n|`|\s\|\|?\s|&&|;\s|\$\("
_SENTENCE_END = r"[.!?][*_]*\s|[。！？]"
_LAUNCHER = r"\$|sudo|time|npx|uvx|(?:uv|poetry) run|python3?(?: -m)?|node|(?:ba)?sh|\w+=\S*"
_PROGRAM = rf"(?:(?:{_LAUNCHER}) )*(?!-)(?:\S*/)?(\S+)(?: ([a-z][a-z:-]*)(?!\S))?"
# What may stand before a path or version and leave it the same one: `./`, `${SKILL_DIR}/`, `v`.
_SAME_FOLDER = r"(?i)(?:(?<![\w./])\.|[$<{][\w{-]*(?:skill|basedir)[\w-]*[}>]?)/$"
_VERSION_MARK = r"(?<![\w./-])v$"


class Mention(NamedTuple):
    """A place where a rule has the words. `found.string` is the rule's text, perhaps with more whitespace."""

    rule: Rule
    found: re.Match[str]

    @property
    def before(self) -> str:
        return self.found.string[max(0, self.found.start() - _REACH) : self.found.start()]

    @property
    def after(self) -> str:
        return self.found.string[self.found.end() : self.found.end() + _REACH]

    @property
    def in_code(self) -> bool:
        return self.rule.kind == "code" or not _masked(self.found.string)[slice(*self.found.span())].strip(
            "\0"
        )

    @property
    def command(self) -> str:
        """The simple command around it, if it stands in code."""
        if not self.in_code:
            return ""
        words = self.found[0]
        before, after = _nearest(_COMMAND_END, _quotes_joined(self.before), _quotes_joined(self.after))
        return collapse(words.strip("`") if words.startswith("`") else before + words + after)

    @property
    def program(self) -> tuple[str, ...]:
        """The command's name and subcommand; none for a flag on its own."""
        found = re.match(_PROGRAM, self.command)
        return tuple(filter(None, found.groups())) if found else ()

    @property
    def subject(self) -> set[str]:
        """What the rest of its sentence, or line of code, is about."""
        boundary = _COMMAND_END if self.rule.kind == "code" else _SENTENCE_END
        return _stems(" ".join(_nearest(boundary, self.before, self.after)))

    @property
    def is_prohibited(self) -> bool:
        """By its own clause, as in "Never run `npm install`"."""
        return self.rule.kind != "code" and prohibits(re.split(r"[.;,]\s|[。；，]", self.before)[-1])


def is_fact(old: str) -> bool:
    """Whether the words are particular enough to be looked for elsewhere. "30" and "-f" are not."""
    words = collapse(old).strip("`")
    if re.fullmatch(_QUANTITY, words):
        return not re.fullmatch(r"[\d,]+(?:\.\d+)?", words)
    if re.fullmatch(_SLASH_COMMAND, words):
        return True
    is_phrase = (" " in words and len(words) >= 7) or len(re.findall("[ぁ-鿿]", words)) >= 4
    return is_phrase or (len(words) >= 5 and bool(re.search(rf"{_NAME}|\w-\w", words)))


def mentions(rule: Rule, text: str, old: str) -> list[Mention]:
    """Where the rule's text has the words, and not as part of a longer word, name, path or number."""
    whole = {found.start() for found in quote_pattern(old, whole_words=True).finditer(text)}
    candidates = (Mention(rule, found) for found in quote_pattern(old).finditer(text))
    return [
        mention
        for mention in candidates
        if (mention.found.start() in whole or _has_neutral_prefix(mention, old)) and not _runs_on(mention)
    ]


def _has_neutral_prefix(mention: Mention, old: str) -> bool:
    prefix = _VERSION_MARK if re.match(r"\d+\.\d", old) else _SAME_FOLDER
    ends_there = quote_pattern(old, whole_words=True).match(mention.found[0] + mention.after)
    return bool(old[0].isalnum() and ends_there and re.search(prefix, mention.before[-40:]))


def _runs_on(mention: Mention) -> bool:
    """As `npm test` does in `npm test:e2e`, and `500 ms` in `1,500 ms`."""
    words = mention.found[0]
    return bool(
        (words[-1].isalpha() and re.match(r":[A-Za-z]", mention.after))
        or (words[0].isdigit() and re.fullmatch(r"\d,", mention.before[-2:]))
    )


class Fact:
    """What an edit corrects, going by the mention in the rule that it names."""

    def __init__(self, edit: Replace, source: Mention) -> None:
        self._source = source
        self._old, self._new = collapse(edit.old).strip("`"), collapse(edit.new).strip("`")

    def repeats_in(self, rule: Rule, places: list[Mention], document: Document) -> list[Mention]:
        """Those of another rule's mentions that need the same correction."""
        source, old, new = self._source, self._old, self._new
        extends = old in new
        if not extends and new not in old and new in rule.flat:
            return []  # It contrasts the two.
        warns = is_warning(rule)
        source_warns = is_warning(source.rule) or source.is_prohibited
        places = [place for place in places if (warns or place.is_prohibited) == source_warns]
        if rule.flat == source.rule.flat:
            return places
        if re.match(r"\W|v\d", new):
            # The new words bring a prefix of their own.
            places = [place for place in places if not _has_neutral_prefix(place, old)]
        if extends or not new:
            # Adding to one command, or taking from it, says nothing of another that merely starts alike.
            return [place for place in places if place.command and place.command == source.command]
        if old == source.rule.flat and not source.in_code:
            return []
        return [place for place in places if self.is_meant_by(place, document)]

    def is_meant_by(self, mention: Mention, document: Document) -> bool:
        """Whether the words stand for the same thing there."""
        source, old = self._source, self._old
        if old.startswith("-"):
            programs = self._programs(source, document) | self._programs(mention, document)
            longest = max(programs, key=len, default=())
            return all(longest[: len(program)] == program for program in programs)
        if re.fullmatch(_SLASH_COMMAND, old):
            # The slash command `/review` is not the start of the path `/review/1`.
            return mention.after.startswith("/") == source.after.startswith("/")
        if re.fullmatch(_QUANTITY, old):
            return self._shares_subject(mention)
        if source.in_code:
            return mention.in_code or bool(re.search(_NAME, old))
        return bool(" " not in old and re.search(_NAME, old)) or self._is_same_phrase(mention)

    def _programs(self, mention: Mention, document: Document) -> set[tuple[str, ...]]:
        """A flag on its own may belong to any program that its rule, or else its file, gives it to."""
        if mention.program:
            return {mention.program}
        return _programs_given(self._old, (mention.rule,)) or _programs_given(
            self._old, tuple(document.rules)
        )

    def _is_same_phrase(self, mention: Mention) -> bool:
        old, new = (set(re.findall(_TOKEN, words.lower())) for words in (self._old, self._new))
        if old ^ new <= _COMMON:
            # From "before you commit" to "after you commit" corrects one rule's logic, and no fact.
            return False
        named = _stems(re.sub(_QUANTITY, " ", self._old))
        # "Node 18" and "the staging cluster" say what they are about. "Wait 30 seconds" does not.
        names_its_subject = len(named) >= (1 if re.search(r"\d", self._old) else 2)
        is_one_word = re.fullmatch(r"(?a)[\w-]+", self._old)
        return (names_its_subject and not is_one_word) or self._shares_subject(mention)

    def _shares_subject(self, mention: Mention) -> bool:
        own, other = self._source.subject, mention.subject
        if mention.rule.kind == self._source.rule.kind != "paragraph":
            # Rows, and lines of code, share most of their words even when they are about different things.
            return bool(own and other) and (own <= other or other <= own)
        return bool(own & other)


@lru_cache(maxsize=8)  # Asked once for each mention, and a long rule may have thousands.
def _masked(text: str) -> str:
    return mask_code_spans(text, "\0")


@lru_cache(maxsize=8)
def _programs_given(flag: str, rules: tuple[Rule, ...]) -> set[tuple[str, ...]]:
    holders = (rule for rule in rules if flag in rule.flat)
    return {mention.program for rule in holders for mention in mentions(rule, rule.text, flag)} - {()}


def _quotes_joined(code: str) -> str:
    """An operator inside quotes, as in `--run "a && b"`, ends no command."""
    return re.sub(r""""[^"`\n]*"|'[^'`\n]*'""", lambda quoted: re.sub(r"[&|;]", "+", quoted[0]), code)


def _nearest(boundary: str, before: str, after: str) -> tuple[str, str]:
    return re.split(boundary, before)[-1], re.split(boundary, after)[0]


def _stems(text: str) -> set[str]:
    """The openings of its telling words. In Chinese and Japanese, pairs of characters stand for words."""
    words = [word for word in re.findall(r"[a-z][a-z']+", text.lower()) if word not in _COMMON]
    pairs = [pair for pair in re.findall("(?=([ァ-鿿]{2}))", text) if not set(pair) <= _COMMON]
    return {word[:_STEM_LENGTH] for word in words + pairs}
