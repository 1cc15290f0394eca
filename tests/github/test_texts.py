"""What a maintainer reads."""

import json
import re
from string import Formatter

import pytest
from msgspec.structs import replace

from skillmend.findings import Findings
from skillmend.github.markdown import sections
from skillmend.github.wording import phrases
from skillmend.signal import Evidence, declared_by_body
from tests.github.test_markdown import PLANTED, assert_inert_as_plain_text, live_parts
from tests.github.world import FIXES, REMINDERS, SETTINGS, SKILL, SOURCE, example


def test_every_phrase_has_both_languages_with_the_same_fields():
    for key, phrase in phrases().items():
        english, chinese = (
            {part[1] for part in Formatter().parse(phrase[one])} - {None} for one in ("en", "zh")
        )
        assert english == chinese, key


def test_the_body_has_all_that_a_decision_needs(world):
    world.report(example("defect"))

    body = world.pulls[0]["body"]
    for part in (
        "**Skill defect** in `publish-docs`, rule 5",
        "Seen in 1 run.",
        "Judge: `builtin`",
        f"{SKILL}:",
        "+   sitegen build --strict --site-dir public",
        "unrecognized arguments: --out",
        "Why a defect, not a lapse",
        "Close to reject",
    ):
        assert part in body


def test_the_rule_is_quoted_apart_only_if_the_diff_does_not_show_it(world):
    world.report(example("defect"))
    world.publish(world.finding(REMINDERS[1]))

    defect, lapse = (pull["body"] for pull in world.pulls)
    in_view = defect.partition("<details>")[0]
    assert in_view.count("sitegen build --strict --out public") == 1
    assert world.finding(REMINDERS[1]).signal.rule.text in lapse


def test_the_texts_follow_the_language_setting(world):
    world.repo.commit({SETTINGS: 'language = "zh"'})

    issue, quiet = world.report(example("lapse")), world.report(example("flaky"))

    assert "关闭即拒绝" in world.pulls[0]["body"]
    assert "/skillmend publish-docs 修正: 第3条" in world.pulls[0]["body"]
    assert "已提交" in world.said(issue)
    assert "无需改动" in world.said(quiet)


def test_planted_run_text_stays_text_everywhere(world):
    planted = "\n```\n".join(PLANTED)
    chunks = ["\n```\n".join(PLANTED[start : start + 4]) for start in range(0, len(PLANTED), 4)]
    log = example(
        "defect", ("usage: sitegen build [options]\\nsitegen", json.dumps(planted)[1:-1] + "\\nsitegen")
    )
    world.judge_with(lambda signal: replace(signal, why=planted))
    issue = world.file(log)

    result = world.label(issue)
    world.publish(
        world.finding(FIXES[0], evidence=tuple(Evidence(1, chunk) for chunk in chunks), judge=planted)
    )

    first, second = world.pulls
    assert "tracker.example" in first["body"]
    assert "tracker.example" in second["body"]
    for text in (first["body"], second["body"], world.said(issue), result.summary):
        kinds, outside = live_parts(text)
        assert not kinds & {"image", "link_open", "html_inline"}
        assert not re.search(r"@\w|tracker", outside)
        assert_inert_as_plain_text(text)
    for pull in world.pulls:
        assert [declared.kind.value for declared in declared_by_body(pull["body"])] == ["defect"]
        assert (
            sections(pull["body"])["proposal"]
            == pull["body"][pull["body"].index("<!-- skillmend:proposal") :]
        )
        assert_inert_as_plain_text(world.repo.git("log", "-1", "--format=%B", pull["head"]["sha"]))
    assert not re.search(r"(?m)^\s*::|##\[", result.output)


@pytest.mark.parametrize("filler", ["`", "<"])
def test_huge_findings_stay_within_githubs_limits(world, filler, monkeypatch):
    huge = {"why": filler * 3000, "evidence": (Evidence(1, filler * 3000),) * 12}
    held = [world.finding(f"add: Rule {n}.", hold=filler * 3000, **huge) for n in range(12)]
    findings = (world.finding(FIXES[0], **huge), *held)
    notes = tuple(f"{n} {filler * 2000}" for n in range(100))
    monkeypatch.setattr(
        "skillmend.github.jobs.reflect",
        lambda *_, **__: Findings(findings=findings, notes=notes, errors=notes, runs=1),
    )

    issue = world.report(example("defect"))

    assert len(world.pulls) == 1
    assert re.search(r"and \d+ more", world.said(issue))


def test_a_lapse_is_decided_without_its_diff(world):
    world.repo.commit({SKILL: SOURCE.rstrip()})
    finding = world.finding(REMINDERS[1])
    world.publish(finding)

    (pull,) = world.pulls
    in_view = pull["body"].partition("<details>")[0]
    quote = re.search(r'"(.+)" must not be skipped', world.text_of(pull))[1]
    assert "add a reminder for rule 8" in pull["title"]
    assert "```" not in in_view
    assert f"> {finding.signal.rule.text}" in in_view
    assert f'> Replies: "{quote}" must not be skipped. Common slip: said nothing' in in_view
    assert f"fix: rule 8 '{quote}' → <fill this in>" in pull["body"]


@pytest.mark.parametrize(
    ("fields", "says"), [({"edit": None}, "→ <请填写>\n"), ({"may_be_random": True}, "暂缓。仅凭一次运行")]
)
def test_a_held_finding_shows_its_rule_error_and_reason_in_its_language(world, fields, says):
    world.repo.commit({SETTINGS: 'language = "zh"'})
    world.judge_with(lambda signal: replace(signal, **fields))

    in_view = world.said(world.report(example("defect"))).partition("<details>")[0]

    assert re.search("暂缓。[一-鿿]", in_view)
    for part in (says, "> sitegen build --strict --out public", "第 4 步", "unrecognized arguments"):
        assert part in in_view


def test_a_failure_is_framed_in_the_language_of_the_named_skill(world):
    world.repo.commit({"skills/zh/SKILL.md": "# 提交\n\n提交之前先运行测试，确认全部通过。\n"})
    issue = world.home.open_issue("### Skill\n\nzh")

    world.label(issue, status=2)

    assert "**skillmend 未能完成**。没有可读取的运行：此议题中未找到运行轨迹。请附上" in world.said(issue)


def test_chinese_is_spaced_one_way():
    badly = r"。\*\*|：\*\*(?!\{name)|[。：] | [。：]|第\{|\}[步条]"
    assert [key for key, phrase in phrases().items() if re.search(badly, phrase["zh"])] == []


def test_the_steps_of_an_issues_own_text_are_said_to_be_from_that_issue(world):
    command = "$ sitegen build --strict {} public\n"
    session = (
        f"{command.format('--out')}error: unrecognized arguments: --out\n{command.format('--site-dir')}Built."
    )
    world.label(
        world.home.open_issue(f"### Skill\n\npublish-docs\n\n### What happened\n\n```\n{session}\n```")
    )

    world.report(example("defect"))

    assert "The steps below are from `issue 1`." in world.pulls[0]["body"]
