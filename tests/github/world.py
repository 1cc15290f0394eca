"""A team's repository on the fake GitHub, and the workflow that runs `skillmend action` in it."""

import itertools
import json
from pathlib import Path

from msgspec.structs import replace

from skillmend.config import Settings
from skillmend.evolve import evolve
from skillmend.findings import Findings
from skillmend.github.ledger import Origin
from skillmend.github.ledger_store import Store
from skillmend.github.payloads import Repository
from skillmend.github.publish import Audience, publish
from skillmend.github.survey import Target
from skillmend.github.tip import Tip
from skillmend.judge.builtin import BuiltinJudge
from skillmend.mend import decide
from skillmend.signal import Evidence
from skillmend.skill.catalog import Catalog
from tests.github.fake import TOKEN
from tests.support import tree_of

EXAMPLES = Path(__file__).parents[2] / "examples"
SKILL = "skills/publish-docs/SKILL.md"
SOURCE = (EXAMPLES / SKILL).read_text()
SETTINGS = ".github/skillmend.toml"


# Each edits another rule, and no two touch.
FIXES = [
    "fix: rule 3 'api-pages' → api-docs",
    "fix: rule 5 '--out' → --site-dir",
    "fix: rule 7 '--version' → --release",
    "fix: rule 10 'sitegen serve' → sitegen preview",
]
REMINDERS = [
    "remind: rule 3 'make api-pages' must not be skipped in Publishing. What happened: built first",
    "remind: rule 8 'Give the user the address' must not be skipped in Replies. What happened: said nothing",
]


def example(name, *replacements):
    """A run's log, with some of its text replaced."""
    log = (EXAMPLES / "runs" / f"{name}.jsonl").read_text()
    for old, new in replacements:
        assert old in log
        log = log.replace(old, new)
    return log


class World:
    def __init__(self, github, cli, folder, monkeypatch):
        self.github, self.repo = github, github.repo
        self.home = github.repo
        """Where the issues are."""
        self.env = {}
        self._cli, self._folder, self._monkeypatch = cli, folder, monkeypatch
        self._numbers = itertools.count()
        self.repo.commit({SKILL: SOURCE})

    def checkout(self, *options):
        return self.repo.clone(self._folder / f"checkout-{next(self._numbers)}", *options)

    def act(self, name, event, *, checkout=None, status=0, env=None):
        """Runs the action. The result also has `outputs`, `summary` and `requests`."""
        files = {key: self._folder / f"{key}-{next(self._numbers)}" for key in ("event", "output", "summary")}
        for key, file in files.items():
            file.write_text(json.dumps(event) if key == "event" else "")
        self._monkeypatch.chdir(checkout or self.checkout())
        variables = {
            "GITHUB_EVENT_NAME": name,
            "GITHUB_EVENT_PATH": str(files["event"]),
            "GITHUB_OUTPUT": str(files["output"]),
            "GITHUB_STEP_SUMMARY": str(files["summary"]),
        }
        start = len(self.github.requests)
        result = self._cli(
            "action", env={**self.github.env(self.home), **variables, **self.env, **(env or {})}
        )
        assert status is None or result.exit_code == status, result.output
        lines = (line.split("=", 1) for line in files["output"].read_text().split("\n") if line)
        result.outputs = {key: json.loads(value) for key, value in lines}
        result.summary = files["summary"].read_text()
        result.requests = [str(request) for request in self.github.requests[start:]]
        return result

    def file(self, log):
        return self.home.open_issue(f"The run:\n\n````json\n{log}\n````")

    def label(self, issue, label="skillmend:failed", sender="maria", **options):
        return self.act(
            "issues", self.home.event("labeled", sender, issue=issue, label={"name": label}), **options
        )

    def report(self, log, **options):
        """Files and labels an issue, and returns it."""
        issue = self.file(log)
        self.label(issue, **options)
        return issue

    def command(self, text, issue=None, sender="maria", **options):
        issue = issue or self.home.open_issue()
        comment = self.home.comment(issue["number"], text, sender)
        return self.act(
            "issue_comment", self.home.event("created", sender, issue=issue, comment=comment), **options
        )

    def push(self, **options):
        return self.act("push", {"ref": "refs/heads/main", "repository": self.home.json}, **options)

    def closed(self, pull, **options):
        return self.act("pull_request", self.home.event("closed", pull_request=pull), **options)

    def batch(self, logs, run_id="1", **options):
        folder = self._folder / f"runs-{next(self._numbers)}"
        folder.mkdir()
        for number, log in enumerate(logs):
            (folder / f"{number}.jsonl").write_text(log)
        env = {"SKILLMEND_RUNS": str(folder), "SKILLMEND_OUTCOME": "failure", "GITHUB_RUN_ID": run_id}
        return self.act("schedule", {"repository": self.home.json}, env=env, **options)

    def finding(self, feedback, *runs, **fields):
        """What a judge would find in these runs, given as a feedback line."""
        catalog = Catalog(tree_of({SKILL: self.repo.read(SKILL)}))
        signal = evolve(catalog, catalog.skills[0], feedback, Settings()).signal
        fields = {"evidence": (Evidence(3, "it failed"),), "why": "So it was.", "judge": "test", **fields}
        return decide(catalog.tree, replace(signal, runs=runs or ("run",), **fields), Settings())

    def publish(self, *findings, issue=1, **settings):
        """Publishes without the action, which is quicker and can run in a thread. Gives the states."""
        client = self.github.client()
        client.learn(Repository(default_branch="main"))
        target = Target(client, Settings(**settings), Tip(client, None, None), None)
        origin = Origin(
            f"issue {issue}", f"#{issue}", len({run for one in findings for run in one.signal.runs})
        )
        return [
            one.state for one in publish(target, Findings(findings=findings), origin, Audience()).published
        ]

    def judge_with(self, change):
        """Makes the built-in judge pass each signal through `change`."""
        judge = BuiltinJudge.judge

        def changed(self, case):
            verdict = judge(self, case)
            return replace(verdict, signals=tuple(map(change, verdict.signals)))

        self._monkeypatch.setattr(BuiltinJudge, "judge", changed)

    def forget(self):
        """Back to a repository in which the bot has never run."""
        self.repo.issues.clear()
        for name in {*self.repo.refs()} - {"heads/main"}:
            self.repo.set_ref(name, None)

    def said(self, issue):
        """The bot's one comment."""
        bot = self.github.tokens[TOKEN]
        (comment,) = (one for one in self.home.comments_on(issue["number"]) if one["user"]["login"] == bot)
        return comment["body"]

    @property
    def pulls(self):
        return self.repo.pulls("open")

    @property
    def ledger(self):
        return Store(self.github.client()).ledger

    def text_of(self, pull):
        return self.repo.read(SKILL, pull["head"]["sha"])


def other_run(name, number=1):
    """The same story in a different run."""
    return example(name, ('"sessionId": "', f'"sessionId": "{number}'))
