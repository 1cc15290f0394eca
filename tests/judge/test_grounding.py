import pytest

from skillmend.judge.grounding import terms_of, ungrounded

RUN = [
    "cd docs && ls conf\nsite.toml",
    "tool --help\nusage: tool {format,check} --force-with-lease",
    "make -j8 check",
    "curl https://api.corp.io/v2/items/41",
    "cp wiki.db backups/2026-01-02/wiki.db",
]


@pytest.mark.parametrize(
    "fix",
    [
        "Read and/or write the input/output, in km/h - twice.",
        "Run `tool format`, then `make -j<jobs> check`.",
        "The settings are in `docs/conf/site.toml`.",
        "Copy it to `backups/<date>/wiki.db`.",
        "Fetch https://api.corp.io/v2/items/{id}.",
        "先运行`make check`，再看 docs/conf/site.toml。",
        "```python\nlookup = users.set_index(key)\nratio = total/count\n```",
        "```bash\n# build everything first\nmake check\n```",
    ],
)
def test_prose_placeholders_and_what_the_run_shows_are_grounded(fix):
    assert ungrounded(terms_of(fix), RUN) == []


@pytest.mark.parametrize(
    ("fix", "term"),
    [
        ("Pass --force.", "--force"),
        ("Run `make check -k`.", "-k"),
        ("Run `make format`.", "make format"),
        ("Run `make check | shred now`.", "shred now"),
        ("Run `make -j$(nproc)`.", "nproc"),
        ("Edit ~/.toolrc first.", "~/.toolrc"),
        ("Edit `tool.yaml` first.", "tool.yaml"),
        ("Fetch https://api.corp.io/v3/items.", "https://api.corp.io/v3/items"),
        ("Fetch https://api.corp.i first.", "https://api.corp.i"),
        ("```python\nopen('/etc/passwd')\n```", "/etc/passwd"),
    ],
)
def test_an_invented_term_is_named(fix, term):
    assert ungrounded(terms_of(fix), RUN) == [term]
