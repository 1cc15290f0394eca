"""Asking a model for an answer of a given type, with one retry."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator, Sequence
from importlib.resources.abc import Traversable
from string import Template
from typing import Any, NamedTuple, Protocol, TypeVar

import msgspec

from skillmend.errors import SkillmendError
from skillmend.findings import Usage
from skillmend.redact import redact
from skillmend.text import clip, collapse

MAX_PROMPT = 100_000
_MAX_QUOTED_ANSWER = 5000
_MAX_PROBLEMS = 2500
# Leaves room for what a retry appends.
PROMPT_BUDGET = MAX_PROMPT - _MAX_QUOTED_ANSWER - _MAX_PROBLEMS - 500
_MAX_OUTPUT = 1_000_000
TIMEOUT_SECONDS = 600

Schema = dict[str, Any]
T = TypeVar("T", bound=msgspec.Struct)


class Reply(NamedTuple):
    text: str
    usage: Usage = Usage(calls=1)


class Model(Protocol):
    @property
    def name(self) -> str: ...

    def ask(self, prompt: str, schema: Schema) -> Reply:
        """Raises `SkillmendError` when no answer comes."""


class Section(NamedTuple):
    name: str
    text: str


class Malformed(Exception):
    """What is wrong with an answer, in words for the model and for the user."""


def fill(template: Traversable, sections: Sequence[Section]) -> str:
    """A prompt file with its material. The tags hold a hash of it, so it cannot close them."""
    content = "\0".join(section.text for section in sections)
    tag = hashlib.sha256(content.encode(errors="replace")).hexdigest()[:10]
    material = "\n\n".join(f"<{name}-{tag}>\n{text}\n</{name}-{tag}>" for name, text in sections)
    source = template.read_text(encoding="utf-8")
    # Logs hold lone surrogates, which no request can carry.
    return Template(source).substitute(tag=tag, material=material).encode(errors="replace").decode()


def ask(
    model: Model, prompt: str, answer_type: type[T], problems: Callable[[T], list[str]] = lambda _: []
) -> tuple[T, Usage]:
    """A malformed answer, or one with problems, is sent back once. Problems may remain."""
    schema = schema_of(answer_type)
    reply = model.ask(prompt, schema)
    first: T | None = None
    try:
        first = read_answer(reply.text.replace(prompt.strip(), ""), answer_type)
        faults = problems(first)
        if not faults:
            return first, reply.usage
    except Malformed as error:
        faults = [str(error)]

    earlier = reply.text if first is None else msgspec.json.encode(first).decode()
    retry = _retry_prompt(prompt, earlier, faults)
    second = model.ask(retry, schema)
    usage = reply.usage + second.usage
    try:
        return read_answer(second.text.replace(retry.strip(), ""), answer_type), usage
    except Malformed as error:
        if first is not None:
            return first, usage
        raise SkillmendError(
            f"Asked twice, {model.name} gave no usable answer. {error} It said: {excerpt(second.text)!r}.",
            "Use a more capable model, or check that the command prints the model's answer.",
        ) from error


def read_answer(output: str, answer_type: type[T]) -> T:
    """The last object that has the answer's key, whatever prose, fence or envelope is around it."""
    key = [field.encode_name for field in msgspec.structs.fields(answer_type) if field.required][-1]
    found = [*_objects(output[-_MAX_OUTPUT:], key)]
    if not found:
        raise Malformed(f'The answer holds no complete JSON object with the key "{key}".')
    try:
        return msgspec.convert(found[-1], answer_type, strict=False)
    except msgspec.ValidationError as error:
        raise Malformed(f"The answer does not fit the format: {excerpt(str(error))}.") from error


def schema_of(answer_type: type) -> Schema:
    """The type's JSON schema, in the subset that every provider's strict mode takes."""
    (root,), definitions = msgspec.json.schema_components([answer_type], ref_template="{name}")

    def strict(node: Schema) -> Schema:
        node = definitions[node["$ref"]] if "$ref" in node else node
        if "anyOf" in node:
            options = [strict(option) for option in node["anyOf"]]
            return {"anyOf": [one for option in options for one in option.get("anyOf", [option])]}
        if "enum" in node:
            return {"type": "string", "enum": node["enum"]}
        if node["type"] == "array":
            return {"type": "array", "items": strict(node["items"])}
        if node["type"] == "object":
            fields = {name: strict(field) for name, field in node["properties"].items()}
            return {
                "type": "object",
                "properties": fields,
                "required": [*fields],
                "additionalProperties": False,
            }
        return {"type": node["type"]}

    return strict(root)


def excerpt(text: str) -> str:
    """Another program's words, fit for an error message."""
    return clip(collapse(redact(text)), 300).rstrip(".")


def _retry_prompt(prompt: str, earlier: str, faults: list[str]) -> str:
    retry = (
        f"{prompt}\n# Your earlier answer\n\n{clip(earlier, _MAX_QUOTED_ANSWER)}\n\n"
        f"# What was wrong with it\n\n{clip(chr(10).join(faults), _MAX_PROBLEMS)}\n\n"
        "Give the whole JSON object again, corrected. Leave out what you cannot support.\n"
    )
    return retry.encode(errors="replace").decode()


def _objects(text: str, key: str) -> Iterator[dict[str, Any]]:
    # Not strict: models leave raw line breaks in strings.
    decoder = json.JSONDecoder(strict=False)
    opening = re.compile(r'\{\s*"')
    position = 0
    while key in text and (start := opening.search(text, position)):
        try:
            value, position = decoder.raw_decode(text, start.start())
            yield from _within(value, key)
        except (ValueError, RecursionError):
            position = start.end()


def _within(value: object, key: str) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict) and key in value:
        # Through text, to replace any lone surrogate that an escape produced.
        yield json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _within(item, key)
    elif isinstance(value, str):
        yield from _objects(value, key)
