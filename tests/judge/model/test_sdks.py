import sys

import pytest

from skillmend.errors import SkillmendError
from skillmend.findings import Usage
from skillmend.judge.choose import choose_judge
from skillmend.judge.model import sdks
from skillmend.judge.model.backends import choose_model
from tests.judge.model.fakes import completion, message, model_server

SCHEMA = {"type": "object"}
REPLIES = {"openai": completion, "anthropic": message}
both = pytest.mark.parametrize("provider", REPLIES)


@pytest.fixture(autouse=True)
def _key(monkeypatch, tmp_path):
    monkeypatch.setenv("SKILLMEND_MODEL_KEY", "key-7")
    monkeypatch.setenv("ANTHROPIC_CONFIG_DIR", str(tmp_path))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")


def ask(provider, server):
    return choose_model(f"{provider}/org/some-model", base_url=server.url).ask("Judge this.", SCHEMA)


@both
def test_a_call_sends_the_prompt_schema_and_key_but_no_tools_and_reports_tokens(provider):
    with model_server(REPLIES[provider]("{}")) as server:
        assert ask(provider, server) == ("{}", Usage(1, 120, 30))
    [request] = server.requests
    assert request.body["model"] == "org/some-model"
    assert request.body["messages"] == [{"role": "user", "content": "Judge this."}]
    assert "tools" not in request.body
    if provider == "openai":
        assert request.body["response_format"]["json_schema"]["schema"] == SCHEMA
    else:
        assert request.body["output_config"]["format"]["schema"] == SCHEMA
    assert "key-7" in str(request.headers)


@pytest.mark.parametrize(
    ("provider", "reply", "variables", "path"),
    [
        (
            "azure",
            completion,
            {"OPENAI_API_VERSION": "2026-01-01"},
            "/chat/completions?api-version=2026-01-01",
        ),
        ("bedrock", message, {"AWS_REGION": "us-east-1"}, "/invoke"),
        ("vertex", message, {"CLOUD_ML_REGION": "global", "ANTHROPIC_VERTEX_PROJECT_ID": "p"}, ":rawPredict"),
    ],
)
def test_the_clouds_are_reached_through_their_own_clients(provider, reply, variables, path, monkeypatch):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with model_server(reply("{}")) as server:
        assert ask(provider, server).text == "{}"
    assert "key-7" in str(server.requests[0].headers)
    assert path in server.requests[0].path


@both
def test_the_providers_own_variable_gives_the_key(provider, monkeypatch):
    monkeypatch.setenv("SKILLMEND_MODEL_KEY", "")
    monkeypatch.setenv(f"{provider.upper()}_API_KEY", "usual-key")
    with model_server(REPLIES[provider]("{}")) as server:
        ask(provider, server)
    assert "usual-key" in str(server.requests[0].headers)


def test_a_compatible_server_needs_no_key(monkeypatch):
    monkeypatch.delenv("SKILLMEND_MODEL_KEY")
    with model_server(completion("{}")) as server:
        assert ask("openai", server).text == "{}"


def test_a_missing_key_names_its_variables(monkeypatch):
    monkeypatch.delenv("SKILLMEND_MODEL_KEY")
    with pytest.raises(SkillmendError, match="OPENAI_API_KEY or SKILLMEND_MODEL_KEY"):
        choose_model("openai/some-model")
    with model_server(message("{}")) as server, pytest.raises(SkillmendError, match="ANTHROPIC_API_KEY or"):
        ask("anthropic", server)


@both
@pytest.mark.parametrize(
    ("status", "cause"),
    [
        (400, "rejected the request"),
        (401, "rejected the key"),
        (404, "not found"),
        (429, "rate limit"),
        (503, "unavailable"),
    ],
)
def test_a_failure_names_its_cause_and_never_the_key(provider, status, cause):
    failure = (status, {"error": {"message": "No luck with key-7"}})
    with model_server(failure) as server, pytest.raises(SkillmendError, match=cause) as raised:
        ask(provider, server)
    assert "No luck with" in str(raised.value)
    assert "key-7" not in str(raised.value)


@both
def test_a_passing_rate_limit_is_waited_out(provider):
    with model_server((429, {}), REPLIES[provider]("{}")) as server:
        assert ask(provider, server).text == "{}"


@pytest.mark.parametrize(
    ("provider", "reply"),
    [
        ("openai", completion(None, refusal="I can't.")),
        ("openai", completion("", "content_filter")),
        ("anthropic", message("", "refusal")),
    ],
)
def test_a_refusal_is_an_error(provider, reply):
    with model_server(reply) as server, pytest.raises(SkillmendError, match="refused to answer"):
        ask(provider, server)


@both
def test_a_timeout_and_a_closed_port_are_errors(provider, monkeypatch):
    monkeypatch.setattr(sdks, "TIMEOUT_SECONDS", 0.05)
    monkeypatch.setattr(sdks, "_RETRIES", 0)
    with model_server(None) as server, pytest.raises(SkillmendError, match="did not answer within"):
        ask(provider, server)
    with pytest.raises(SkillmendError, match=r"Cannot reach .* at 127\.0\.0\.1"):
        ask(provider, server)


@both
@pytest.mark.parametrize("reply", ["<html>Welcome</html>", {"status": "ok"}])
def test_a_server_that_is_no_model_is_an_error(provider, reply):
    with model_server(reply) as server, pytest.raises(SkillmendError, match="other than a model's reply"):
        ask(provider, server)


def test_a_server_without_structured_output_is_asked_without_it_from_then_on():
    unsupported = (400, {"error": {"message": "response_format is not supported"}})
    with model_server(unsupported, completion("{}")) as server:
        model = choose_model("openai/local", base_url=server.url)
        assert [model.ask("Judge this.", SCHEMA).text for _ in range(2)] == ["{}", "{}"]
    assert ["response_format" in request.body for request in server.requests] == [True, False, False]


@both
def test_a_missing_sdk_is_named(provider, monkeypatch):
    monkeypatch.setitem(sys.modules, provider, None)
    with pytest.raises(SkillmendError, match=rf"pip install .{provider}"):
        choose_model(f"{provider}/some-model")


@pytest.mark.parametrize(
    ("model", "base_url", "cause"),
    [
        ("gpt-6", None, "Use one of: anthropic/MODEL"),
        ("openai/", None, "does not name"),
        (None, "http://127.0.0.1/v1", "without a model"),
        ("openai/local", "localhost:8080", "not an HTTP"),
        ("openai/local", "http://127.0.0.1:port", "not an HTTP"),
    ],
)
def test_options_that_name_no_model_are_refused(model, base_url, cause):
    with pytest.raises(SkillmendError, match=cause):
        choose_judge(model, None, base_url)


def test_a_key_alone_never_chooses_a_model():
    assert type(choose_judge(None)).__name__ == "BuiltinJudge"
