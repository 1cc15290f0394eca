import pytest

from tests.run.logs import BODY, FOLDER, SKILL, call, load_skill, read, row, shell
from tests.run.samples import PATH

LINES = SKILL.splitlines(keepends=True)


@pytest.mark.parametrize(
    "command",
    [
        f"cat {PATH}",
        f"cd {FOLDER} && cat SKILL.md",
        "cat SKILL.md",
        "cat /home/ana/SKILL.md",
        "cat $folder/SKILL.md",
        f"nl -ba '{PATH}' | sed -n '1,200p'",
        f"pwd; cat {PATH} 2>/dev/null",
        r'Get-Content -Raw "C:\app\skills\release\SKILL.md"',
        f"python -c \"print(open('{PATH}').read())\"",
    ],
)
def test_printing_a_skill_reads_it(command):
    assert [(load.name, load.evidence) for load in read(shell(command, SKILL)).skills] == [
        ("release", "read")
    ]


@pytest.mark.parametrize(
    "rows",
    [
        shell(f"ls {PATH}", PATH),
        shell("rg --files -g SKILL.md", PATH),
        shell(f"git diff {PATH}", "".join(f"+{line}" for line in LINES)),
        shell("head -3 skills/*/SKILL.md", SKILL),
        shell(f"cat {PATH} | wc -l", "8"),
        shell(f"sed -i s/a/b/ {PATH}"),
        shell(f"cat > {PATH} <<EOF\n{SKILL}EOF"),
        shell(f"cat {PATH}", "cat: SKILL.md: Permission denied", 1),
        shell(f"cat {PATH} || true", f"cat: {PATH}: No such file or directory"),
        load_skill()[:1],
        shell("cat notes", f"Base directory for this skill: {FOLDER}\n\n{BODY}"),
        [row("user", f"What does 'Base directory for this skill: {FOLDER}' mean?")],
        [*call("Write", {"file_path": PATH, "content": SKILL}), *call("Read", {"file_path": PATH}, SKILL)],
    ],
)
def test_listing_writing_or_quoting_a_skill_does_not_load_it(rows):
    assert read(rows).skills == ()


def test_a_failed_load_is_reported_unless_the_skill_loads_later():
    failed = call(
        "Skill", {"skill": "release"}, "<tool_use_error>Unknown skill: release</tool_use_error>", error=True
    )
    assert (read(failed).skills, read(failed).failed_loads) == ((), ("release",))
    assert read([*failed, *load_skill()]).failed_loads == ()


def test_a_skill_opened_to_document_it_is_not_applied():
    opened = call("Read", {"file_path": "/app/skills/deploy/SKILL.md"}, "Deploy.")
    documented = call("Edit", {"file_path": "README.md", "new_string": "The deploy skill deploys."})
    assert [load.name for load in read([*opened, *load_skill()]).skills] == ["deploy", "release"]
    assert [load.name for load in read([*opened, *documented, *load_skill()]).skills] == ["release"]


@pytest.mark.parametrize("prefix", ["{:>6}→", "{}\t", "{}: ", "{:05}| "])
def test_line_numbers_are_removed_from_what_was_seen(prefix):
    numbered = "".join(prefix.format(number) + line for number, line in enumerate(LINES, 1))
    assert read(call("Read", {"file_path": PATH}, numbered)).skills[0].seen("SKILL.md") == SKILL


def test_a_numbered_list_keeps_its_numbers():
    steps = "3. Tag.\n4. Push.\n7. Announce.\n"
    assert read(shell(f"cat {PATH}", steps)).skills[0].seen("SKILL.md") == steps


def test_arguments_are_not_part_of_the_skill():
    assert read(load_skill(f"{BODY}\n\nARGUMENTS: 2.4")).skills[0].seen("SKILL.md") == BODY.strip()


@pytest.mark.parametrize(
    ("spans", "partial"),
    [
        ([(1, 5)], True),
        ([(6, 99)], True),
        ([(1, 5), (6, 99)], False),
        ([(1, 4), (6, 99)], True),
        ([(1, 99)], False),
    ],
)
def test_a_read_is_partial_until_its_pieces_cover_the_file(spans, partial):
    rows = [each for a, b in spans for each in shell(f"sed -n '{a},{b}p' {PATH}", "".join(LINES[a - 1 : b]))]
    assert read(rows).skills[0].is_partial("SKILL.md") is partial


@pytest.mark.parametrize(
    "log",
    [
        f"● Read({PATH})\n  ⎿  Read 8 lines\n",
        f"● Bash(cat {PATH})\n  ⎿  ---\n     name: release\n     … +6 lines\n",
        call("Read", {"file_path": PATH}, ""),
        call("activate_skill", {"name": "release"}, "Skill **release** activated.\n\nIt has:\n\n- notes.md"),
    ],
)
def test_a_summary_is_not_taken_for_the_text_that_the_agent_saw(log):
    assert [(load.name, load.seen("SKILL.md")) for load in read(log).skills] == [("release", None)]


def test_a_forked_skills_steps_are_not_in_the_log():
    run = read(
        call("Skill", {"skill": "release"}, 'Skill "release" completed (forked execution).\n\nResult:\nok')
    )
    assert (run.skills[0].seen("SKILL.md"), run.shows_every_call) == (None, False)


def test_a_truncated_read_is_partial():
    assert (
        read(shell(f"cat {PATH}", f"{SKILL}…900 tokens truncated…\nThe end."))
        .skills[0]
        .is_partial("SKILL.md")
    )


def test_files_in_the_skills_folder_belong_to_it():
    rows = [
        *load_skill(),
        *call("Read", {"file_path": f"{FOLDER}/references/tags.md"}, "Tags."),
        *shell("cat .claude/skills/release/notes.md", "Notes."),
        *shell("cat docs/release/other.md", "Other."),
        *shell("cat release/build.md", "Build."),
    ]
    (load,) = read(rows).skills
    assert load.files == {"SKILL.md": 1, "references/tags.md": 2, "notes.md": 3}
    assert load.seen("references/tags.md") == "Tags."
