"""Models reached through a program: an agent's CLI with its tools off, or the user's own command."""

import json
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from skillmend.errors import SkillmendError
from skillmend.findings import Usage
from skillmend.judge.environment import MODEL_KEY, without_tokens
from skillmend.judge.model.asking import TIMEOUT_SECONDS, Reply, Schema, excerpt


class CommandModel:
    """Any shell command that reads the prompt on stdin and prints the answer."""

    # Not the command line, which may hold a key and would reach pull requests.
    name = "the model command"

    def __init__(self, command: str, key: str | None) -> None:
        self._command = command
        self._environment = without_tokens() | ({MODEL_KEY: key} if key else {})

    def ask(self, prompt: str, schema: Schema) -> Reply:
        return Reply(_run("The model command", self._command, prompt, self._environment, None))


class Preset(NamedTuple):
    arguments: Callable[[Schema, Path], list[str]]
    """From the schema, and a file that holds it."""
    read: Callable[[str], Reply]
    key_variable: str
    package: str
    environment: tuple[tuple[str, str], ...] = ()


class PresetModel:
    def __init__(self, program: str, model: str, key: str | None) -> None:
        self.name = f"{program}/{model}" if model else program
        self._preset = PRESETS[program]
        path = shutil.which(program)
        if path is None:
            raise SkillmendError(
                f"`{program}` is not installed, or not on PATH.",
                f"Install it with `npm install -g {self._preset.package}`, or name another model.",
            )
        self._program = str(Path(path).absolute())
        self._model_option = [f"--model={model}"] if model else []
        variable = self._preset.key_variable
        self._environment = without_tokens(keep=variable) | ({variable: key} if key else {})
        self._environment.update(self._preset.environment)

    def ask(self, prompt: str, schema: Schema) -> Reply:
        # In an empty folder the CLI finds no project instructions, hooks or files.
        with tempfile.TemporaryDirectory(prefix="skillmend-") as scratch:
            schema_file, folder = Path(scratch, "schema.json"), Path(scratch, "empty")
            schema_file.write_text(json.dumps(schema), encoding="utf-8")
            folder.mkdir()
            command = [self._program, *self._preset.arguments(schema, schema_file), *self._model_option]
            return self._preset.read(_run(f"`{self.name}`", command, prompt, self._environment, folder))


def _run(
    who: str, command: str | list[str], prompt: str, environment: dict[str, str], folder: Path | None
) -> str:
    try:
        done = subprocess.run(
            command,
            shell=isinstance(command, str),
            input=prompt.encode(),
            capture_output=True,
            env=environment,
            cwd=folder,
            timeout=TIMEOUT_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired as error:
        raise SkillmendError(
            f"{who} did not answer within {TIMEOUT_SECONDS} seconds.", "Try again, or use a faster model."
        ) from error
    except OSError as error:
        raise SkillmendError(f"{who} cannot be started: {error.strerror}.", "Install it again.") from error
    output = done.stdout.decode(errors="replace")
    if done.returncode:
        said = _reported_error(output) or "\n".join(
            (done.stderr.decode(errors="replace") or output).splitlines()[-3:]
        )
        raise SkillmendError(
            f"{who} exited with status {done.returncode}: {excerpt(said) or 'it printed nothing'}.",
            "Check that it is signed in, reads a prompt on stdin and prints the answer.",
        )
    return output


def _rows(output: str) -> list[dict[str, Any]]:
    rows = []
    for line in output.split("\n"):
        try:
            rows.append(json.loads(line))
        except ValueError:
            continue
    return [row for row in rows if isinstance(row, dict)]


def _reported_error(output: str) -> str:
    """In their JSON modes, the CLIs report a failure on stdout."""
    for row in reversed(_rows(output)):
        if row.get("is_error") or row.get("type") == "error":
            return str(row.get("result") or row.get("message") or "")
    return ""


def _spent(output: str, *input_keys: str) -> Usage:
    reported = [row["usage"] for row in _rows(output) if isinstance(row.get("usage"), dict)]
    usage = reported[-1] if reported else {}
    return Usage(1, sum(usage.get(key) or 0 for key in input_keys), usage.get("output_tokens") or 0)


def _claude_arguments(schema: Schema, _: Path) -> list[str]:
    return [
        *("--print", "--output-format=json", "--json-schema", json.dumps(schema)),
        *("--tools=", "--strict-mcp-config", "--safe-mode", "--no-session-persistence"),
    ]


def _claude_reply(output: str) -> Reply:
    return Reply(
        output, _spent(output, "input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
    )


def _codex_arguments(_: Schema, schema_file: Path) -> list[str]:
    # Codex has no one switch. `apply_patch` has none at all, hence the read-only sandbox.
    features = "shell_tool code_mode_host view_image image_generation sleep_tool goals apps plugins hooks"
    return [
        *("exec", "--json", f"--output-schema={schema_file}", "--sandbox=read-only", "--ephemeral"),
        *(
            "--skip-git-repo-check",
            "--ignore-user-config",
        ),
        *("--config=web_search=disabled", "--config=agents.enabled=false"),
        *(f"--disable={feature}" for feature in features.split()),
    ]


def _copilot_arguments(_: Schema, __: Path) -> list[str]:
    return [
        *(
            "--silent",
            "--no-ask-user",
            "--no-custom-instructions",
            "--disable-builtin-mcps",
            "--no-auto-update",
        ),
        "--available-tools=none",
    ]


PRESETS = {
    "claude": Preset(
        _claude_arguments,
        _claude_reply,
        "ANTHROPIC_API_KEY",
        "@anthropic-ai/claude-code",
        # Even with no tools, it would send the model any file that the run names as `@path`.
        (("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1"), ("CLAUDE_CODE_DISABLE_FILE_MENTIONS", "1")),
    ),
    "codex": Preset(
        _codex_arguments,
        lambda output: Reply(output, _spent(output, "input_tokens")),
        "CODEX_API_KEY",
        "@openai/codex",
    ),
    "copilot": Preset(_copilot_arguments, Reply, "COPILOT_GITHUB_TOKEN", "@github/copilot"),
}
