"""Models reached through the providers' own SDKs."""

import importlib
import os
from types import ModuleType
from typing import Any, NamedTuple

from skillmend.errors import SkillmendError
from skillmend.findings import Usage
from skillmend.judge.environment import MODEL_KEY
from skillmend.judge.model.asking import TIMEOUT_SECONDS, Reply, Schema, excerpt

# Includes any thinking. Anthropic's API needs a number; OpenAI's defaults to the model's limit.
_MAX_OUTPUT_TOKENS = 16_000
_RETRIES = 3


class Provider(NamedTuple):
    sdk: str
    client: str
    credentials: str
    """Where the SDK looks for them, for messages."""
    requirement: str
    key_argument: str = "api_key"


PROVIDERS = {
    "anthropic": Provider("anthropic", "Anthropic", "ANTHROPIC_API_KEY", "anthropic"),
    "openai": Provider("openai", "OpenAI", "OPENAI_API_KEY", "openai"),
    "azure": Provider("openai", "AzureOpenAI", "AZURE_OPENAI_API_KEY", "openai"),
    "bedrock": Provider("anthropic", "AnthropicBedrock", "AWS_BEARER_TOKEN_BEDROCK", "anthropic[bedrock]"),
    "vertex": Provider(
        "anthropic", "AnthropicVertex", "GOOGLE_APPLICATION_CREDENTIALS", "anthropic[vertex]", "access_token"
    ),
}


class SdkModel:
    def __init__(self, provider: str, model: str, key: str | None, base_url: str | None) -> None:
        self.name = f"{provider}/{model}"
        self._provider = PROVIDERS[provider]
        self._model = model
        self._takes_schema = True
        if provider == "openai" and not key and not os.environ.get("OPENAI_API_KEY"):
            # The SDK insists on a key; a local server needs none.
            key = "none" if base_url or os.environ.get("OPENAI_BASE_URL") else None
        options = {self._provider.key_argument: key, "base_url": base_url}
        try:
            self._sdk: ModuleType = importlib.import_module(self._provider.sdk)
            self._client = getattr(self._sdk, self._provider.client)(
                timeout=TIMEOUT_SECONDS,
                max_retries=_RETRIES,
                **{name: value for name, value in options.items() if value},
            )
        except Exception as error:  # Each client has exceptions of its own for a missing setting.
            raise self._set_up_error(error) from error

    def ask(self, prompt: str, schema: Schema) -> Reply:
        send = self._message if self._provider.sdk == "anthropic" else self._completion
        with_schema = self._takes_schema
        try:
            return send([{"role": "user", "content": prompt}], schema if with_schema else None)
        except self._sdk.APIStatusError as error:
            if with_schema and _rejects_schema(error):
                # The prompt describes the format too.
                self._takes_schema = False
                return self.ask(prompt, schema)
            raise self._status_error(error) from error
        except self._sdk.APITimeoutError as error:
            raise SkillmendError(
                f"{self.name} did not answer within {TIMEOUT_SECONDS} seconds.",
                "Try again, or use a faster model.",
            ) from error
        except self._sdk.APIConnectionError as error:
            raise SkillmendError(
                f"Cannot reach {self.name} at {self._client.base_url.host}.",
                "Check the network, the base URL, and that the key holds no stray character.",
            ) from error
        except SkillmendError:
            raise
        except Exception as error:  # Credentials are resolved on first use, by several libraries.
            raise self._set_up_error(error) from error

    def _message(self, messages: list[dict[str, str]], schema: Schema | None) -> Reply:
        options = {"output_config": {"format": {"type": "json_schema", "schema": schema}}} if schema else {}
        message = self._client.messages.create(
            model=self._model, max_tokens=_MAX_OUTPUT_TOKENS, messages=messages, **options
        )
        if getattr(message, "content", None) is None:
            raise self._not_a_model()
        text = "".join(block.text for block in message.content if block.type == "text")
        if message.stop_reason == "refusal":
            raise self._refusal(text)
        spent = message.usage
        return Reply(text, Usage(1, spent.input_tokens or 0, spent.output_tokens or 0) if spent else Usage(1))

    def _completion(self, messages: list[dict[str, str]], schema: Schema | None) -> Reply:
        form = {"type": "json_schema", "json_schema": {"name": "answer", "strict": True, "schema": schema}}
        completion = self._client.chat.completions.create(
            model=self._model, messages=messages, **({"response_format": form} if schema else {})
        )
        if not getattr(completion, "choices", None):
            raise self._not_a_model()
        choice, spent = completion.choices[0], completion.usage
        if choice.message.refusal or choice.finish_reason == "content_filter":
            raise self._refusal(choice.message.refusal or "")
        usage = Usage(1, spent.prompt_tokens or 0, spent.completion_tokens or 0) if spent else Usage(1)
        return Reply(choice.message.content or "", usage)

    def _status_error(self, error: Any) -> SkillmendError:
        status = error.status_code
        key_remedy = f"Set a valid key in {self._provider.credentials} or {MODEL_KEY}."
        cause, remedy = {
            401: ("rejected the key", key_remedy),
            402: ("has no credit left", "Check the account's billing."),
            403: ("denied access", "Check that the key may use this model."),
            404: ("was not found", "Check the model's name and the base URL."),
            429: ("is over its rate limit or quota", "Try again later, or lower the `concurrency` setting."),
        }.get(
            status,
            ("is unavailable", "Try again later.")
            if status >= 500
            else ("rejected the request", "Check the model's name, and that its context holds the prompt."),
        )
        return SkillmendError(f"{self.name} {cause} (HTTP {status}: {self._words(error)}).", remedy)

    def _set_up_error(self, error: Exception) -> SkillmendError:
        if isinstance(error, ImportError) or isinstance(error.__cause__, ImportError):
            return SkillmendError(
                f"{self.name} needs a package that is not installed.",
                f"Install it with `pip install '{self._provider.requirement}'`.",
            )
        return SkillmendError(
            f"{self.name} cannot be called: {self._words(error)}.",
            f"Set the key in {self._provider.credentials} or {MODEL_KEY}, and any other variable named.",
        )

    def _refusal(self, words: str) -> SkillmendError:
        return SkillmendError(
            f"{self.name} refused to answer: {excerpt(words) or 'it gave no reason'}.",
            "Send a shorter run, or use another model.",
        )

    def _not_a_model(self) -> SkillmendError:
        return SkillmendError(
            f"The server for {self.name} sent something other than a model's reply.",
            "Check the base URL; an OpenAI-compatible one usually ends in /v1.",
        )

    def _words(self, error: Exception) -> str:
        """Servers echo a bad key, which need not look like any that redaction knows."""
        body = getattr(error, "body", None)
        detail = body.get("error", body) if isinstance(body, dict) else None
        words = str(detail.get("message", error) if isinstance(detail, dict) else error)
        for variable in (MODEL_KEY, self._provider.credentials):
            if key := os.environ.get(variable, "").strip():
                words = words.replace(key, "…")
        return excerpt(words)


def _rejects_schema(error: Any) -> bool:
    words = str(error).lower()
    return error.status_code in (400, 422, 501) and any(
        name in words for name in ("response_format", "schema", "output_config", "structured output")
    )
