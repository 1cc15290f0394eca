import pytest

from skillmend.errors import SkillmendError
from skillmend.github.issues import COMMENT_MARKER, file_report, keep_comment, keep_digest
from skillmend.github.markdown import paragraphs, section
from tests.github.fake import BOT


@pytest.mark.parametrize(
    ("login", "may_label", "may_command"),
    [("maria", True, True), ("wen", True, True), ("tariq", True, False), ("otto", False, False)],
)
def test_roles_tell_triage_from_read_and_write(github, login, may_label, may_command):
    assert github.client().has_role(login, "triage") is may_label
    assert github.client().has_role(login, "write") is may_command


def test_a_report_is_filed_and_labelled(github):
    url = file_report(github.client(), "It worked", "The run.", "success")

    assert url == github.repo.issues[1]["html_url"]
    assert [label["name"] for label in github.repo.issues[1]["labels"]] == ["skillmend:succeeded"]


def test_a_reporter_who_may_not_label_is_told_whom_to_ask(github):
    github.tokens["personal"] = "otto"

    with pytest.raises(SkillmendError, match=r"Filed .*/issues/1, .*Ask a maintainer"):
        file_report(github.client(token="personal"), "It failed", "The run.", None)


@pytest.mark.parametrize("login", [BOT, "wen"])
def test_the_comment_is_edited_in_place_and_a_forged_one_is_ignored(github, login):
    github.tokens["mine"] = login
    github.repo.open_issue()
    github.repo.comment(1, f"{COMMENT_MARKER}\nforged", "otto")

    keep_comment(github.client(token="mine"), 1, section("findings", "first"))
    keep_comment(github.client(token="mine"), 1, section("request", "kept"))
    keep_comment(github.client(token="mine"), 1, section("findings", "second"))

    forged, own = github.repo.comments
    assert forged["body"] == f"{COMMENT_MARKER}\nforged"
    assert own["body"] == paragraphs(
        COMMENT_MARKER, section("findings", "second"), section("request", "kept")
    )


def test_comments_from_two_runs_at_once_become_one(github):
    github.repo.open_issue()
    for _ in range(2):
        github.repo.comment(1, f"{COMMENT_MARKER}\nold", BOT)

    keep_comment(github.client(), 1, section("findings", "new"))

    assert ["new" in one["body"] for one in github.repo.comments] == [True]


def test_only_news_opens_or_reopens_the_digest(github):
    keep_digest(github.client(), "Digest", "quiet", needs_attention=False)
    assert github.repo.issues == {}
    keep_digest(github.client(), "Digest", "news", needs_attention=True)
    github.repo.close(1)

    keep_digest(github.client(), "Digest", "quiet", needs_attention=False)
    assert github.repo.issues[1]["state"] == "closed"
    keep_digest(github.client(), "Digest", "more news", needs_attention=True)

    (digest,) = github.repo.issues.values()
    assert (digest["state"], digest["body"].splitlines()[1]) == ("open", "more news")
