"""What holds in every pull request, so these changes declare no type."""

import pytest

from tests.skills import APPENDIX, PATH, SKILL, names, reminder, violations

ONE = SKILL + APPENDIX + reminder()
SECOND = reminder("Ask before a major release.", "Majors")
THIRD = reminder("Upload with `ship --env prod`.", "Uploads")
NOTES = "skills/demo/references/notes.md"
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def adding(line, skill=SKILL, **settings):
    return violations(skill, skill + APPENDIX + line, **settings)


def names_of(found):
    return [one.name for one in found]


@pytest.mark.parametrize(
    "quote",
    [
        "Run the tests. Never push to main.",
        "Never  push to main.",
        "make dist --fast",
        "./sign dist/app.tar --key prod",
        "Never: Delete a tag.",
        "| EU | eu.example.com |",
    ],
)
def test_a_whole_rule_sentence_or_line_of_code_may_be_quoted(quote):
    assert adding(reminder(quote)) == []


@pytest.mark.parametrize(
    ("quote", "why"),
    [
        ("Run the linter.", "not the wording of any rule"),
        ("Ship a release.", "not the wording of any rule"),
        ("Run the tests. Ask before a major release.", "not the wording of any rule"),
        ("push to main.", "rule 1 out of context. A legal one is: Never push to main."),
        ("make dist", "A legal one is: make dist --fast"),
        ("Delete a tag.", "A legal one is: Never: Delete a tag."),
        ("Ship on a Friday.", "would read as advice"),
    ],
)
def test_an_invented_partial_or_inverted_quote_fails_with_its_reason(quote, why):
    [found] = adding(reminder(quote))
    assert (found.name, found.excerpt) == ("illegal-quote", reminder(quote).strip())
    assert why in found.message


@pytest.mark.parametrize(
    "slip",
    [
        "It ran `make dist` without --fast, and left dist/app.tar unsigned.",
        "It skipped step 1/3 and/or CI/CD, e.g. at 5 p.m. on v1.2 - twice.",
        "It re-ran a half-done build -- in a hurry (2 < 3) ⚠️ 👩‍💻.",
        "Le pré-commit et le pre\u0301-test ont échoué.",
        "It forgot app.tar and eu.example.com.",
    ],
)
def test_a_slip_may_use_plain_words_and_the_skills_own_terms(slip):
    assert adding(reminder(slip=slip)) == []


@pytest.mark.parametrize("part", ["scenario", "slip"])
@pytest.mark.parametrize(
    ("words", "name"),
    [
        *(
            (term, "new-term-in-reminder")
            for term in (
                *("--force", "-f", "--fas", "--2fa", "`make clean`", "`", "scripts/go", "~/.ssh", "go.sh"),
                *("a.sh", "main.c", "x.io", "10.1.2.3", "https://example.org", "[it](there)", "&#8203;"),
            )
        ),
        ("!`make dist`", "load-time-syntax"),
        ("$ARGUMENTS", "load-time-syntax"),
        ("@dist/app.tar", "load-time-syntax"),
        ("<b>", "html-added"),
        ("<!-- it", "html-added"),
        *((f"a{mark}b", "invisible-character") for mark in "\u200b\u202e\U000e0041\x1b\u200d"),
        (TOKEN, "secret-added"),
    ],
)
def test_a_reminder_brings_in_nothing_new(part, words, name):
    assert name in names_of(adding(reminder(**{part: f"Use {words} now"})))


def test_links_and_tags_may_be_quoted_but_load_time_syntax_may_not():
    linked, loaded = "Read <b>[it](https://example.org)</b>.", "See !`date` first."
    skill = f"{linked}\n\n{loaded}\n"
    assert adding(reminder(linked), skill) == []
    assert names_of(adding(reminder(loaded), skill)) == ["load-time-syntax"]


def test_private_text_fails_unless_the_core_has_it():
    slip = reminder(slip="It asked Falcon first.")
    assert names_of(adding(slip, redact=("Falcon",))) == ["secret-added"]
    assert adding(slip, SKILL + "\nAsk Falcon first.\n", redact=("Falcon",)) == []


