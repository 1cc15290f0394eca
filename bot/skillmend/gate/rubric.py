"""Scoring with a model, on darwin-skill's rubric, blind to which version is new."""

from collections.abc import Callable
from importlib.resources import files
from typing import Annotated, Any

import msgspec

from skillmend.errors import SkillmendError
from skillmend.findings import Usage
from skillmend.gate.comparison import Comparison
from skillmend.gate.effect import BodyEdit
from skillmend.judge.model.asking import Model, Section, ask, fill
from skillmend.redact import redact
from skillmend.skill.catalog import Skill
from skillmend.text import clip

TESTS_FILE = "test-prompts.json"
WEIGHTS = {
    "frontmatter": 8,
    "workflow": 15,
    "edge_cases": 10,
    "checkpoints": 7,
    "specificity": 15,
    "resources": 5,
    "architecture": 15,
    "tests": 25,
}
_MAX_TESTS = 3
_MAX_TEST_TEXT = 2000
_MAX_VERSION = 30_000

Mark = Annotated[float, msgspec.Meta(ge=0, le=10)]


class TestPrompt(msgspec.Struct):
    prompt: str
    expected: Any = ""


class Trial(msgspec.Struct):
    responses: list[str]


class Marks(msgspec.Struct):
    frontmatter: Mark
    workflow: Mark
    edge_cases: Mark
    checkpoints: Mark
    specificity: Mark
    resources: Mark
    architecture: Mark
    tests: Mark


class Scores(msgspec.Struct, kw_only=True):
    differences: str = ""
    version_a: Marks
    version_b: Marks


def score_skill(edit: BodyEdit, model: Model, repeats: int, progress: Callable[[str], None]) -> Comparison:
    """Each repeat asks in both orders and takes the mean, which cancels a liking for A or for B."""
    # The base's tests, so that an edit cannot bring the ones that flatter it.
    tests = _read_tests(edit.before)
    versions = _versions(edit)
    usage = Usage()
    responses = {}
    # Sorted by text, so that not even the order of the calls tells which is new.
    for version in sorted(versions):
        responses[version], spent = _try_out(model, version, tests)
        usage += spent

    scores: dict[str, list[float]] = {version: [] for version in versions}
    for repeat in range(1, repeats + 1):
        totals = dict.fromkeys(versions, 0.0)
        for a, b in (sorted(versions), sorted(versions, reverse=True)):
            sections = [Section("version-a", a), Section("version-b", b)]
            sections += [Section("tests", _test_results(tests, responses[a], responses[b]))] if tests else []
            answer, spent = ask(model, fill(files(__package__) / "rubric.md", sections), Scores)
            totals[a] += _total(answer.version_a, bool(tests))
            totals[b] += _total(answer.version_b, bool(tests))
            usage += spent
        for version in versions:
            scores[version].append(round(totals[version] / 2, 4))
        progress(
            f"{edit.after.name}, {repeat} of {repeats}: " + " → ".join(f"{s[-1]:g}" for s in scores.values())
        )
    return Comparison(edit.after.name, model.name, scores[versions[0]], scores[versions[1]], usage)


def _total(marks: Marks, with_tests: bool) -> float:
    """Out of 100, with or without the tests' share."""
    weights = {name: weight for name, weight in WEIGHTS.items() if with_tests or name != "tests"}
    return 10 * float(sum(getattr(marks, name) * weights[name] for name in weights)) / sum(weights.values())


def _read_tests(skill: Skill) -> list[TestPrompt]:
    source = skill.read(TESTS_FILE)
    try:
        return (
            msgspec.json.decode(source.decode("utf-8-sig"), type=list[TestPrompt])[:_MAX_TESTS]
            if source
            else []
        )
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise SkillmendError(
            f"{skill.path(TESTS_FILE)} is not valid: {error}.",
            'Make it a UTF-8 JSON list of objects, each with a "prompt" and an "expected".',
        ) from error


def _try_out(model: Model, version: str, tests: list[TestPrompt]) -> tuple[list[str], Usage]:
    """One version's responses, from a call that sees neither the other version nor what is expected."""
    if not tests:
        return [], Usage()
    sections = [Section("skill", version), *(Section("request", _short(test.prompt)) for test in tests)]
    wrong_count = [f"Give exactly {len(tests)} responses."]
    trial, usage = ask(
        model,
        fill(files(__package__) / "trial.md", sections),
        Trial,
        lambda first: [] if len(first.responses) == len(tests) else wrong_count,
    )
    if len(trial.responses) != len(tests):
        raise SkillmendError(f"{model.name} did not answer each test prompt.", "Use a more capable model.")
    return trial.responses, usage


def _test_results(tests: list[TestPrompt], of_a: list[str], of_b: list[str]) -> str:
    return "\n\n".join(
        f"Request: {_short(test.prompt)}\nExpected: {_short(str(test.expected))}\n"
        f"Response with A: {_short(a)}\nResponse with B: {_short(b)}"
        for test, a, b in zip(tests, of_a, of_b, strict=True)
    )


def _short(text: str) -> str:
    return clip(redact(text), _MAX_TEST_TEXT)


def _versions(edit: BodyEdit) -> tuple[str, str]:
    """SKILL.md and the edited files of each side. Too long a skill loses what is farthest from the edit."""
    names = dict.fromkeys([edit.before.main_file, *edit.files])
    old, new = (
        redact(
            "\n\n".join(
                f"--- {name} ---\n{(side.read(name) or b'').decode(errors='replace')}" for name in names
            )
        )
        for side in (edit.before, edit.after)
    )
    longest = max(len(old), len(new))
    head = _common_start(old, new)
    tail = _common_start(old[head:][::-1], new[head:][::-1])
    context = _MAX_VERSION - (longest - head - tail)
    if old == new:
        raise SkillmendError(
            f"The edit to `{edit.after.name}` changes only values that are kept from a model.",
            "Score it with a command instead.",
        )
    if context < 0:
        raise SkillmendError(
            f"The edit to `{edit.after.name}` spans over {_MAX_VERSION:,} characters, too many for a model.",
            "Split it, or score it with a command.",
        )
    kept_head = min(head, max(context // 2, context - tail))
    start, cut = head - kept_head, tail - min(tail, context - kept_head)

    def window(text: str) -> str:
        return "[cut]\n" * bool(start) + text[start : len(text) - cut] + "\n[cut]" * bool(cut)

    return window(old), window(new)


def _common_start(one: str, other: str) -> int:
    differences = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))
