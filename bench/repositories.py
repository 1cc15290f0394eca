"""Generated repositories. The branch `lapse` adds a reminder, and `defect` fixes a rule."""

import random
from pathlib import Path

from bench.logs import SKILL
from tests.skills import APPENDIX, reminder
from tests.support import Repo

PATH = "skills/release/SKILL.md"
EXAMPLES = Path(__file__).parents[1] / "examples"
_WORDS = (
    "check",
    "the",
    "build",
    "before",
    "each",
    "release",
    "and",
    "never",
    "skip",
    "`make all`",
    "review",
)


def prose(size: int, seed: int) -> str:
    """Sections of steps, commands and tables, as dense in rules as real skills are."""
    chance = random.Random(seed)

    def sentence() -> str:
        return " ".join(chance.choices(_WORDS, k=chance.randint(6, 24))).capitalize() + "."

    sections, written = [], 0
    while written < size:
        number = len(sections)
        steps = "".join(f"{step}. {sentence()}\n" for step in range(1, 5))
        code = f"```sh\ntool-{number} run --job {number}\ntool-{number} status\n```\n"
        table = f"| Case | Action |\n|---|---|\n| a | {sentence()} |\n| b | {sentence()} |\n"
        sections.append(
            "\n".join([f"\n## Part {number}\n", f"{sentence()} {sentence()}\n", steps, code, table])
        )
        written += len(sections[-1])
    return "".join(sections)


def repository(root: Path, skills: int, skill_bytes: int = 7_000) -> Path:
    repo, source = Repo(root), SKILL + prose(skill_bytes, 0)
    bodies = [prose(7_000, seed) for seed in range(1, 20)]
    others = {
        f"skills/other-{number}/SKILL.md": f"---\nname: other-{number}\n---\n{bodies[number % len(bodies)]}"
        for number in range(skills - 2)
    }
    example = "skills/publish-docs/SKILL.md"
    repo.commit("Add skills", {**others, PATH: source, example: (EXAMPLES / example).read_text()})
    edits = {
        "lapse": source + APPENDIX + reminder("Publish with `shipit publish`."),
        "defect": source.replace("--prod", "--production"),
    }
    for branch, edited in edits.items():
        repo.git("switch", "--quiet", "--create", branch, "main")
        repo.commit(f"Add a {branch}", {PATH: edited})
    repo.git("switch", "--quiet", "main")
    return root
