"""A sample skill, and shortcuts for editing and linting it."""

from skillmend.config import Settings
from skillmend.evolve import evolve
from skillmend.lint import lint
from skillmend.signal import Kind
from skillmend.skill.catalog import Catalog
from skillmend.tree import FileChange
from tests.support import skill_of, tree_of

PATH = "skills/demo/SKILL.md"
SKILL = """---
name: demo
description: Ship a release.
---

# Release

## Steps

1. Run the tests. Never push to main.
2. Build it:

   ```sh
   make dist --fast
   ./sign dist/app.tar \\
     --key prod
   ```

3. Upload with `ship --env prod`.

## Limits

Never:

- Delete a tag.
- Skip the review.

| Region | Host |
|---|---|
| EU | eu.example.com |

> Ask before a major release.

## Common mistakes

- Ship on a Friday.
"""
APPENDIX = "\n## ⚠️ Execution reminders\n\n"


def reminder(quote="Run the tests.", scenario="Releasing", slip="It went ahead untested."):
    return f'- **{scenario}**: "{quote}" must not be skipped. Common slip: {slip}\n'


def remind(quote, number=1, scenario="Releasing", slip="It went ahead untested."):
    return f"remind: rule {number} '{quote}' must not be skipped in {scenario}. What happened: {slip}"


def finding_for(source, feedback, files=None, settings=None, **options):
    skill = skill_of(source, files=files)
    return evolve(Catalog(skill.tree), skill, feedback, settings or Settings(), **options)


def evolved(source, feedback, **options):
    finding = finding_for(source, feedback, **options)
    assert finding.change, finding.reason
    return finding.change.files[PATH].decode()


def held(source, feedback, **options):
    finding = finding_for(source, feedback, **options)
    assert not finding.change, finding.change.diff
    return finding.reason


def violations(before, after, kind=None, **settings):
    """Each side is the text of SKILL.md, or a dict of files."""
    old, new = (side if isinstance(side, dict) else {PATH: side} for side in (before, after))
    changes = [
        FileChange(path, "100644" if path in old else None, "100644" if path in new else None)
        for path in sorted({*old, *new})
        if old.get(path) != new.get(path)
    ]
    return lint(tree_of(old), tree_of(new), changes, kind and Kind(kind), Settings(**settings))


def names(*args, **settings):
    return sorted({violation.name for violation in violations(*args, **settings)})
