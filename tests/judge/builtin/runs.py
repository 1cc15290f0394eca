"""Small runs for the built-in judge, written as Claude Code sessions and read by the real reader."""

import json
from dataclasses import dataclass, field

from skillmend.judge.applied import build_case
from skillmend.judge.builtin import BuiltinJudge
from skillmend.judge.verify import verify
from skillmend.run.load import Source, read_runs
from skillmend.skill.catalog import Catalog
from tests.support import tree_of


def ok(command, output="done"):
    return ("Bash", {"command": command}, output, False)


def bad(command, output, code=1):
    return ("Bash", {"command": command}, f"Exit code {code}\n{output}", True)


def within(folder, step):
    """The step as a call that names its working folder."""
    tool, arguments, *result = step
    return (tool, {**arguments, "workdir": folder}, *result)


def write(path):
    return ("Write", {"file_path": f"/srv/app/{path}", "content": "x"}, "File created successfully", False)


def user(text):
    return text


@dataclass
class Scenario:
    skill: str
    steps: list
    outcome: str | None = "failure"
    task: str = "Please get on with it."
    report: str = ""
    files: dict = field(default_factory=dict)
    seen: str | None = None
    """The skill as the agent saw it, if that differs from the repository's."""

    def case(self, rename=lambda text: text):
        files = {"SKILL.md": f"---\nname: demo\ndescription: d\n---\n\n{self.skill}", **self.files}
        tree = tree_of({f"skills/demo/{path}": rename(text) for path, text in files.items()})
        log = Source("run.jsonl", rename(self._log()).encode())
        [run] = read_runs([log], report=rename(self.report), outcome=self.outcome)
        return build_case(run, Catalog(tree, "skills"))[0]

    def verdict(self, rename=lambda text: text):
        case = self.case(rename)
        return verify(case, BuiltinJudge().judge(case))

    def _log(self):
        body = f"Base directory for this skill: /srv/app/.claude/skills/demo\n\n{self.seen or self.skill}"
        rows = [_row("user", self.task)]
        for number, step in enumerate(
            [("Skill", {"skill": "demo"}, "Launching skill: demo", False), *self.steps]
        ):
            if isinstance(step, str):
                rows.append(_row("user", step))
                continue
            tool, arguments, output, is_error = step
            call = {"type": "tool_use", "id": f"t{number}", "name": tool, "input": arguments}
            result = {
                "type": "tool_result",
                "tool_use_id": f"t{number}",
                "content": output,
                "is_error": is_error,
            }
            rows += [_row("assistant", [call]), _row("user", [result])]
            if tool == "Skill":
                rows.append({**_row("user", [{"type": "text", "text": body}]), "isMeta": True})
        return "\n".join(json.dumps(row, ensure_ascii=False) for row in rows)


def _row(role, content):
    return {"type": role, "sessionId": "s", "message": {"role": role, "content": content}}
