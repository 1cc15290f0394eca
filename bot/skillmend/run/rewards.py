"""A run's outcome, where a grader recorded one. An agent's own "success" only means that it stopped."""

import posixpath
from collections.abc import Mapping

from skillmend.run.record import Outcome, Record
from skillmend.run.rows import as_utf8
from skillmend.run.values import Json, at, decode, each, first, string, text_of

VERDICT_FILES = ("reward.txt", "reward.json", "result.json", "ctrf.json", "test-stdout.txt")

Verdict = tuple[Outcome | None, str]
"""The outcome, and the verifier's words."""

_WORDS: dict[str, Outcome] = {
    "failure": "failure",
    "failed": "failure",
    "fail": "failure",
    "success": "success",
    "succeeded": "success",
    "passed": "success",
    "pass": "success",
}


def graded_folder(path: str) -> str:
    """The folder whose runs a verdict file speaks for."""
    folder = posixpath.dirname(path)
    return posixpath.dirname(folder) if posixpath.basename(folder) == "verifier" else folder


def read_verdict(files: Mapping[str, bytes]) -> Verdict:
    """What these files, by name, say together."""
    texts = {name: as_utf8(data) for name, data in files.items()}
    reward, rewards, result, report = (decode(texts.get(name, b"")) for name in VERDICT_FILES[:4])
    tests = each(report, "results", "tests")
    failures = [test for test in tests if at(test, "status") == "failed"]
    scores = (reward, rewards, at(result, "verifier_result", "rewards"), not failures if tests else None)
    lines = [
        f"FAILED {string(test, 'name')}: {text_of(first(test, 'message', 'trace'))}" for test in failures
    ]
    if exception := at(result, "exception_info"):
        lines.append(f"{string(exception, 'exception_type')}: {string(exception, 'exception_message')}")
    lines.append(texts.get("test-stdout.txt", b"").decode(errors="replace"))
    return next(filter(None, map(_outcome, scores)), None), "\n".join(lines).strip()


def read_labels(record: Record, document: Json) -> None:
    """The fields that a harness may add to a run that it saves as one JSON document."""
    record.outcome = _WORDS.get(string(document, "outcome").lower()) or _outcome(at(document, "reward"))
    record.verifier = text_of(at(document, "verifier"))
    named = at(document, "applied_skills")
    record.named_skills = [
        name for skill in each(named) or [named] if (name := string(skill) or string(skill, "name"))
    ]


def _outcome(score: Json) -> Outcome | None:
    """Anything short of full marks is a failure."""
    if isinstance(score, dict):
        score = score.get("reward", next(iter(score.values())) if len(score) == 1 else None)
    if not isinstance(score, int | float):
        return None
    return "success" if score >= 1 else "failure"