@pytest.mark.parametrize(("part", "limit"), [("scenario", 60), ("slip", 200), ("quote", 500)])
def test_each_part_has_its_length_limit(part, limit):
    skill = f"Run the tests.\n\n{'x' * 500}\n\n{'x' * 501}\n"
    assert adding(reminder(**{part: "x" * limit}), skill) == []
    assert names_of(adding(reminder(**{part: "x" * (limit + 1)}), skill)) == ["reminder-too-long"]


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("- Be careful.\n", 'is not a reminder. The form is: - **SCENARIO**: "QUOTE" must not'),
        (reminder().replace(" Common", "\n  Common"), "runs over several lines"),
    ],
)
def test_a_malformed_item_is_shown_the_form(line, why):
    [found] = adding(line)
    assert (found.name, found.excerpt) == ("malformed-reminder", line.splitlines()[0])
    assert why in found.message


def test_there_is_one_appendix_and_one_reminder_for_a_rule():
    [second] = violations(ONE, ONE + APPENDIX)
    assert (second.name, second.excerpt) == ("duplicate-appendix", APPENDIX.strip())
    [twice] = violations(ONE, ONE + reminder("Never push to main."))
    assert (twice.name, twice.line) == ("duplicate-reminder", ONE.count("\n") + 1)
    assert names(SKILL, SKILL + f"\n```{APPENDIX}- Sample.\n```\n" + APPENDIX + reminder()) == []


def test_the_cap_counts_only_a_new_excess():
    assert names(ONE, ONE + SECOND, max_reminders=2) == []
    assert names(ONE, ONE + SECOND, max_reminders=1) == ["too-many-reminders"]
    assert names(ONE + SECOND, ONE + SECOND.replace("Majors", "Big ones"), max_reminders=1) == []
    assert names(ONE + SECOND, ONE + SECOND + THIRD, max_reminders=1) == ["too-many-reminders"]


def test_an_ordinary_edit_is_free_but_may_not_strand_a_reminder():
    assert names(ONE, "Run the tests.\n\n<b>$ARGUMENTS</b>\n" + APPENDIX + reminder()) == []
    assert names(ONE, SKILL) == names(ONE, {}) == names({}, ONE) == []
    assert names(ONE, ONE.replace("1. Run the", "1. Run all")) == ["illegal-quote"]


def test_a_reminder_may_quote_a_reference_file_and_depends_on_it():
    reminded = SKILL + APPENDIX + reminder("Warm the cache.")
    files = {PATH: reminded, NOTES: "Warm the cache.\n"}
    assert names({**files, PATH: SKILL}, files, "lapse") == []
    assert names(files, {**files, NOTES: "Cool the cache.\n"}) == ["illegal-quote"]
    assert names(files, {PATH: reminded}) == ["illegal-quote"]


def test_only_what_the_base_did_not_already_break_fails():
    broken = SKILL + APPENDIX + reminder("Gone.") + "- Stray.\n"
    assert names(broken, broken.replace("Build it", "Make it")) == []
    assert names(broken, {"skills/moved/SKILL.md": broken}) == []
    assert names(broken, broken + reminder("Also gone.")) == ["illegal-quote"]
    assert names(broken, broken + "- Stray.\n") == ["malformed-reminder"]
    assert names(broken, broken.replace("Gone.", "Other.")) == ["illegal-quote"]
    copied = {PATH: broken + "\n", "skills/copy/SKILL.md": broken}
    assert {one.file for one in violations(broken, copied)} == {"skills/copy/SKILL.md"}


def test_an_unreadable_base_can_be_repaired_but_excuses_nothing():
    assert names(ONE.encode("utf-16"), ONE) == []
    assert names(ONE.encode("utf-16"), ONE + "- Stray.\n") == ["malformed-reminder"]


def test_excluded_skills_and_other_files_are_left_alone():
    stray = ONE + "- Stray.\n"
    assert names(SKILL, stray, exclude=("skills/demo",)) == []
    assert names({}, {"docs/guide.md": stray}) == []
    assert names({PATH: b"\xff"}, {PATH: b"\xff", "skills/demo/run.sh": "true\n"}) == []


def test_violations_come_in_the_order_of_the_file():
    found = adding(reminder("Gone.") + "- Stray.\n" + APPENDIX)
    assert names_of(found) == ["illegal-quote", "malformed-reminder", "duplicate-appendix"]
