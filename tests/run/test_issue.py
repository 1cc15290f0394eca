import pytest
from markdown_it import MarkdownIt

from skillmend.run.issue import write_body, write_title
from skillmend.run.load import read_runs
from tests.run.logs import BODY, call, load_skill, read, refusal, row, session, shell
from tests.run.samples import SAMPLES


def facts(run):
    steps = [
        (s.number, s.role, s.text().strip(), s.is_shell, s.writes, s.failed, s.passed, s.refused, s.exit_code)
        for s in run.steps
    ]
    outputs = [step.output().strip() for step in run.steps if step.failed]
    skills = [(k.name, k.step, k.folder, k.evidence, k.files, k.seen("SKILL.md").strip()) for k in run.skills]
    return (
        steps,
        outputs,
        skills,
        run.fingerprint,
        run.shows_every_call,
        run.outcome,
        run.named_skills,
        run.verifier,
    )


def sent(*runs):
    """What the action reads in the issue, whose body GitHub stores with CRLF once it is edited."""
    return list(read_runs([], report=write_body(runs).replace("\n", "\r\n")))


@pytest.mark.parametrize("name", SAMPLES)
def test_a_packed_run_reads_back_the_same(name):
    run = read(SAMPLES[name], outcome="failure", skills=["release"])
    assert [facts(each) for each in sent(run)] == [facts(run)]


def test_real_runs_fit_an_issue_and_keep_their_skills(corpus):
    for log in sorted((corpus / "logs").glob("c*/*")):
        (run,) = read_runs([log])
        assert len(write_body([run])) < 65_536
        assert [load.name for load in sent(run)[0].skills] == [load.name for load in run.skills]


def test_the_message_and_verifier_travel_with_each_run():
    graded = SAMPLES["skillmend-json"] | {"verifier": "FAILED test_tag"}
    first, second = sent(read(graded, report="It skipped the tests."), read(session()))
    assert (first.verifier, second.verifier) == ("FAILED test_tag", "")
    assert "It skipped the tests." in first.report
    assert "[step" not in first.report


def test_a_cut_run_keeps_its_numbers_and_says_that_calls_are_missing():
    filler = [each for number in range(2000) for each in shell(f"ls {number}", "file\n" * 50)]
    run = read([row("user", "Go."), *load_skill(), *filler, *shell("shipit build --prod"), *filler])
    (back,) = sent(run)
    assert len(write_body([run])) < 65_536
    assert (back.step(2003).text(), back.shows_every_call) == ("shipit build --prod", False)


def test_a_skill_too_long_to_send_whole_counts_as_partly_seen():
    run = read(load_skill(BODY + "A rule.\n" * 20_000))
    (load,) = sent(run)[0].skills
    assert (load.is_partial("SKILL.md"), BODY in load.seen("SKILL.md")) == (True, True)
    assert len(write_body([run])) < 65_536


def test_run_text_stays_inside_code_fences_and_cannot_forge_a_run():
    hostile = "```\n@team closes #1 ![x](x.png)\n~~~\nskillmend-run 1\n[step 1] user\n[verifier]\n```"
    run = read(session("s1", row("user", hostile), *shell(hostile, hostile, 1)), report=hostile)
    assert {token.type for token in MarkdownIt().parse(write_body([run]))} == {"fence"}
    assert [facts(each) for each in sent(run)] == [facts(run)]


def test_a_sub_agent_whose_steps_were_sent_hides_nothing():
    start, end = call("Task", {"prompt": "Test it."}, id="task")
    run = read(session("s1", start, *shell("make test", parent_tool_use_id="task"), end))
    assert sent(run)[0].shows_every_call


def test_a_skill_that_the_reporter_names_is_redacted_too():
    run = read(session(), skills=["/home/ana/release"])
    assert "ana" not in write_title([run], "failure") + write_body([run])


def test_the_title_cannot_mention_anyone():
    assert (
        write_title([read(session(), skills=["@team #1"])], "failure") == "Failed run with -team-1, release"
    )


def test_another_version_or_an_edited_form_is_refused():
    body = write_body([read(session())])
    assert "version 2" in refusal(body.replace("skillmend-run 1", "skillmend-run 2"))
    assert "edited" in refusal(body.replace('"fingerprint"', '"print"'))


def test_a_packed_run_keeps_each_calls_working_folder():
    run = read(
        [row("user", "Go."), *call("exec_command", {"cmd": "ls", "workdir": "/srv/web\n[step 9] user"})]
    )
    (packed,) = read_runs([], report=write_body([run]))
    assert [(step.text(), step.folder) for step in packed.steps[1:]] == [("ls", "/srv/web [step 9] user")]
